// Between two nodes there is one edge per direction, with a set of bits. One of them, successor or
// branch, may be stored as the inline link; the rest are a record in the side table.
#include "graph/graph.h"

// Indexes SideEdge.ends, and the lists that run through those ends.
enum { FROM, TO };

// What a cursor walks. The phase is in its upper half, the next node or record in its lower.
enum { START, CHILDREN, LEAVING, PARENT, ENTERING, DONE };

static SideLists *lists_of(const Graph *graph, Ref node) {
    return &graph->side_lists.at[*side_number(graph, node)];
}

static uint32_t first_record(const Graph *graph, Ref node, int end) {
    return node_has_side(graph, node) ? lists_of(graph, node)->first[end] : 0;
}

// Searches both ends' lists in step, so a hub costs no more than its neighbour.
static uint32_t find_record(const Graph *graph, Ref from, Ref to) {
    if (!node_has_side(graph, from) || !node_has_side(graph, to)) return 0;
    const SideEdge *edges = graph->side_edges.at;
    uint32_t leaving = first_record(graph, from, FROM), entering = first_record(graph, to, TO);
    for (; leaving && entering; leaving = edges[leaving].next[FROM], entering = edges[entering].next[TO]) {
        if (edges[leaving].ends[TO] == to) return leaving;
        if (edges[entering].ends[FROM] == from) return entering;
    }
    return 0;
}

static SideLists *open_lists(Graph *graph, Ref node) {
    if (node_has_side(graph, node)) return lists_of(graph, node);
    uint32_t index = graph->free_side_list;
    if (index) {
        graph->free_side_list = graph->side_lists.at[index].first[FROM];
    } else {
        do vec_push(&graph->side_lists, (SideLists){0});
        while (!(index = (uint32_t)graph->side_lists.count - 1));
    }
    while (graph->side_pages.count <= node >> PAGE_BITS) vec_push(&graph->side_pages, NULL);
    uint32_t **page = &graph->side_pages.at[node >> PAGE_BITS];
    if (!*page) *page = allocate(PAGE_BYTES / sizeof(Links) + 1, sizeof(uint32_t));
    *side_number(graph, node) = index;
    links_of(graph, node)->up |= LINK_SIDE;
    graph->side_lists.at[index] = (SideLists){0};
    return &graph->side_lists.at[index];
}

static void attach_end(Graph *graph, uint32_t record, int end, Ref node) {
    SideLists *lists = open_lists(graph, node);
    SideEdge *edges = graph->side_edges.at;
    edges[record].ends[end] = node;
    edges[record].next[end] = 0;
    edges[record].previous[end] = lists->last[end];
    *(lists->last[end] ? &edges[lists->last[end]].next[end] : &lists->first[end]) = record;
    lists->last[end] = record;
}

static void detach_end(Graph *graph, uint32_t record, int end) {
    SideEdge *edges = graph->side_edges.at;
    Ref node = edges[record].ends[end];
    uint32_t next = edges[record].next[end], previous = edges[record].previous[end];
    SideLists *lists = lists_of(graph, node);
    *(previous ? &edges[previous].next[end] : &lists->first[end]) = next;
    *(next ? &edges[next].previous[end] : &lists->last[end]) = previous;
    if (lists->first[FROM] || lists->first[TO]) return;
    lists->first[FROM] = graph->free_side_list;
    graph->free_side_list = *side_number(graph, node);
    links_of(graph, node)->up &= ~(uint32_t)LINK_SIDE;
}

// No bits remove the record.
static void set_bits(Graph *graph, uint32_t record, int32_t bits) {
    SideEdge *edge = &graph->side_edges.at[record];
    graph->shared += (size_t)(!!(bits & EDGE_TREE) - !!(edge->bits & EDGE_TREE));
    graph->version++;
    edge->bits = bits;
    if (bits) return;
    detach_end(graph, record, FROM);
    detach_end(graph, record, TO);
    *edge = (SideEdge){.previous = {graph->free_side_edge}};
    graph->free_side_edge = record;
}

static void add_side_bits(Graph *graph, Ref from, Ref to, int32_t bits) {
    uint32_t record = find_record(graph, from, to);
    if (!record) {
        if ((record = graph->free_side_edge)) {
            graph->free_side_edge = graph->side_edges.at[record].previous[FROM];
        } else {
            do vec_push(&graph->side_edges, (SideEdge){0});
            while (!(record = (uint32_t)graph->side_edges.count - 1));
        }
        attach_end(graph, record, FROM, from);
        attach_end(graph, record, TO, to);
    }
    set_bits(graph, record, graph->side_edges.at[record].bits | bits);
}

int32_t graph_edge(const Graph *graph, Ref from, Ref to) {
    uint32_t record = find_record(graph, from, to);
    return (record ? graph->side_edges.at[record].bits : 0) |
           (node_parent(graph, to) == from ? node_edge(graph, to) : 0);
}

bool graph_joins(const Graph *graph, Ref from, Ref to, int32_t mask, Way way) {
    if (!from || !to) return false;
    bool along = way != AGAINST && graph_edge(graph, from, to) & mask;
    bool against = way != ALONG && graph_edge(graph, to, from) & mask;
    return way == BOTH_WAYS ? along && against : along || against;
}

