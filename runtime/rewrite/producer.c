#include "rewrite/producer.h"

#include <stdlib.h>

#include "rewrite/shortcuts.h"

// A matched node, or with `to` a matched edge. It is struck out when the right side has it too.
typedef struct {
    Ref from, to;
    int32_t bits;
} Matched;

typedef struct Producer {
    VEC(Production) productions;
    VEC(Matched) matches;
    VEC(Tip) brackets;
} Producer;

#define each_match(matched, producer, production)                                                            \
    for (Matched *matched = (producer)->matches.at + (production)->matches;                                  \
         matched < (producer)->matches.at + (producer)->matches.count; matched++)

void producer_begin(Vm *vm, ProductionKind kind, Ref in, Ref out) {
    if (!vm->rewriter.producer) {
        vm->rewriter.producer = allocate(1, sizeof(Producer));
        vec_reserve(&vm->rewriter.producer->matches, 1);
    }
    Producer *producer = vm->rewriter.producer;
    vec_push(&producer->productions,
             (Production){kind, in, out, .in_mask = EDGE_ANY, .out_mask = EDGE_ANY,
                          .is_interpretive = kind <= PRODUCE_GRAPH && vm->rewriter.mode & MODE_INTERPRETIVE,
                          .changes = vm->rewriter.changes.count, .matches = producer->matches.count,
                          .brackets = producer->brackets.count});
}

static Production *current(Vm *vm) { return &vec_last(&vm->rewriter.producer->productions); }

Production *producer_current(Vm *vm) {
    return vm->rewriter.producer && vm->rewriter.producer->productions.count ? current(vm) : NULL;
}

void producer_match_node(Vm *vm, Ref node) {
    if (node) vec_push(&vm->rewriter.producer->matches, (Matched){node});
}

void producer_match_edge(Vm *vm, Ref from, Ref to, int32_t mask, Way way) {
    if (!from || !to) return;
    Producer *producer = vm->rewriter.producer;
    if (way != AGAINST)
        vec_push(&producer->matches, (Matched){from, to, graph_edge(&vm->graph, from, to) & mask});
    if (way != ALONG)
        vec_push(&producer->matches, (Matched){to, from, graph_edge(&vm->graph, to, from) & mask});
}

// The embedding would take such an edge along, so it has to go first and be written anew.
static bool is_embedded(const Production *production, const Matched *edge) {
    return production->kind == PRODUCE_REPLACING &&
           (edge->to == production->in || edge->from == production->out);
}

static void write_edge(Vm *vm, Tip from, Tip to, int32_t bits, Way way) {
    Graph *graph = &vm->graph;
    Production *production = current(vm);
    if (production->kind == PRODUCE_FREE && !node_is_live(graph, from.node) &&
        !node_is_live(graph, to.node)) {
        graph_connect(graph, from.node, to.node, bits);
        graph_break_cycle(graph, to.node);
        return;
    }
    each_match(edge, vm->rewriter.producer, production) {
        bool is_same = edge->from == from.node && edge->to == to.node;
        bool is_reverse = way == EITHER_WAY && edge->from == to.node && edge->to == from.node;
        if ((!is_same && !is_reverse) || is_embedded(production, edge)) continue;
        int32_t kept = edge->bits & bits;
        edge->bits &= ~kept;
        bits &= ~kept;
    }
    ChangeKind kind = way == EITHER_WAY ? CHANGE_CONNECT_ONCE : CHANGE_CONNECT;
    // A new node inherits what `out` bears, so an edge to it from down there closes a cycle.
    bool is_safe =
        to.is_new && way == ALONG && (production->kind != PRODUCE_REPLACING || from.node == production->out);
    if (bits) rewrite_record(vm, (Change){from.node, to.node, bits, kind, is_safe});
}

