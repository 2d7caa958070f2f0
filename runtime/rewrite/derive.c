// A derivation: the recorded changes are applied in the order that the language lays down.
#include "rewrite/embed.h"
#include "rewrite/shortcuts.h"

#define ARITHMETIC(deferral, old, operand)                                                                   \
    ((deferral) == DEFER_ADD        ? (old) + (operand)                                                      \
     : (deferral) == DEFER_SUBTRACT ? (old) - (operand)                                                      \
     : (deferral) == DEFER_MULTIPLY ? (old) * (operand)                                                      \
                                    : (old) / (operand))

static int64_t combine_integers(Deferral deferral, int64_t old, int64_t operand) {
    if (deferral == DEFER_DIVIDE && operand == -1) return -old; // which cannot trap
    return deferral == DEFER_AND   ? old & operand
           : deferral == DEFER_OR  ? old | operand
           : deferral == DEFER_XOR ? old ^ operand
                                   : ARITHMETIC(deferral, old, operand);
}

static Value combine(const Assignment *assignment, Value old) {
    Deferral deferral = assignment->deferral;
    Value operand = assignment->value;
    switch (assignment->kind) {
    case KIND_FLOAT: return (Value){.f = ARITHMETIC(deferral, old.f, operand.f)};
    case KIND_DOUBLE: return (Value){.d = ARITHMETIC(deferral, old.d, operand.d)};
    case KIND_LONG: return (Value){.l = combine_integers(deferral, old.l, operand.l)};
    case KIND_BYTE: return (Value){.i = (int8_t)combine_integers(deferral, old.i, operand.i)};
    case KIND_SHORT: return (Value){.i = (int16_t)combine_integers(deferral, old.i, operand.i)};
    case KIND_CHAR: return (Value){.i = (uint16_t)combine_integers(deferral, old.i, operand.i)};
    default: return (Value){.i = (int32_t)combine_integers(deferral, old.i, operand.i)};
    }
}

static void apply_assignments(Vm *vm) {
    vec_each (assignment, &vm->rewriter.assignments) {
        Value value = assignment->value;
        if (assignment->deferral != DEFER_SET)
            value = combine(assignment, vm_load(vm, assignment->node, assignment->offset, assignment->kind));
        vm_save(vm, assignment->node, assignment->offset, assignment->kind, value);
    }
}

// Takes the matches in random order, and drops each that deletes a node which an earlier one took.
static void resolve_conflicts(Vm *vm) {
    Change *changes = vm->rewriter.changes.at;
    size_t count = vm->rewriter.changes.count;
    VEC(size_t) matches = {0};
    for (size_t i = 0; i < count; i++)
        if (changes[i].kind == CHANGE_MATCH) vec_push(&matches, i + 1);
    Map taken = {0};
    while (matches.count) {
        size_t *drawn = &matches.at[random_below(&vm->random, (int32_t)matches.count)], start = *drawn, end;
        *drawn = vec_pop(&matches);
        bool is_free = true;
        for (end = start; end < count && changes[end].kind != CHANGE_MATCH; end++)
            is_free &= changes[end].kind != CHANGE_DELETE || !map_get(&taken, changes[end].a);
        for (Change *change = changes + start; change < changes + end; change++) {
            if (is_free && change->kind == CHANGE_DELETE) map_put(&taken, change->a, 1);
            if (!is_free) change->kind = change->a ? CHANGE_RELEASE : CHANGE_NONE;
        }
    }
    map_free(&taken);
    vec_free(&matches);
}

// The node that a piece stood in front of takes its place again.
static void remove_interpreted(Derivation *derivation) {
    Rewriter *rewriter = &derivation->vm->rewriter;
    Graph *graph = derivation->graph;
    while (rewriter->interpreted.count) {
        Change piece = vec_pop(&rewriter->interpreted);
        if (!node_parent(graph, piece.a) || node_parent(graph, piece.a) == piece.b) continue;
        Ref child = piece.b ? node_child(graph, piece.b) : 0, parent = node_parent(graph, piece.a);
        for (int32_t own = piece.bits; own && child; own--) child = node_sibling(graph, child);
        for (Ref previous = piece.a, next; child; previous = child, child = next) {
            next = node_sibling(graph, child);
            bool is_behind = node_edge(graph, child) == EDGE_SUCCESSOR;
            graph_detach(graph, child);
            graph_insert(graph, parent, previous, child, is_behind ? node_edge(graph, piece.a) : EDGE_BRANCH);
            vec_push(&derivation->rehung, child); // other rules may have turned the piece round
            if (is_behind) graph_move_side_edges(graph, piece.a, child, AGAINST);
        }
        graph_isolate(graph, piece.a);
        vec_push(&graph->orphans, piece.a);
    }
}

static void break_cycles(Derivation *derivation) {
    graph_break_cycles(derivation->graph, derivation->rehung.at, derivation->rehung.count);
    vec_free(&derivation->rehung);
}

