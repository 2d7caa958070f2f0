#include "rewrite/embed.h"

enum { MOST_SIBLINGS_PASSED = 4 }; // by a quick replacement

typedef struct {
    Ref from, to;
    int32_t bits;
} Edge;

typedef VEC(Edge) Edges;

void derivation_connect(Derivation *derivation, Ref from, Ref to, int32_t bits) {
    Graph *graph = derivation->graph;
    if (from == to || !node_is_live(graph, from) || !node_is_live(graph, to)) return;
    if (bits & EDGE_TREE && !node_parent(graph, to)) vec_push(&derivation->rehung, to);
    graph_connect(graph, from, to, bits);
}

void derivation_remove(Derivation *derivation, Ref node) {
    Graph *graph = derivation->graph;
    if (!node_is_live(graph, node)) return;
    graph_isolate(graph, node);
    bool may_be_kept = graph->program->has_node_fields && links_of(graph, node)->next & LINK_HELD;
    if (!may_be_kept && node != graph->root) {
        graph_bury(graph, node);
        return;
    }
    node_set_state(graph, node, NODE_LIVE);
    vec_push(&graph->orphans, node);
}

static void collect_edges(const Graph *graph, Ref node, int32_t mask, Way way, Edges *edges) {
    EdgeCursor cursor = 0;
    for (Ref other; (other = graph_neighbour(graph, node, mask, way, &cursor));) {
        Edge edge = way == ALONG ? (Edge){node, other} : (Edge){other, node};
        edge.bits = graph_edge(graph, edge.from, edge.to) & mask;
        vec_push(edges, edge);
    }
}

// Gives b the edges of a on one side.
static void transfer(Derivation *derivation, const Change *change, Way way, bool moves) {
    Edges edges = {0};
    if (change->a != change->b) collect_edges(derivation->graph, change->a, change->bits, way, &edges);
    vec_each (edge, &edges) {
        if (moves) graph_disconnect(derivation->graph, edge->from, edge->to, edge->bits);
        derivation_connect(derivation, way == ALONG ? change->b : edge->from,
                           way == ALONG ? edge->to : change->b, edge->bits);
    }
    vec_free(&edges);
}

static void splice(Derivation *derivation, const Change *change) {
    Graph *graph = derivation->graph;
    Ref in = change->a, out = change->b, parent = node_parent(graph, in);
    if (!parent || parent == out) return;
    // A splice can close a cycle, or take from one the node by which it would have been found.
    if (in != out || derivation->rehung.count) vec_push(&derivation->rehung, parent);
    graph_move_children(graph, out, parent, in);
    graph_move_side_edges(graph, out, parent, ALONG);
    // Left in place, a row of deleted nodes would be handed up from one splice to the next. But another
    // match may have an heir for the place.
    if (change->kind == CHANGE_EXCISE && !(links_of(graph, in)->next & LINK_MARK)) graph_detach(graph, in);
}

static void hang_bracket(Graph *graph, Ref in, Ref head) {
    Ref parent = node_parent(graph, in);
    if (!parent) return;
    int32_t edge = node_edge(graph, in);
    graph_substitute(graph, in, head);
    links_of(graph, head)->up |= LINK_BRANCH;
    graph_insert(graph, parent, head, in, edge);
}

void embed_in_order(Derivation *derivation, const Change *change) {
    switch (change->kind) {
    case CHANGE_BRACKET: hang_bracket(derivation->graph, change->a, change->b); break;
    case CHANGE_SPLICE:
    case CHANGE_EXCISE: splice(derivation, change); break;
    case CHANGE_UNMATCH: graph_disconnect(derivation->graph, change->a, change->b, change->bits); break;
    case CHANGE_MOVE_IN: transfer(derivation, change, AGAINST, true); break;
    case CHANGE_MOVE_OUT: transfer(derivation, change, ALONG, true); break;
    case CHANGE_COPY_IN: transfer(derivation, change, AGAINST, false); break;
    case CHANGE_COPY_OUT: transfer(derivation, change, ALONG, false); break;
    default: break;
    }
}

