#include "graph/graph.h"

#include <stdlib.h>

// Sibling lists are linked one way. Up to this length they are searched; longer ones get hints.
enum { SHORT_LIST = 8 };

void graph_init(Graph *graph, Heap *heap, const Program *program, size_t limit) {
    *graph = (Graph){.base = heap->base, .heap = heap, .program = program, .limit = limit, .version = 1};
}

void graph_admit(Graph *graph) {
    uint32_t count = (uint32_t)graph->program->classes.count;
    graph->extents = widen_table(graph->extents, graph->extent_count, count, sizeof(Extent));
    graph->extent_count = count;
}

void graph_free(Graph *graph) {
    for (uint32_t id = 0; id < graph->extent_count; id++) {
        vec_free(&graph->extents[id].runs);
        vec_free(&graph->extents[id].pending);
    }
    free(graph->extents);
    vec_free(&graph->growing);
    vec_free(&graph->orphans);
    vec_free(&graph->keepers);
    vec_free(&graph->side_lists);
    vec_free(&graph->side_edges);
    map_free(&graph->siblings);
    vec_each (page, &graph->side_pages) free(*page);
    vec_free(&graph->side_pages);
}

// Hints are checked before use, so keeping them up is a matter of speed alone.
static void update_hint(Graph *graph, Ref node, Ref previous) {
    if (node && previous && map_get(&graph->siblings, node)) map_put(&graph->siblings, node, previous);
}

static Ref previous_sibling(Graph *graph, Ref parent, Ref child) {
    Ref previous = node_child(graph, parent);
    if (previous == child) return 0;
    for (int i = 0; i < SHORT_LIST; i++, previous = node_sibling(graph, previous))
        if (node_sibling(graph, previous) == child) return previous;
    Ref hint = map_get(&graph->siblings, child);
    if (hint && node_sibling(graph, hint) == child) return hint;
    for (Ref next; (next = node_sibling(graph, previous)); previous = next)
        map_put(&graph->siblings, next, previous);
    return map_get(&graph->siblings, child);
}

Ref graph_last_child(Graph *graph, Ref parent) {
    Ref last = node_child(graph, parent);
    for (int i = 0; i < SHORT_LIST; i++, last = node_sibling(graph, last))
        if (!last || !node_sibling(graph, last)) return last;
    Ref hint = map_get(&graph->siblings, parent + 1);
    if (hint && node_parent(graph, hint) == parent) last = hint;
    while (node_sibling(graph, last)) last = node_sibling(graph, last);
    map_put(&graph->siblings, parent + 1, last);
    return last;
}

void graph_insert(Graph *graph, Ref parent, Ref previous, Ref child, int32_t edge) {
    uint32_t *link = previous ? &links_of(graph, previous)->next : &links_of(graph, parent)->down;
    Ref next = link_target(*link);
    Links *links = links_of(graph, child);
    links->up = parent | (links->up & LINK_SIDE) | (edge == EDGE_BRANCH ? LINK_BRANCH : 0);
    link_set(&links->next, next);
    link_set(link, child);
    graph->version++;
    if (!graph->siblings.count || !previous) return;
    // In a list that has hints, every node needs one, or it would cause a search.
    if (map_get(&graph->siblings, previous) || (next && map_get(&graph->siblings, next)))
        map_put(&graph->siblings, child, previous);
    update_hint(graph, next, child);
}

void graph_append(Graph *graph, Ref parent, Ref child, int32_t edge) {
    graph_insert(graph, parent, graph_last_child(graph, parent), child, edge);
}

void graph_append_new(Graph *graph, Ref parent, Ref child, int32_t edge) {
    uint64_t version = graph->version;
    graph_append(graph, parent, child, edge);
    graph->version = version;
}

Ref graph_detach(Graph *graph, Ref child) {
    Ref parent = node_parent(graph, child), next = node_sibling(graph, child);
    Ref previous = previous_sibling(graph, parent, child);
    link_set(previous ? &links_of(graph, previous)->next : &links_of(graph, parent)->down, next);
    links_of(graph, child)->up &= LINK_SIDE;
    link_set(&links_of(graph, child)->next, 0);
    graph->version++;
    if (!graph->siblings.count) return previous;
    update_hint(graph, next, previous);
    map_remove(&graph->siblings, child);
    if (map_get(&graph->siblings, parent + 1) == child) update_hint(graph, parent + 1, previous);
    return previous;
}

void graph_substitute(Graph *graph, Ref child, Ref heir) {
    Ref parent = node_parent(graph, child);
    int32_t edge = node_edge(graph, child);
    graph_insert(graph, parent, child, heir, edge);
    graph_detach(graph, child);
}

void graph_move_children(Graph *graph, Ref from, Ref to, Ref previous) {
    Ref first = node_child(graph, from), last = 0;
    if (!first) return;
    each_child (child, graph, from) link_set(&links_of(graph, last = child)->up, to);
    link_set(&links_of(graph, from)->down, 0);
    uint32_t *link = previous ? &links_of(graph, previous)->next : &links_of(graph, to)->down;
    Ref next = link_target(*link);
    link_set(&links_of(graph, last)->next, next);
    link_set(link, first);
    graph->version++;
    if (!graph->siblings.count) return;
    update_hint(graph, next, last);
    if (!previous || !map_get(&graph->siblings, previous)) return;
    for (Ref child = first; child != next; previous = child, child = node_sibling(graph, child))
        map_put(&graph->siblings, child, previous);
}