// Returns whether the node has been given its parent.
static bool join(Vm *vm, Tip before, Tip node, int32_t bits, Way way) {
    if (before.is_new && node.is_new && way == ALONG && (bits == EDGE_SUCCESSOR || bits == EDGE_BRANCH)) {
        graph_append_new(&vm->graph, before.node, node.node, bits);
        return true;
    }
    if (way != AGAINST) write_edge(vm, before, node, bits, way);
    if (way == AGAINST || way == BOTH_WAYS) write_edge(vm, node, before, bits, way);
    return false;
}

// A bracket that no node comes before hangs on the parent of the replaced node.
static void lead(Vm *vm, const Production *production, Tip head) {
    if (production->kind != PRODUCE_REPLACING || !production->in) return;
    Ref branch = head.node;
    if (!head.is_new) {
        // An old node may still have its parent, so a stand-in keeps the place until the embedding.
        branch = rewrite_sprout(vm, CLASS_AXIOM, sizeof(Links));
        vec_push(&vm->graph.orphans, branch);
        rewrite_redirect(vm, (Change){branch, head.node, EDGE_ANY, CHANGE_REDIRECT_IN}, (Change){0});
    }
    rewrite_record(vm, (Change){production->in, branch, .kind = CHANGE_BRACKET});
    if (production->is_interpretive) rewrite_record(vm, (Change){head.node, .kind = CHANGE_INTERPRETED});
}

// An interpretive rule may name old nodes too. The piece in front of `in` ends where that is named, and
// what hangs on an old node is a piece of its own. Returns whether the node needs no edge.
static bool interpret_node(Vm *vm, Production *production, Tip tip) {
    Tip before = production->tip;
    if (tip.is_new && before.node && !before.is_new)
        rewrite_record(vm, (Change){tip.node, .kind = CHANGE_INTERPRETED});
    if (tip.node != production->in || production->kind != PRODUCE_REPLACING) return false;
    production->tip = tip;
    return production->is_separated = true;
}

void producer_add(Vm *vm, Ref node, int32_t bits, Way way) {
    Graph *graph = &vm->graph;
    Production *production = current(vm);
    if (production->kind == PRODUCE_WORD) {
        if (node) vec_push(&vm->pinned, node);
        return;
    }
    Tip before = production->tip;
    if (!node || node == before.node || (bits && !before.node)) {
        vm_raise(vm, node ? FAULT_ILLEGAL_ARGUMENT : FAULT_NULL_POINTER,
                 !node         ? "this node of the right side is null"
                 : before.node ? "an edge cannot lead from a node to itself"
                               : "this edge has no node before it");
        return;
    }
    Tip tip = {node, !node_is_live(graph, node) && !links_of(graph, node)->up};
    if (production->is_interpretive && interpret_node(vm, production, tip)) return;
    if (production->kind == PRODUCE_FREE)
        tip.is_new &= !node_child(graph, node);
    else if (!node_is_live(graph, node))
        graph_adopt(graph, node);
    else
        each_match(matched, vm->rewriter.producer, production) if (!matched->to && matched->from == node)
            matched->from = 0;

    bool has_parent = before.node && join(vm, before, tip,
                                          bits               ? bits
                                          : before.is_opened ? EDGE_BRANCH
                                                             : EDGE_SUCCESSOR,
                                          way);
    if (before.is_leading) lead(vm, production, tip);
    // The embedding may give the parent of a reused `in` to another node.
    if (!has_parent && production->kind != PRODUCE_FREE &&
        (!node_parent(graph, node) || node == production->in))
        vec_push(&graph->orphans, node);
    production->tip = tip;
    if (production->is_separated || vm->rewriter.producer->brackets.count > production->brackets) return;
    if (!production->first.node) production->first = tip;
    production->last = tip;
}

void producer_open(Vm *vm) {
    Production *production = current(vm);
    if (production->kind == PRODUCE_WORD) {
        vec_push(&vm->pinned, WORD_OPEN);
        return;
    }
    vec_push(&vm->rewriter.producer->brackets, production->tip);
    production->tip.is_opened = true;
    production->tip.is_leading = !production->tip.node && !production->is_separated;
}