static void disconnect_and_release(Rewriter *rewriter, Graph *graph) {
    vec_each (change, &rewriter->changes) {
        if (change->kind == CHANGE_DISCONNECT) graph_disconnect(graph, change->a, change->b, change->bits);
        if (change->kind != CHANGE_RELEASE || !node_is_live(graph, change->a)) continue;
        node_set_state(graph, change->a, NODE_LIVE);
        links_of(graph, change->a)->next &= ~(uint32_t)LINK_MARK;
    }
}

static void add_edges(Derivation *derivation) {
    vec_each (change, &derivation->vm->rewriter.changes) {
        bool is_wanted = change->kind == CHANGE_CONNECT ||
                         (change->kind == CHANGE_CONNECT_ONCE &&
                          !graph_joins(derivation->graph, change->a, change->b, change->bits, EITHER_WAY));
        size_t rehung = derivation->rehung.count;
        if (is_wanted) derivation_connect(derivation, change->a, change->b, change->bits);
        // The search for cycles starts from old nodes only.
        if (change->is_new) derivation->rehung.count = rehung;
    }
}

static void apply_edges(Derivation *derivation) {
    Rewriter *rewriter = &derivation->vm->rewriter;
    Graph *graph = derivation->graph;
    disconnect_and_release(rewriter, graph);
    // Before edges are added, so that a child of a deleted node can take its new parent inline.
    vec_each (change, &rewriter->changes)
        if (change->kind == CHANGE_DELETE) graph_isolate(graph, change->a);
    add_edges(derivation);
    vec_each (change, &rewriter->changes) {
        // An edge that one match deletes and another adds is deleted.
        if (change->kind == CHANGE_DISCONNECT) graph_disconnect(graph, change->a, change->b, change->bits);
        if (change->kind == CHANGE_DELETE) derivation_remove(derivation, change->a);
    }
    break_cycles(derivation);
    if (rewriter->removes_interpreted) remove_interpreted(derivation);
    break_cycles(derivation);
    vec_each (change, &rewriter->changes)
        if (change->kind == CHANGE_INTERPRETED) vec_push(&rewriter->interpreted, *change);
}

static bool has_work(const Vm *vm) {
    const Rewriter *rewriter = &vm->rewriter;
    return rewriter->changes.count || rewriter->assignments.count || vm->graph.growing.count ||
           vm->graph.orphans.count || (rewriter->removes_interpreted && rewriter->interpreted.count);
}

static bool changes_anything(const Vm *vm) {
    const Rewriter *rewriter = &vm->rewriter;
    vec_each (change, &rewriter->changes)
        if (change->kind > CHANGE_MATCH && change->kind != CHANGE_RELEASE) return true;
    return rewriter->replacements.count || rewriter->has_drafts || rewriter->assignments.count;
}

bool derive(Vm *vm) {
    Rewriter *rewriter = &vm->rewriter;
    Graph *graph = &vm->graph;
    rewriter->candidates = 0;
    if (!has_work(vm)) return rewriter->removes_interpreted = false;
    bool changed = changes_anything(vm);
    // The changes are what they are; the mode must not reach those that the derivation rewrites.
    int32_t mode = rewriter->mode;
    rewrite_set_mode(vm, MODE_DEFAULT);
    apply_assignments(vm);
    if (mode & MODE_SHUFFLED && !(mode & MODE_EXCLUDE_DELETED)) resolve_conflicts(vm);
    rewrite_apply_drafts(vm);

    Derivation derivation = {vm, graph};
    vec_each (change, &rewriter->changes) embed_in_order(&derivation, change);
    embed_together(&derivation);
    apply_edges(&derivation);

    // A class whose old nodes have all gone is quickest to tidy before it gains the new ones. But a rule
    // that is handed its node may have deleted a new one.
    if (!rewriter->changes.count) graph_tidy(graph);
    graph_commit(graph);
    graph_tidy(graph);
    if (rewriter->changes.count || rewriter->replacements.count || graph->orphans.count ||
        vm->program->has_node_fields)
        graph_drop_unreachable(graph);
    graph_tidy(graph);
    graph->version++;
    rewriter->replacements.count = rewriter->changes.count = rewriter->assignments.count = 0;
    rewriter->removes_interpreted = false;
    rewriter->derivations += changed;
    rewrite_set_mode(vm, mode);
    return changed;
}

void rewrite_reset(Vm *vm) {
    Graph *graph = &vm->graph;
    derive(vm);
    ExtentCursor cursor = {0};
    for (Ref node; (node = graph_next_node(graph, CLASS_NODE, &cursor.span, &cursor.place));) {
        graph_isolate(graph, node);
        graph_bury(graph, node);
    }
    graph_tidy(graph);
    graph->has_floaters = false;
    vm->rewriter.interpreted.count = 0;
    graph->root = rewrite_sprout(vm, CLASS_ROOT, sizeof(Links));
    graph_append(graph, graph->root, rewrite_sprout(vm, CLASS_AXIOM, sizeof(Links)), EDGE_SUCCESSOR);
    derive(vm);
}