// The next neighbour by any edge, in the phases up to `last`. Its bits go to `bits`.
static Ref advance(const Graph *graph, Ref node, int last, EdgeCursor *cursor, int32_t *bits) {
    int phase = (int)(*cursor >> 32);
    for (uint32_t at = (uint32_t)*cursor; phase <= last;) {
        if (phase == CHILDREN && at && node_parent(graph, at) == node) {
            *cursor = (int64_t)phase << 32 | node_sibling(graph, at);
            *bits = node_has_side(graph, at) ? graph_edge(graph, node, at) : node_edge(graph, at);
            return at;
        }
        if (phase == PARENT && at) {
            *cursor = (int64_t)phase << 32;
            *bits = node_has_side(graph, node) ? graph_edge(graph, at, node) : node_edge(graph, node);
            return at;
        }
        int end = phase == ENTERING ? TO : FROM;
        if ((phase == LEAVING || phase == ENTERING) && at && graph->side_edges.at[at].ends[end] == node) {
            const SideEdge *edge = &graph->side_edges.at[at];
            at = edge->next[end];
            if (node_parent(graph, edge->ends[TO]) == edge->ends[FROM]) continue; // met with the inline link
            *cursor = (int64_t)phase << 32 | at;
            *bits = edge->bits;
            return edge->ends[!end];
        }
        switch (++phase) {
        case CHILDREN: at = node_child(graph, node); break;
        case PARENT: at = node_parent(graph, node); break;
        default: at = phase > last ? 0 : first_record(graph, node, phase == LEAVING ? FROM : TO);
        }
    }
    *cursor = (int64_t)DONE << 32;
    return 0;
}

Ref graph_neighbour(const Graph *graph, Ref node, int32_t mask, Way way, EdgeCursor *cursor) {
    if (!node) return 0;
    if (way == AGAINST && !*cursor) *cursor = (int64_t)LEAVING << 32;
    int last = way == ALONG || way == BOTH_WAYS ? LEAVING : ENTERING;
    int32_t bits;
    for (Ref other; (other = advance(graph, node, last, cursor, &bits));) {
        if (!(bits & mask)) continue;
        if (way == BOTH_WAYS && !(graph_edge(graph, other, node) & mask)) continue;
        if (way == EITHER_WAY && *cursor >> 32 >= PARENT && graph_edge(graph, node, other) & mask) continue;
        return other;
    }
    return 0;
}

void graph_connect(Graph *graph, Ref from, Ref to, int32_t bits) {
    bits &= ~graph_edge(graph, from, to);
    if (bits & EDGE_TREE && !node_parent(graph, to) && to != graph->root) {
        int32_t edge = bits & EDGE_SUCCESSOR ? EDGE_SUCCESSOR : EDGE_BRANCH;
        graph_append(graph, from, to, edge);
        bits &= ~edge;
    }
    if (bits) add_side_bits(graph, from, to, bits);
}

static void note_orphan(Graph *graph, Ref node) {
    if (node_is_live(graph, node)) vec_push(&graph->orphans, node);
}

void graph_disconnect(Graph *graph, Ref from, Ref to, int32_t bits) {
    uint32_t record = find_record(graph, from, to);
    if (record) set_bits(graph, record, graph->side_edges.at[record].bits & ~bits);
    if (node_parent(graph, to) != from || !(node_edge(graph, to) & bits)) return;
    graph_detach(graph, to);
    note_orphan(graph, to);
}

void graph_isolate(Graph *graph, Ref node) {
    if (node_parent(graph, node)) graph_detach(graph, node);
    for (Ref child; (child = node_child(graph, node));) {
        graph_detach(graph, child);
        note_orphan(graph, child);
    }
    for (int end = FROM; end <= TO; end++)
        for (uint32_t record; (record = first_record(graph, node, end));) set_bits(graph, record, 0);
}

void graph_move_side_edges(Graph *graph, Ref from, Ref to, Way way) {
    int end = way == ALONG ? FROM : TO;
    for (uint32_t record; (record = first_record(graph, from, end));) {
        SideEdge edge = graph->side_edges.at[record];
        edge.ends[end] = to;
        bool is_loop = edge.ends[FROM] == edge.ends[TO];
        int32_t present = graph_edge(graph, edge.ends[FROM], edge.ends[TO]);
        if (is_loop || present) {
            set_bits(graph, record, 0);
            if (!is_loop && edge.bits & ~present)
                add_side_bits(graph, edge.ends[FROM], edge.ends[TO], edge.bits & ~present);
            continue;
        }
        // The record keeps its place among the neighbour's edges.
        detach_end(graph, record, end);
        attach_end(graph, record, end, to);
        graph->version++;
    }
}

void graph_demote_parent(Graph *graph, Ref node) {
    Ref parent = node_parent(graph, node);
    int32_t edge = node_edge(graph, node);
    graph_detach(graph, node);
    if (parent != node) add_side_bits(graph, parent, node, edge);
}

void graph_promote_parent(Graph *graph, Ref parent, Ref node) {
    uint32_t record = find_record(graph, parent, node);
    int32_t bits = graph->side_edges.at[record].bits;
    set_bits(graph, record, bits & ~EDGE_TREE);
    graph_connect(graph, parent, node, bits & EDGE_TREE);
}
