// A node stays in the graph while edges of any kind, or node fields, tie it to the root. A subtree that
// has neither is dropped at the cost of its size; only otherwise is the whole graph marked.
#include "graph/graph.h"

typedef VEC(Ref) Nodes;

static bool is_marked(const Graph *graph, Ref node) { return links_of(graph, node)->next & LINK_MARK; }

static void mark(Graph *graph, Ref node, Nodes *marked) {
    if (!node || is_marked(graph, node) || !node_is_live(graph, node)) return;
    links_of(graph, node)->next |= LINK_MARK;
    vec_push(marked, node);
}

static void unmark(Graph *graph, Nodes *marked) {
    vec_each (node, marked) links_of(graph, *node)->next &= ~(uint32_t)LINK_MARK;
    vec_free(marked);
}

static bool may_be_tied(const Graph *graph, Ref top) {
    uint32_t held = graph->program->has_node_fields ? LINK_HELD : 0;
    for (Ref node = top; node; node = graph_descend(graph, top, node))
        if (node_has_side(graph, node) || links_of(graph, node)->next & held) return true;
    return false;
}

static void bury_subtree(Graph *graph, Ref node) {
    while (node) {
        while (node_child(graph, node)) node = node_child(graph, node);
        Ref parent = node_parent(graph, node);
        if (parent) link_set(&links_of(graph, parent)->down, node_sibling(graph, node));
        graph_bury(graph, node);
        node = parent;
    }
}

// Marks what successor and branch edges reach, and makes sure that inline links alone do so.
static void mark_tree(Graph *graph, Nodes *marked) {
    mark(graph, graph->root, marked);
    for (size_t expanded = 0, searched = 0; searched < marked->count; searched++) {
        for (; expanded < marked->count; expanded++)
            each_child (child, graph, marked->at[expanded]) mark(graph, child, marked);
        Ref parent = marked->at[searched];
        EdgeCursor cursor = 0;
        for (Ref child;
             graph->shared && (child = graph_neighbour(graph, parent, EDGE_TREE, ALONG, &cursor));) {
            if (is_marked(graph, child)) continue;
            if (node_parent(graph, child)) graph_demote_parent(graph, child);
            graph_promote_parent(graph, parent, child);
            mark(graph, child, marked);
        }
    }
}

static void mark_fields(Graph *graph, Ref object, Nodes *marked) {
    const Class *class = page_of(graph->heap, object)->class;
    for (uint32_t i = 0; i < class->field_count; i++) {
        Ref value =
            class->fields[i].keeps_nodes ? *(Ref *)(graph->base + object + class->fields[i].offset) : 0;
        if (!value) continue;
        if (page_of(graph->heap, value)->is_node) {
            mark(graph, value, marked);
            continue;
        }
        const Ref *elements = (const Ref *)(graph->base + value + ARRAY_HEADER);
        for (uint32_t k = 0; k < *(const uint32_t *)(graph->base + value); k++)
            mark(graph, elements[k], marked);
    }
}

static void mark_and_sweep(Graph *graph) {
    Nodes marked = {0};
    mark_tree(graph, &marked);
    size_t on_tree = marked.count;
    vec_each (keeper, &graph->keepers) mark_fields(graph, *keeper, &marked);
    for (size_t i = 0; i < marked.count; i++) {
        Ref node = marked.at[i];
        if (graph->program->has_node_fields) mark_fields(graph, node, &marked);
        if (i < on_tree && !node_has_side(graph, node)) continue;
        EdgeCursor cursor = 0;
        for (Ref other; (other = graph_neighbour(graph, node, EDGE_ANY, EITHER_WAY, &cursor));)
            mark(graph, other, &marked);
    }
    graph->has_floaters = marked.count > on_tree;
    ExtentCursor cursor = {0};
    for (Ref node; (node = graph_next_node(graph, CLASS_NODE, &cursor.span, &cursor.place));) {
        if (is_marked(graph, node)) continue;
        graph_isolate(graph, node);
        graph_bury(graph, node);
    }
    unmark(graph, &marked);
}

void graph_drop_unreachable(Graph *graph) {
    bool needs_marking = graph->has_floaters;
    for (size_t i = 0; i < graph->orphans.count && !needs_marking; i++) {
        Ref node = graph->orphans.at[i];
        if (!node_is_live(graph, node) || node_parent(graph, node) || node == graph->root) continue;
        needs_marking = may_be_tied(graph, node);
        if (!needs_marking) bury_subtree(graph, node);
    }
    if (needs_marking) mark_and_sweep(graph);
    graph->orphans.count = 0;
}

// Walks up and down in step, and marks the side that ends first as free of cycles. So neither a long
// axis nor a large crown makes the search slow.
static bool is_own_ancestor(Graph *graph, Ref node, Nodes *acyclic) {
    Ref above = node, below = node;
    while (above && !is_marked(graph, above) && below) {
        if ((above = node_parent(graph, above)) == node) return true;
        below = is_marked(graph, below) ? graph_skip(graph, node, below) : graph_descend(graph, node, below);
    }
    if (below) {
        for (; node != above; node = node_parent(graph, node)) mark(graph, node, acyclic);
        return false;
    }
    for (below = node; below;) {
        Ref next =
            is_marked(graph, below) ? graph_skip(graph, node, below) : graph_descend(graph, node, below);
        mark(graph, below, acyclic);
        below = next;
    }
    return false;
}

void graph_break_cycles(Graph *graph, const Ref *nodes, size_t count) {
    Nodes acyclic = {0};
    for (size_t i = 0; i < count; i++) {
        if (!is_own_ancestor(graph, nodes[i], &acyclic)) continue;
        graph_demote_parent(graph, nodes[i]);
        vec_push(&graph->orphans, nodes[i]);
    }
    unmark(graph, &acyclic);
}

void graph_break_cycle(Graph *graph, Ref node) {
    Ref above = node_child(graph, node) ? node_parent(graph, node) : 0;
    while (above && above != node) above = node_parent(graph, above);
    if (above) graph_demote_parent(graph, node);
}
