// The natives that read the tree as a bracketed word (prelude/symbols.xl).
#include <string.h>

#include "library/arguments.h"

enum { SHORT_SEARCH = 16, NOT_FOUND = 1 };

// The ends of long searches, so that many that cross one stretch of ignored nodes walk it only once.
typedef struct {
    Map found[2]; // by Way
    uint64_t version;
    VEC(bool) is_symbol; // by class id
} Searches;

static void forget(Searches *searches) {
    map_free(&searches->found[ALONG]);
    map_free(&searches->found[AGAINST]);
}

static void release_searches(void *searches) {
    forget(searches);
    vec_free(&((Searches *)searches)->is_symbol);
}

static bool implements_symbol(const Class *class) {
    for (const Class **interface = class->interfaces; interface && *interface; interface++)
        if ((*interface)->is_builtin && !strcmp((*interface)->name, "Symbol")) return true;
    return false;
}

static Searches *searches_of(Vm *vm) {
    static const Part part = {sizeof(Searches), release_searches};
    Searches *searches = vm_part(vm, &part);
    if (searches->version == vm->graph.version && searches->is_symbol.count == vm->program->classes.count)
        return searches;
    forget(searches);
    searches->version = vm->graph.version;
    searches->is_symbol.count = 0;
    vec_each (class, &vm->program->classes) vec_push(&searches->is_symbol, implements_symbol(*class));
    return searches;
}

static Ref axis_step(const Graph *graph, Ref node, Way way) {
    if (way == AGAINST) return node_parent(graph, node);
    each_child (child, graph, node)
        if (node_edge(graph, child) == EDGE_SUCCESSOR) return child;
    return 0;
}

static Ref find_symbol(Vm *vm, Ref start, Way way) {
    Searches *searches = searches_of(vm);
    Ref node = axis_step(&vm->graph, start, way), far = 0, known = 0;
    for (int steps = 1; node && !searches->is_symbol.at[class_of(vm, node)->id]; steps++) {
        if (steps == SHORT_SEARCH) far = node;
        if (far && (known = map_get(&searches->found[way], node))) break;
        node = axis_step(&vm->graph, node, way);
    }
    Ref answer = known ? known : node ? node : NOT_FOUND;
    for (; far && far != node; far = axis_step(&vm->graph, far, way))
        map_put(&searches->found[way], far, answer);
    return answer == NOT_FOUND ? 0 : answer;
}

static void symbol_before(Vm *vm, Value *frame) {
    if (is_given(vm, frame->r)) frame->r = find_symbol(vm, frame->r, AGAINST);
}

static void symbol_after(Vm *vm, Value *frame) {
    if (is_given(vm, frame->r)) frame->r = find_symbol(vm, frame->r, ALONG);
}

static void first_child(Vm *vm, Value *frame) {
    if (is_given(vm, frame->r)) frame->r = node_child(&vm->graph, frame->r);
}

static void sibling(Vm *vm, Value *frame) {
    if (is_given(vm, frame->r)) frame->r = node_sibling(&vm->graph, frame->r);
}

static void next_in_polygon(Vm *vm, Value *frame) {
    frame->r = graph_descend(&vm->graph, 0, frame->r);
    if (!frame->r) vm_raise(vm, FAULT_FATAL, "a { has no } after it in the derived word");
}

static void opens_branch(Vm *vm, Value *frame) { frame->i = node_edge(&vm->graph, frame->r) == EDGE_BRANCH; }

const Native symbol_natives[] = {
    {"$Contexts.symbolBefore", symbol_before},
    {"$Contexts.symbolAfter", symbol_after},
    {"$Symbols.child", first_child},
    {"$Symbols.sibling", sibling},

    {"$Symbols.nextInPolygon", next_in_polygon},
    {"$Symbols.opensBranch", opens_branch},
    {0},
};