// A new node has no changes of its own, so redirections to new nodes can be made one after the other,
// as long as each old node has only one. These keep the order of siblings.

static void inherit_incoming(Graph *graph, Ref old, Ref heir) {
    if (node_parent(graph, old))
        graph_substitute(graph, old, heir);
    else
        vec_push(&graph->orphans, heir);
    graph_move_side_edges(graph, old, heir, AGAINST);
}

static void inherit_outgoing(Graph *graph, Ref old, Ref heir) {
    graph_move_children(graph, old, heir, graph_last_child(graph, heir));
    graph_move_side_edges(graph, old, heir, ALONG);
}

// Most replacements are of an ordinary node that is among the first children of its parent.
static inline bool replace_quickly(Graph *graph, Replacement replacement) {
    Links old = *links_of(graph, replacement.old);
    Ref parent = link_target(old.up), child = link_target(old.down);
    if (!parent || old.up & LINK_SIDE || old.next & LINK_FLAGS) return false;
    Links *first = links_of(graph, replacement.first), *last = links_of(graph, replacement.last);
    uint32_t *link = &links_of(graph, parent)->down;
    for (int i = 0; link_target(*link) != replacement.old;
         i++, link = &links_of(graph, link_target(*link))->next)
        if (i == MOST_SIBLINGS_PASSED) return false;
    link_set(link, replacement.first);
    first->up |= old.up;
    first->next |= old.next;
    if (child && link_target(last->down)) {
        inherit_outgoing(graph, replacement.old, replacement.last);
    } else if (child) {
        last->down |= child;
        for (; child; child = node_sibling(graph, child))
            link_set(&links_of(graph, child)->up, replacement.last);
    }
    graph_bury(graph, replacement.old);
    return true;
}

static void apply_replacements(Derivation *derivation) {
    Graph *graph = derivation->graph;
    vec_each (replacement, &derivation->vm->rewriter.replacements) {
        if (likely(replace_quickly(graph, *replacement))) continue;
        if (links_of(graph, replacement->old)->next & LINK_MARK) {
            rewrite_replace_slowly(derivation->vm, replacement->old, replacement->first, replacement->last);
            continue;
        }
        inherit_incoming(graph, replacement->old, replacement->first);
        inherit_outgoing(graph, replacement->old, replacement->last);
        // A field may keep a held node in the graph, but not with the edges that are yet to be added.
        if (links_of(graph, replacement->old)->next & LINK_HELD)
            rewrite_delete(derivation->vm, replacement->old);
        else
            derivation_remove(derivation, replacement->old);
    }
}

// The other redirections: an edge u -> v becomes u' -> v' for every heir u' of u and v' of v.

typedef struct {
    VEC(Change) changes;
    VEC(uint32_t) earlier; // 1 + the previous change of the same node and side
    Map latest[2];         // by Way: ALONG for outgoing edges, AGAINST for incoming ones
} Heirs;

static void add_heir(Heirs *heirs, Change change) {
    Map *latest = &heirs->latest[change.kind == CHANGE_REDIRECT_OUT ? ALONG : AGAINST];
    vec_push(&heirs->earlier, map_get(latest, change.a));
    vec_push(&heirs->changes, change);
    map_put(latest, change.a, (uint32_t)heirs->changes.count);
}

// Lists who takes over one bit of the node's edges on one side. Returns false if the node keeps it.
static bool list_heirs(const Heirs *heirs, Ref node, Way way, int32_t bit, Edges *found) {
    found->count = 0;
    for (uint32_t i = map_get(&heirs->latest[way], node); i; i = heirs->earlier.at[i - 1])
        if (heirs->changes.at[i - 1].bits & bit) vec_push(found, (Edge){.to = heirs->changes.at[i - 1].b});
    if (found->count) return true;
    vec_push(found, (Edge){.to = node});
    return false;
}

