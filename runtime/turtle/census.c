#include "turtle/census.h"

static void count_subtree(Census *census, const Graph *graph, Ref top) {
    for (Ref node = top; node;) {
        if (map_get(&census->numbers, node)) {
            node = graph_skip(graph, top, node);
            continue;
        }
        vec_push(&census->nodes, node);
        map_put(&census->numbers, node, census->nodes.count);
        node = graph_descend(graph, top, node);
    }
}

void census_take(Census *census, const Graph *graph, Ref start) {
    *census = (Census){0};
    count_subtree(census, graph, start);
    for (size_t i = 0; i < census->nodes.count; i++)
        each_side_edge (edge, graph, census->nodes.at[i]) count_subtree(census, graph, edge->ends[1]);
}

void census_free(Census *census) {
    vec_free(&census->nodes);
    map_free(&census->numbers);
}