void producer_close(Vm *vm) {
    Production *production = current(vm);
    if (production->kind == PRODUCE_WORD)
        vec_push(&vm->pinned, WORD_CLOSE);
    else
        production->tip = vec_pop(&vm->rewriter.producer->brackets);
}

void producer_separate(Vm *vm) {
    current(vm)->tip = (Tip){0};
    current(vm)->is_separated = true;
}

static bool is_deleted(const Producer *producer, const Production *production, Ref node) {
    each_match(matched, producer, production) if (!matched->to && matched->from == node) return true;
    return false;
}

static void record_embedding(Vm *vm, const Production *production) {
    const Producer *producer = vm->rewriter.producer;
    Tip first = production->first, last = production->last;
    Change in = {production->in, first.node, production->in_mask, CHANGE_REDIRECT_IN, first.is_new};
    Change out = {production->out, last.node, production->out_mask, CHANGE_REDIRECT_OUT, last.is_new};
    if (in.a == in.b) in.kind = CHANGE_NONE;
    if (out.a == out.b) out.kind = CHANGE_NONE;
    if (production->is_cut) out.b = out.is_new = 0;
    if (!first.node && !production->is_cut) {
        bool is_excised = in.a == out.a && is_deleted(producer, production, in.a);
        rewrite_record(vm, (Change){in.a, out.a, .kind = is_excised ? CHANGE_EXCISE : CHANGE_SPLICE});
        out.kind = CHANGE_NONE;
    }
    // A deleted node loses its edges anyway.
    if (!in.b && is_deleted(producer, production, in.a)) in.kind = CHANGE_NONE;
    if (!out.b && is_deleted(producer, production, out.a)) out.kind = CHANGE_NONE;
    rewrite_redirect(vm, in, out);
}

void producer_finish(Vm *vm) {
    Production *production = current(vm);
    production->is_finished = true;
    if (production->kind > PRODUCE_GRAPH) return;
    bool embeds = production->kind == PRODUCE_REPLACING && production->in && production->out;
    if (production->is_interpretive) {
        if (embeds && production->first.node)
            rewrite_interpret(vm, production->in, production->first.node, production->last.node,
                              production->first.is_new);
        return;
    }
    each_match(matched, vm->rewriter.producer, production) {
        ChangeKind kind = is_embedded(production, matched) ? CHANGE_UNMATCH : CHANGE_DISCONNECT;
        if (matched->bits) rewrite_record(vm, (Change){matched->from, matched->to, matched->bits, kind});
    }
    if (embeds) record_embedding(vm, production);
    each_match(matched, vm->rewriter.producer, production) if (matched->from && !matched->to)
        rewrite_delete(vm, matched->from);
}

void producer_end(Vm *vm) {
    Producer *producer = vm->rewriter.producer;
    Production production = vec_pop(&producer->productions);
    if (!production.is_finished) rewrite_retract(vm, production.changes);
    producer->matches.count = production.matches;
    producer->brackets.count = production.brackets;
}

void producer_mark(Vm *vm) {
    Producer *producer = vm->rewriter.producer;
    if (!producer) return;
    vec_each (production, &producer->productions)
        vm_mark(vm, production->tip.node), vm_mark(vm, production->first.node);
    vec_each (tip, &producer->brackets) vm_mark(vm, tip->node);
}

void producer_free(Vm *vm) {
    Producer *producer = vm->rewriter.producer;
    if (!producer) return;
    vec_free(&producer->productions);
    vec_free(&producer->matches);
    vec_free(&producer->brackets);
    free(producer);
    vm->rewriter.producer = NULL;
}

bool instantiate(Vm *vm, Ref node) {
    const Function *rule = class_hook(vm->program, class_of(vm, node), "$instantiate");
    return !rule || rule->length == 1 || vm_call(vm, rule, &(Value){.r = node}, NULL);
}
