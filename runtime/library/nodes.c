// The natives of nodes and of searches through the graph (prelude/node.xl and graph.xl).
#include "library/arguments.h"
#include "turtle/census.h"
#include "vm/walk.h"

static void get_id(Vm *vm, Value *frame) { frame->l = vm_identity(vm, frame->r); }

static void neighbour(Vm *vm, Value *frame) {
    EdgeCursor cursor = 0;
    frame->r = graph_neighbour(&vm->graph, frame[0].r, frame[1].i, (Way)frame[2].i, &cursor);
}

static void edge_bits(Vm *vm, Value *frame) {
    frame->i = frame[1].r ? graph_edge(&vm->graph, frame[0].r, frame[1].r) : 0;
}

static void count(Vm *vm, Value *frame) { frame->l = (int64_t)graph_count(&vm->graph, (uint32_t)frame->i); }

static void joins(Vm *vm, Value *frame) {
    frame->i = graph_joins(&vm->graph, frame[0].r, frame[1].r, frame[2].i, (Way)frame[3].i);
}

static void connect(Vm *vm, Value *frame) {
    Graph *graph = &vm->graph;
    Ref from = frame[0].r, to = frame[1].r;
    if (!is_given(vm, to)) return;
    if (from == to) {
        vm_raise(vm, FAULT_ILLEGAL_ARGUMENT, "an edge cannot lead from a node to itself");
        return;
    }
    // What is tied to the graph enters it.
    if (node_is_live(graph, from) != node_is_live(graph, to)) {
        Ref outsider = node_is_live(graph, from) ? to : from;
        graph_adopt(graph, outsider);
        vec_push(&graph->orphans, outsider);
    }
    node_hold(graph, from);
    node_hold(graph, to);
    graph_connect(graph, from, to, frame[2].i);
    if (node_is_live(graph, to)) vec_push(&graph->orphans, to);
    graph_break_cycle(graph, to);
}

static void disconnect(Vm *vm, Value *frame) {
    if (!is_given(vm, frame[1].r)) return;
    graph_disconnect(&vm->graph, frame[0].r, frame[1].r, frame[2].i);
    if (node_is_live(&vm->graph, frame[1].r)) vec_push(&vm->graph.orphans, frame[1].r);
}

static void remove_all(Vm *vm, Value *frame) {
    graph_isolate(&vm->graph, frame->r);
    if (node_is_live(&vm->graph, frame->r)) vec_push(&vm->graph.orphans, frame->r);
}

static void extras(Vm *vm, Value *frame) { frame->r = map_get(&vm->extras, frame->r); }

static void set_extras(Vm *vm, Value *frame) {
    map_put(&vm->extras, frame[0].r, frame[1].r);
    node_hold(&vm->graph, frame[0].r);
}

static void clone_subgraph(Vm *vm, Value *frame) {
    Graph *graph = &vm->graph;
    if (!is_given(vm, frame->r)) return;
    Census census = {0};
    census_take(&census, graph, frame->r);
    VEC(Ref) copies = {0};
    vec_each (node, &census.nodes) vec_push(&copies, vm_clone(vm, *node));
    // Inline links first, so that each copy has the parent that its original has.
    for (size_t i = 0; i < copies.count; i++)
        each_child (child, graph, census.nodes.at[i]) {
            graph_append_new(graph, copies.at[i], copies.at[map_get(&census.numbers, child) - 1],
                             node_edge(graph, child));
        }
    for (size_t i = 0; i < copies.count; i++) {
        EdgeCursor cursor = 0;
        for (Ref node = census.nodes.at[i], other;
             node_has_side(graph, node) &&
             (other = graph_neighbour(graph, node, EDGE_ANY, ALONG, &cursor));) {
            Ref copy = copies.at[map_get(&census.numbers, other) - 1];
            graph_connect(graph, copies.at[i], copy, graph_edge(graph, node, other));
            graph_break_cycle(graph, copy);
        }
    }
    frame->r = copies.at[0];
    vec_free(&copies);
    census_free(&census);
}

static void start_walk(Vm *vm, Value *frame) { frame->r = walk_start(vm, frame->r); }
static void next_of_walk(Vm *vm, Value *frame) { frame->r = walk_next(vm, frame->r); }
static void push_on_walk(Vm *vm, Value *frame) { frame->r = walk_push(vm, frame[0].r, frame[1].r); }
static void depth_of_walk(Vm *vm, Value *frame) { frame->i = walk_depth(vm, frame->r); }

const Native node_natives[] = {
    {"Node.getId", get_id},
    {"Node.$neighbour", neighbour},
    {"Node.getEdgeBitsTo", edge_bits},
    {"Node.$connect", connect},
    {"Node.$disconnect", disconnect},
    {"Node.removeAll", remove_all},
    {"Node.$extras", extras},
    {"Node.$setExtras", set_extras},
    {"$Graph.$count", count},
    {"$Graph.$joins", joins},
    {"$Relatives.cloneSubgraph", clone_subgraph},
    {"$Walk.start", start_walk},
    {"$Walk.next", next_of_walk},
    {"$Walk.push", push_on_walk},
    {"$Walk.depth", depth_of_walk},
    {0},
};
