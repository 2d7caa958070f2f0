// What a match leaves for the next derivation.

#include "base/clock.h"
#include "rewrite/producer.h"
#include "vm/vm.h"

void rewriter_init(Vm *vm, bool is_plain) {
    vm->rewriter.is_plain = is_plain;
    rewrite_set_mode(vm, MODE_DEFAULT);
}

void rewriter_free(Vm *vm) {
    Rewriter *rewriter = &vm->rewriter;
    producer_free(vm);
    vec_free(&rewriter->replacements);
    vec_free(&rewriter->changes);
    vec_free(&rewriter->assignments);
    vec_free(&rewriter->draft_pages);
    vec_free(&rewriter->interpreted);
    vec_free(&rewriter->counts);
    map_free(&rewriter->contested);
}

void rewrite_set_mode(Vm *vm, int32_t mode) {
    graph_close_runs(&vm->graph);
    vm->rewriter.mode = mode;
    vm->rewriter.is_usual = mode == MODE_DEFAULT && !vm->rewriter.is_plain && !vm->rewriter.is_nested;
}

// With these bits, what rewrite_enter_rule returns goes back to the rule before.
enum { RULE_RESUMES = 1 << 30, RULE_WAS_NESTED = 1 << 29 };

uint32_t rewrite_enter_rule(Vm *vm, uint32_t rule) {
    Rewriter *rewriter = &vm->rewriter;
    uint32_t before = vm->graph.rule;
    RuleCount now = {rewriter->matches, vm->graph.made, 0}, *count = &rewriter->counts.at[before];
    if (rewriter->is_timed) now.seconds = steady_seconds();
    count->matches += now.matches - rewriter->counted.matches;
    count->nodes += now.nodes - rewriter->counted.nodes;
    if (rewriter->counted.seconds) count->seconds += now.seconds - rewriter->counted.seconds;
    rewriter->counted = now;
    uint32_t way_back = before | RULE_RESUMES | (rewriter->is_nested ? RULE_WAS_NESTED : 0);
    rewriter->is_nested = rule & RULE_RESUMES ? rule & RULE_WAS_NESTED : rule && before;
    rewrite_set_mode(vm, rewriter->mode);
    vm->graph.rule = rule & ~(uint32_t)(RULE_RESUMES | RULE_WAS_NESTED);
    return way_back;
}

void rewrite_record(Vm *vm, Change change) { vec_push(&vm->rewriter.changes, change); }

void rewrite_retract(Vm *vm, size_t from) {
    Rewriter *rewriter = &vm->rewriter;
    for (size_t i = from; i < rewriter->changes.count; i++) {
        Change *change = &rewriter->changes.at[i];
        bool is_redirect = change->kind == CHANGE_REDIRECT_IN || change->kind == CHANGE_REDIRECT_OUT;
        if (is_redirect) links_of(&vm->graph, change->a)->next &= ~(uint32_t)LINK_MARK;
        if (change->kind == CHANGE_DELETE) node_set_state(&vm->graph, change->a, NODE_LIVE);
        if (change->kind != CHANGE_RELEASE) change->kind = CHANGE_NONE;
    }
}

bool rewrite_accept(Vm *vm) {
    Rewriter *rewriter = &vm->rewriter;
    if (rewriter->mode & MODE_SEQUENTIAL) {
        if (!rewriter->candidates++) {
            rewriter->kept_assignments = rewriter->assignments.count;
            return true;
        }
        if (!(rewriter->mode & MODE_SHUFFLED) || random_below(&vm->random, (int32_t)rewriter->candidates))
            return false;
        rewrite_retract(vm, 0);
        rewriter->assignments.count = rewriter->kept_assignments;
    } else if (rewriter->mode & MODE_SHUFFLED) {
        rewrite_record(vm, (Change){.kind = CHANGE_MATCH});
    }
    return true;
}

// The mark says that a match embeds into the node; a second such match makes it contested.
static void stake(Vm *vm, Ref node) {
    uint32_t *flags = &links_of(&vm->graph, node)->next;
    if (*flags & LINK_MARK) map_put(&vm->rewriter.contested, node, 1);
    *flags |= LINK_MARK;
}

void rewrite_redirect(Vm *vm, Change in, Change out) {
    if (in.kind) {
        stake(vm, in.a);
        rewrite_record(vm, in);
    }
    if (out.kind) {
        if (!in.kind || in.a != out.a) stake(vm, out.a);
        rewrite_record(vm, out);
    }
}

void rewrite_delete(Vm *vm, Ref node) {
    if (!node_is_live(&vm->graph, node)) return;
    node_set_state(&vm->graph, node, NODE_CLAIMED);
    rewrite_record(vm, (Change){node, .kind = CHANGE_DELETE});
}

void rewrite_interpret(Vm *vm, Ref in, Ref first, Ref last, bool is_new) {
    rewrite_redirect(vm, (Change){in, first, EDGE_ANY, CHANGE_REDIRECT_IN, is_new}, (Change){0});
    rewrite_record(vm, (Change){last, in, EDGE_SUCCESSOR, CHANGE_CONNECT});
    int32_t branches = 0;
    each_child (child, &vm->graph, last) branches++;
    rewrite_record(vm, (Change){first, last, branches, CHANGE_INTERPRETED});
}

void rewrite_replace_slowly(Vm *vm, Ref old, Ref first, Ref last) {
    if (first) vec_push(&vm->graph.orphans, first);
    if (vm->rewriter.mode & MODE_INTERPRETIVE) {
        if (first) rewrite_interpret(vm, old, first, last, true);
        return;
    }
    if (first)
        rewrite_redirect(vm, (Change){old, first, EDGE_ANY, CHANGE_REDIRECT_IN, true},
                         (Change){old, last, EDGE_ANY, CHANGE_REDIRECT_OUT, true});
    else
        rewrite_record(vm, (Change){old, old, .kind = CHANGE_EXCISE});
    rewrite_delete(vm, old);
}

void rewrite_defer(Vm *vm, Assignment assignment) {
    bool is_integer = assignment.kind < KIND_FLOAT;
    if (is_integer && assignment.deferral == DEFER_DIVIDE &&
        !(assignment.kind == KIND_LONG ? assignment.value.l : assignment.value.i))
        vm_raise(vm, FAULT_ARITHMETIC, "division by zero");
    else
        vec_push(&vm->rewriter.assignments, assignment);
}
