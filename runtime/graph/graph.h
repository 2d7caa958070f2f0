// The graph. A node's first parent by a successor or branch edge, and its children, are linked inline;
// all other edges are in a side table. Nothing here recurses along the graph.
#pragma once

#include "base/map.h"
#include "vm/heap.h"

enum {
    EDGE_SUCCESSOR = 0x100,
    EDGE_BRANCH = 0x200,
    EDGE_TREE = EDGE_SUCCESSOR | EDGE_BRANCH,
    EDGE_REFINE = 0x1000,
    EDGE_INTO_CARRIER = 0x8000, // the two halves of an edge that carries a node
    EDGE_FROM_CARRIER = 0x10000,
    EDGE_ANY = -1,
};

// The first 12 bytes of a node. References are multiples of 4, which leaves each link two flag bits.
typedef struct {
    uint32_t up;   // the parent, LINK_BRANCH, LINK_SIDE
    uint32_t down; // the first child, and the NodeState
    uint32_t next; // the next sibling, LINK_MARK, LINK_HELD
} Links;

enum {
    LINK_FLAGS = 3,
    LINK_BRANCH = 1, // the edge from the parent is a branch, not a successor
    LINK_SIDE = 2,   // has edges in the side table
    LINK_MARK = 1,   // for one pass; clear between derivations
    LINK_HELD = 2,   // something may know this node from others, so its storage is not reused in place
};

typedef enum {
    NODE_LOOSE,   // not in the graph
    NODE_DEAD,    // no longer in the graph, but perhaps still in a run of its extent
    NODE_LIVE,    // in the graph, or to enter it at the next derivation
    NODE_CLAIMED, // live, but used up by a match
} NodeState;

// Nodes side by side, in match order. Each node of a class has a number, and larger ones are matched
// earlier; `key` is that of the last node. So a walk finds its place again when runs have been split.
typedef struct {
    Ref start, end;
    uint32_t key, rule;
} Run;

typedef VEC(Run) Runs;

// The nodes of exactly one class.
typedef struct {
    Ref tail;             // the end of the last pending run while that is open, else 0
    Ref draft, draft_end; // the same for a run of drafts (rewrite/shortcuts.h), and the end of its page
    Ref draft_rest;
    Ref renewed; // the same for a run of old nodes that have been overwritten
    Runs runs, pending;
    size_t live, dead; // slots of `runs`
    size_t buried;     // since they were last counted
    size_t visited;    // the run that a walk came to last
    uint32_t next_key;
    uint64_t last_made;
    bool is_ranked, is_growing, has_drafts;
    uint32_t first_subclass, last_subclass, next_sibling; // class ids in match order, or 0
} Extent;

typedef struct {
    Ref ends[2];                   // from, to
    uint32_t next[2], previous[2]; // among the edges that leave `from`, and those that enter `to`
    int32_t bits;
} SideEdge;

typedef struct {
    uint32_t first[2], last[2];
} SideLists;

typedef struct {
    char *base;
    Extent *extents; // by class id
    uint64_t made;   // nodes ever made, replacements included
    // Counts changes to edges and to the fields of built-in nodes: what the turtle depends on.
    uint64_t version;
    Heap *heap;
    const Program *program;
    Ref root;
    uint64_t made_before; // `made` at the last commit
    uint32_t rule;        // the one that is running
    uint32_t extent_count;
    size_t count, limit;   // nodes in the graph
    VEC(uint32_t) growing; // classes with pending runs
    VEC(Ref) orphans;      // nodes that may have lost their way to the root
    VEC(Ref) keepers;      // objects outside the graph whose fields keep nodes in it
    bool has_floaters;     // some node is held only by side edges or fields
    // Hints for long sibling lists: a child's previous sibling, and at parent + 1 the last child.
    Map siblings;
    VEC(uint32_t *) side_pages; // for each page of the heap that needs it, the SideLists of its nodes
    VEC(SideLists) side_lists;
    VEC(SideEdge) side_edges;
    uint32_t free_side_list, free_side_edge;
    size_t shared; // side edges that are successor or branch edges
} Graph;

