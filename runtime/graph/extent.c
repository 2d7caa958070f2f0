// Match order: a class before its subclasses; within a class the latest derivation first, and within
// that the order of creation. Runs are stored the other way round, so that a derivation appends.

#include "base/guard.h"
#include "graph/graph.h"

// ExtentCursor.place is key << 32 | class id << 16 | size of a node.
static int64_t place_of(uint32_t key, uint32_t id, uint32_t size) {
    return (int64_t)((uint64_t)key << 32 | id << 16 | size);
}

static uint32_t size_of(const Graph *graph, uint32_t id) { return graph->program->classes.at[id]->size; }

void graph_close_run(Extent *extent) {
    if (extent->tail) vec_last(&extent->pending).end = extent->tail;
    if (extent->draft) vec_last(&extent->pending).end = extent->draft_rest = extent->draft;
    if (extent->renewed) vec_last(&extent->pending).end = extent->renewed;
    extent->tail = extent->draft = extent->renewed = 0;
}

void graph_close_runs(Graph *graph) {
    vec_each (id, &graph->growing) graph_close_run(&graph->extents[*id]);
}

void graph_push_run(Graph *graph, uint32_t id, Ref start, Ref end, bool is_renewed) {
    Extent *extent = &graph->extents[id];
    graph_close_run(extent);
    if (!extent->is_growing) vec_push(&graph->growing, id);
    extent->is_growing = true;
    Run *last = extent->pending.count ? &vec_last(&extent->pending) : NULL;
    bool continues = last && last->end == start && last->rule == graph->rule && last->key == is_renewed &&
                     start & (PAGE_BYTES - 1);
    if (continues)
        last->end = end;
    else
        vec_push(&extent->pending, (Run){start, end, is_renewed, graph->rule});
    extent->last_made = graph->made;
}

static void check_limit(const Graph *graph, size_t count) {
    if (count > graph->limit)
        fail("the graph has grown past %zu nodes; --max-nodes sets that limit", graph->limit);
}

void graph_open_run(Graph *graph, Ref node) {
    const Page *page = page_of(graph->heap, node);
    // Until the derivation nobody knows how many old nodes go, but the new ones alone may be too many.
    if (graph->made > graph->made_before) check_limit(graph, graph->made - graph->made_before);
    graph_push_run(graph, page->class_id, node, node + page->size, false);
    // A class's rank depends on when its last node was made, so that is noted for each node until then.
    Extent *extent = &graph->extents[page->class_id];
    if (extent->is_ranked) extent->tail = node + page->size;
}

static void adopt_one(Graph *graph, Ref node) {
    const Page *page = page_of(graph->heap, node);
    if (node_state(graph, node) == NODE_DEAD) graph_compact(graph, page->class_id);
    node_set_state(graph, node, NODE_LIVE);
    graph_enlist(graph, node, page->class_id, page->size);
}

void graph_adopt(Graph *graph, Ref node) {
    adopt_one(graph, node);
    if (!links_of(graph, node)->up && !node_child(graph, node)) return;
    VEC(Ref) part = {0};
    vec_push(&part, node);
    for (size_t i = 0; i < part.count; i++) {
        if (i && !node_parent(graph, part.at[i])) vec_push(&graph->orphans, part.at[i]);
        EdgeCursor cursor = 0;
        for (Ref other; (other = graph_neighbour(graph, part.at[i], EDGE_ANY, EITHER_WAY, &cursor));) {
            if (node_is_live(graph, other)) continue;
            adopt_one(graph, other);
            vec_push(&part, other);
        }
    }
    vec_free(&part);
}

// Gives a class its place in the match order, if it has none.
static void rank_class(Graph *graph, const Class *class) {
    Extent *extent = &graph->extents[class->id];
    if (extent->is_ranked) return;
    extent->is_ranked = true;
    if (class->id == CLASS_NODE) return;
    rank_class(graph, class->super);
    Extent *super = &graph->extents[class->super->id];
    *(super->last_subclass ? &graph->extents[super->last_subclass].next_sibling : &super->first_subclass) =
        class->id;
    super->last_subclass = class->id;
}

// The insertions of one derivation count from last to first.
static void rank_new_classes(Graph *graph) {
    for (;;) {
        uint32_t latest = 0;
        vec_each (id, &graph->growing) {
            const Extent *extent = &graph->extents[*id];
            if (!extent->is_ranked && (!latest || extent->last_made > graph->extents[latest].last_made))
                latest = *id;
        }
        if (!latest) return;
        rank_class(graph, graph->program->classes.at[latest]);
    }
}

// Returns the number of its nodes.
static uint32_t number_run(Extent *extent, Run *run, uint32_t size) {
    uint32_t count = (run->end - run->start) / size;
    run->key = extent->next_key + 1;
    extent->next_key += count;
    return count;
}