// Each edge that has an heir at either end, once.
static Edges edges_with_heirs(const Graph *graph, const Heirs *heirs) {
    Edges edges = {0}, leaving = {0};
    for (size_t i = 0; i < heirs->changes.count; i++) {
        const Change *change = &heirs->changes.at[i];
        if (heirs->earlier.at[i]) continue;
        if (change->kind == CHANGE_REDIRECT_IN)
            collect_edges(graph, change->a, EDGE_ANY, AGAINST, &edges);
        else
            collect_edges(graph, change->a, EDGE_ANY, ALONG, &leaving);
    }
    vec_each (edge, &leaving)
        if (!map_get(&heirs->latest[AGAINST], edge->to)) vec_push(&edges, *edge);
    vec_free(&leaving);
    return edges;
}

static void redirect_together(Derivation *derivation, const Heirs *heirs) {
    Edges old = edges_with_heirs(derivation->graph, heirs), new = {0}, sources = {0}, targets = {0};
    vec_each (edge, &old)
        for (uint32_t rest = (uint32_t)edge->bits; rest; rest &= rest - 1) {
            int32_t bit = (int32_t)(rest & -rest);
            bool source_moves = list_heirs(heirs, edge->from, ALONG, bit, &sources);
            if (!list_heirs(heirs, edge->to, AGAINST, bit, &targets) && !source_moves) continue;
            graph_disconnect(derivation->graph, edge->from, edge->to, bit);
            vec_each (source, &sources)
                vec_each (target, &targets) {
                    if (source->to && target->to) vec_push(&new, (Edge){source->to, target->to, bit});
                }
        }
    vec_each (edge, &new) derivation_connect(derivation, edge->from, edge->to, edge->bits);
    vec_free(&old);
    vec_free(&new);
    vec_free(&sources);
    vec_free(&targets);
}

// An heir may take the place of the node by which a cycle would have been found. And it closes one if
// the first node of its pattern was below the last.
static void note_heirs(Derivation *derivation) {
    const Rewriter *rewriter = &derivation->vm->rewriter;
    bool may_have_cycles = derivation->rehung.count;
    for (size_t i = 0; may_have_cycles && i < rewriter->replacements.count; i++)
        vec_push(&derivation->rehung, rewriter->replacements.at[i].first);
    for (size_t i = 0; i < rewriter->changes.count; i++) {
        const Change *in = &rewriter->changes.at[i];
        if (in->kind != CHANGE_REDIRECT_IN || !in->is_new) continue;
        bool spans_nodes =
            i + 1 < rewriter->changes.count && in[1].kind == CHANGE_REDIRECT_OUT && in[1].a != in->a;
        if (may_have_cycles || spans_nodes) vec_push(&derivation->rehung, in->b);
    }
}

void embed_together(Derivation *derivation) {
    Rewriter *rewriter = &derivation->vm->rewriter;
    Graph *graph = derivation->graph;
    apply_replacements(derivation);
    note_heirs(derivation);
    Heirs heirs = {0};
    vec_each (change, &rewriter->changes) {
        if (change->kind != CHANGE_REDIRECT_IN && change->kind != CHANGE_REDIRECT_OUT) continue;
        links_of(graph, change->a)->next &= ~(uint32_t)LINK_MARK;
        if (!change->is_new || change->bits != EDGE_ANY || map_get(&rewriter->contested, change->a))
            add_heir(&heirs, *change);
        else if (change->kind == CHANGE_REDIRECT_IN)
            inherit_incoming(graph, change->a, change->b);
        else
            inherit_outgoing(graph, change->a, change->b);
    }
    redirect_together(derivation, &heirs);
    vec_free(&heirs.changes);
    vec_free(&heirs.earlier);
    map_free(&heirs.latest[ALONG]);
    map_free(&heirs.latest[AGAINST]);
    map_free(&rewriter->contested);
}