static inline Links *links_of(const Graph *graph, Ref node) { return (Links *)(graph->base + node); }
// The node that a link leads to, without the flags.
static inline Ref link_target(uint32_t link) { return link & ~(uint32_t)LINK_FLAGS; }
static inline Ref node_parent(const Graph *graph, Ref node) { return link_target(links_of(graph, node)->up); }
static inline Ref node_child(const Graph *graph, Ref node) {
    return link_target(links_of(graph, node)->down);
}
static inline Ref node_sibling(const Graph *graph, Ref node) {
    return link_target(links_of(graph, node)->next);
}
static inline NodeState node_state(const Graph *graph, Ref node) { return links_of(graph, node)->down & 3; }
static inline bool node_is_live(const Graph *graph, Ref node) { return node_state(graph, node) >= NODE_LIVE; }
static inline bool node_has_side(const Graph *graph, Ref node) {
    return links_of(graph, node)->up & LINK_SIDE;
}
static inline void node_hold(Graph *graph, Ref node) { links_of(graph, node)->next |= LINK_HELD; }
static inline const Class *node_class(const Graph *graph, Ref node) {
    return page_of(graph->heap, node)->class;
}

// The kind of the edge from the node's parent.
static inline int32_t node_edge(const Graph *graph, Ref node) {
    return links_of(graph, node)->up & LINK_BRANCH ? EDGE_BRANCH : EDGE_SUCCESSOR;
}

// Where the number of a node's SideLists is kept, if it has side edges. Nodes are at least their links apart.
static inline uint32_t *side_number(const Graph *graph, Ref node) {
    return &graph->side_pages.at[node >> PAGE_BITS][node % PAGE_BYTES / sizeof(Links)];
}

static inline void node_set_state(Graph *graph, Ref node, NodeState state) {
    links_of(graph, node)->down = node_child(graph, node) | state;
}

static inline void link_set(uint32_t *link, Ref target) { *link = target | (*link & LINK_FLAGS); }

#define each_child(child, graph, parent)                                                                     \
    for (Ref child = node_child(graph, parent); child; child = node_sibling(graph, child))

// The node that follows `node` and all below it in a depth-first walk of `top`'s subtree, or 0.
static inline Ref graph_skip(const Graph *graph, Ref top, Ref node) {
    for (; node && node != top; node = node_parent(graph, node))
        if (node_sibling(graph, node)) return node_sibling(graph, node);
    return 0;
}

// The node that follows `node` in that walk, or 0.
static inline Ref graph_descend(const Graph *graph, Ref top, Ref node) {
    return node_child(graph, node) ? node_child(graph, node) : graph_skip(graph, top, node);
}

// graph.c: the inline links.

void graph_init(Graph *graph, Heap *heap, const Program *program, size_t limit);
void graph_free(Graph *graph);
// Makes room for the classes that the program has gained.
void graph_admit(Graph *graph);
// `child` must have no parent. It goes after `previous`, or first if that is 0.
void graph_insert(Graph *graph, Ref parent, Ref previous, Ref child, int32_t edge);
void graph_append(Graph *graph, Ref parent, Ref child, int32_t edge);
// The same for nodes that are not yet derived, which leaves what the turtle has computed valid.
void graph_append_new(Graph *graph, Ref parent, Ref child, int32_t edge);
// Takes a node, with its subtree, from its parent. Returns the sibling that came before it.
Ref graph_detach(Graph *graph, Ref child);
// Puts `heir`, which has no parent, in the place of `child`.
void graph_substitute(Graph *graph, Ref child, Ref heir);
Ref graph_last_child(Graph *graph, Ref parent);
// Moves all inline children of `from` to `to`, after `previous`.
void graph_move_children(Graph *graph, Ref from, Ref to, Ref previous);

// edges.c: edges of all kinds, wherever they are stored.

typedef enum { ALONG, AGAINST, EITHER_WAY, BOTH_WAYS } Way;

// Walks a node's neighbours. Starts as 0, and is safe against changes of the graph.
typedef int64_t EdgeCursor;