void graph_commit(Graph *graph) {
    graph_close_runs(graph);
    rank_new_classes(graph);
    vec_each (id, &graph->growing) {
        Extent *extent = &graph->extents[*id];
        if (extent->next_key > INT32_MAX) {
            extent->next_key = 0;
            vec_each (run, &extent->runs) number_run(extent, run, size_of(graph, *id));
        }
        while (extent->pending.count) {
            Run run = vec_pop(&extent->pending);
            uint32_t count = number_run(extent, &run, size_of(graph, *id));
            extent->live += count;
            graph->count += count;
            vec_push(&extent->runs, run);
        }
        extent->is_growing = false;
    }
    graph->growing.count = 0;
    graph->made_before = graph->made;
}

size_t graph_population(Graph *graph, uint32_t id) {
    Extent *extent = &graph->extents[id];
    graph_close_run(extent);
    size_t bytes = 0;
    vec_each (run, &extent->pending)
        if (page_of(graph->heap, run->start)->class) bytes += run->end - run->start;
    return extent->live + bytes / size_of(graph, id);
}

void graph_sift(Graph *graph, uint32_t id, NodeState dropped, NodeState becomes) {
    Extent *extent = &graph->extents[id];
    uint32_t size = size_of(graph, id);
    Runs kept = {0};
    vec_each (run, &extent->runs) {
        uint32_t key = run->key;
        for (Ref node = run->end; node > run->start; key++) {
            node -= size;
            if (node_state(graph, node) == dropped)
                node_set_state(graph, node, becomes);
            else if (key > run->key && kept.count && vec_last(&kept).start == node + size)
                vec_last(&kept).start = node;
            else
                vec_push(&kept, (Run){node, node + size, key, run->rule});
        }
    }
    vec_free(&extent->runs);
    extent->runs = kept;
}

void graph_compact(Graph *graph, uint32_t id) {
    Extent *extent = &graph->extents[id];
    if (!extent->dead) return;
    if (extent->live)
        graph_sift(graph, id, NODE_DEAD, NODE_LOOSE);
    else
        extent->runs.count = 0;
    extent->dead = 0;
}

void graph_tidy(Graph *graph) {
    for (uint32_t id = 0; id < graph->extent_count; id++) {
        Extent *extent = &graph->extents[id];
        if (!extent->buried) continue;
        extent->live -= extent->buried;
        extent->dead += extent->buried;
        graph->count -= extent->buried;
        heap_owe(graph->heap, extent->buried * size_of(graph, id));
        extent->buried = 0;
        if (extent->dead > extent->live) graph_compact(graph, id);
    }
    check_limit(graph, graph->count);
}

// The class that is matched after `id` among `top` and its subclasses, or 0.
static uint32_t next_class(const Graph *graph, uint32_t top, uint32_t id) {
    if (graph->extents[id].first_subclass) return graph->extents[id].first_subclass;
    for (; id != top; id = graph->program->classes.at[id]->super->id)
        if (graph->extents[id].next_sibling) return graph->extents[id].next_sibling;
    return 0;
}

size_t graph_count(Graph *graph, uint32_t top) {
    rank_class(graph, graph->program->classes.at[top]);
    size_t count = 0;
    for (uint32_t id = top; id; id = next_class(graph, top, id)) count += graph->extents[id].live;
    return count;
}

// The number of runs with a smaller key.
static size_t runs_below(Extent *extent, uint32_t key) {
    size_t low = 0, high = extent->runs.count;
    if (extent->visited < high && extent->runs.at[extent->visited].key == key) return extent->visited;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (extent->runs.at[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

ExtentCursor graph_next_run(Graph *graph, uint32_t top, int64_t place) {
    if (!place) rank_class(graph, graph->program->classes.at[top]);
    uint32_t id = place ? (uint16_t)(place >> 16) : top, key = place ? (uint32_t)(place >> 32) : UINT32_MAX;
    for (; id; id = next_class(graph, top, id), key = UINT32_MAX) {
        Extent *extent = &graph->extents[id];
        size_t below = key == UINT32_MAX ? extent->runs.count : runs_below(extent, key);
        if (!below) continue;
        const Run *run = &extent->runs.at[extent->visited = below - 1];
        return (ExtentCursor){(int64_t)((uint64_t)run->end << 32 | run->start),
                              place_of(run->key, id, size_of(graph, id))};
    }
    return (ExtentCursor){0, place};
}

uint32_t graph_origin(const Graph *graph, Ref node) {
    vec_each (run, &graph->extents[page_of(graph->heap, node)->class_id].runs) {
        if (node >= run->start && node < run->end) return run->rule;
    }
    return 0;
}
