// The nodes that a node's outgoing edges of all kinds reach, numbered in an order that is the same in
// every run: its subtree depth first, then that of each further node that an edge leads to.
#pragma once

#include "graph/graph.h"

typedef struct {
    VEC(Ref) nodes;
    Map numbers; // a node to 1 + its index
} Census;

void census_take(Census *census, const Graph *graph, Ref start);
void census_free(Census *census);

// The side edges that leave a node, in the order in which they were made.
#define each_side_edge(edge, graph, node)                                                                    \
    for (const SideEdge *edge = first_side_edge(graph, node); edge; edge = side_edge_at(graph, edge->next[0]))

static inline const SideEdge *side_edge_at(const Graph *graph, uint32_t record) {
    return record ? &graph->side_edges.at[record] : NULL;
}

static inline const SideEdge *first_side_edge(const Graph *graph, Ref node) {
    if (!node_has_side(graph, node)) return NULL;
    return side_edge_at(graph, graph->side_lists.at[*side_number(graph, node)].first[0]);
}