// The next neighbour by an edge that shares a bit with `mask`, or 0.
Ref graph_neighbour(const Graph *graph, Ref node, int32_t mask, Way way, EdgeCursor *cursor);
int32_t graph_edge(const Graph *graph, Ref from, Ref to);
bool graph_joins(const Graph *graph, Ref from, Ref to, int32_t mask, Way way);
// The ends must differ.
void graph_connect(Graph *graph, Ref from, Ref to, int32_t bits);
void graph_disconnect(Graph *graph, Ref from, Ref to, int32_t bits);
void graph_isolate(Graph *graph, Ref node);
// Gives the side edges that leave (ALONG) or enter (AGAINST) `from` to `to`.
void graph_move_side_edges(Graph *graph, Ref from, Ref to, Way way);
// Stores the edge from the node's parent in the side table, or the other way round.
void graph_demote_parent(Graph *graph, Ref node);
void graph_promote_parent(Graph *graph, Ref parent, Ref node);

// extent.c: the nodes of each class, in match order.

void graph_open_run(Graph *graph, Ref node);
// Ends the open runs, so that the next node starts one of its own.
void graph_close_runs(Graph *graph);
void graph_close_run(Extent *extent);
// Until the commit, the key of a run says whether its nodes are old ones that have been overwritten.
void graph_push_run(Graph *graph, uint32_t id, Ref start, Ref end, bool is_renewed);
// Brings a node, and all that hangs together with it, into the graph at the next commit.
void graph_adopt(Graph *graph, Ref node);
// Lets queries find the pending nodes.
void graph_commit(Graph *graph);
// Drops the nodes in one state from the runs of a class, and gives them another.
void graph_sift(Graph *graph, uint32_t id, NodeState dropped, NodeState becomes);
// The nodes of exactly this class that are in the graph or pending.
size_t graph_population(Graph *graph, uint32_t id);
// Drops the dead nodes from the runs of a class.
void graph_compact(Graph *graph, uint32_t id);
// Counts the buried nodes, and compacts where that pays. Must follow any burial.
void graph_tidy(Graph *graph);
// How many nodes a search through the class would find.
size_t graph_count(Graph *graph, uint32_t id);
// The rule that made a node, or 0.
uint32_t graph_origin(const Graph *graph, Ref node);

// A walk over the nodes of a class and its subclasses: `span` is the rest of the current run, `place`
// names that run. Both start as 0.
typedef struct {
    int64_t span, place;
} ExtentCursor;

// The cursor at the following run; its span is 0 after the last.
ExtentCursor graph_next_run(Graph *graph, uint32_t id, int64_t place);

// The next node of class `id` or a subclass, or 0.
static inline Ref graph_next_node(Graph *graph, uint32_t id, int64_t *span, int64_t *place) {
    for (;;) {
        Ref node = (Ref)*span;
        if (unlikely(node == (Ref)(*span >> 32))) {
            ExtentCursor cursor = graph_next_run(graph, id, *place);
            *span = cursor.span;
            *place = cursor.place;
            if (!(node = (Ref)cursor.span)) return 0;
        }
        *span += (uint16_t)*place;
        if (!node) __builtin_unreachable();
        if (likely(node_is_live(graph, node))) return node;
    }
}

// Lists a new node, which has no links yet, for the next commit.
static inline void graph_enlist(Graph *graph, Ref node, uint32_t id, uint32_t size) {
    Extent *extent = &graph->extents[id];
    graph->made++;
    if (likely(extent->tail == node))
        extent->tail = node + size;
    else
        graph_open_run(graph, node);
}

// Takes a committed node out of the graph. No other node may link to it.
static inline void graph_bury(Graph *graph, Ref node) {
    Links *links = links_of(graph, node);
    *links = (Links){0, NODE_DEAD, links->next & LINK_HELD};
    graph->extents[page_of(graph->heap, node)->class_id].buried++;
}

// reach.c

// Removes what no longer hangs together with the root.
void graph_drop_unreachable(Graph *graph);
// Moves an edge to the side table wherever the parents of one of these nodes go round in a circle.
void graph_break_cycles(Graph *graph, const Ref *nodes, size_t count);
// The same for one node, at any time and also outside the graph. It takes as long as the node is deep.
void graph_break_cycle(Graph *graph, Ref node);
