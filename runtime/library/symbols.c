// The natives that read the tree as a bracketed word (prelude/symbols.xl).
#include "library/arguments.h"

static void parent(Vm *vm, Value *frame) {
    if (is_given(vm, frame->r)) frame->r = node_parent(&vm->graph, frame->r);
}

static void first_child(Vm *vm, Value *frame) {
    if (is_given(vm, frame->r)) frame->r = node_child(&vm->graph, frame->r);
}

static void sibling(Vm *vm, Value *frame) {
    if (is_given(vm, frame->r)) frame->r = node_sibling(&vm->graph, frame->r);
}

static void successor(Vm *vm, Value *frame) {
    const Graph *graph = &vm->graph;
    first_child(vm, frame);
    while (frame->r && node_edge(graph, frame->r) == EDGE_BRANCH) frame->r = node_sibling(graph, frame->r);
}

static void following(Vm *vm, Value *frame) { frame->r = graph_descend(&vm->graph, 0, frame->r); }

static void opens_branch(Vm *vm, Value *frame) { frame->i = node_edge(&vm->graph, frame->r) == EDGE_BRANCH; }

const Native symbol_natives[] = {
    {"$Symbols.parent", parent},
    {"$Symbols.child", first_child},
    {"$Symbols.sibling", sibling},
    {"$Symbols.successorOf", successor},
    {"$Symbols.following", following},
    {"$Symbols.opensBranch", opens_branch},
    {0},
};
