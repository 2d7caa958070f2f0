// The natives behind rules, derivations and faults (prelude/control.xl).
#include "library/arguments.h"
#include "rewrite/producer.h"

static void enter_rule(Vm *vm, Value *frame) {
    frame->i = (int32_t)rewrite_enter_rule(vm, (uint32_t)frame->i);
}
static void begin(Vm *vm, Value *frame) {
    producer_begin(vm, (ProductionKind)frame[0].i, frame[1].r, frame[2].r);
}
static void match_node(Vm *vm, Value *frame) { producer_match_node(vm, frame->r); }
static void match_edge(Vm *vm, Value *frame) {
    producer_match_edge(vm, frame[0].r, frame[1].r, frame[2].i, (Way)frame[3].i);
}
static void add(Vm *vm, Value *frame) { producer_add(vm, frame[0].r, frame[1].i, (Way)frame[2].i); }

#define WITHOUT_ARGUMENTS(name, ...)                                                                         \
    static void name(Vm *vm, Value *frame) {                                                                 \
        (void)frame;                                                                                         \
        __VA_ARGS__;                                                                                         \
    }

WITHOUT_ARGUMENTS(open_bracket, producer_open(vm))
WITHOUT_ARGUMENTS(close_bracket, producer_close(vm))
WITHOUT_ARGUMENTS(separate, producer_separate(vm))
WITHOUT_ARGUMENTS(finish, producer_finish(vm))
WITHOUT_ARGUMENTS(end, producer_end(vm))
WITHOUT_ARGUMENTS(stop, vm->is_stopped = true)
WITHOUT_ARGUMENTS(remove_interpretive_nodes, vm->rewriter.removes_interpreted = true)

// After a fault, a stand-in takes the writes.
static Production *production(Vm *vm, Production *stand_in) {
    if (producer_current(vm)) return producer_current(vm);
    vm_raise(vm, FAULT_ILLEGAL_STATE, "this can only be called in the right side of a rule");
    return stand_in;
}

#define PRODUCTION production(vm, &(Production){0})

WITHOUT_ARGUMENTS(cut, PRODUCTION->is_cut = true)
WITHOUT_ARGUMENTS(interpretive, PRODUCTION->is_interpretive = true)
static void set_in_edges(Vm *vm, Value *frame) { PRODUCTION->in_mask = frame->i; }
static void set_out_edges(Vm *vm, Value *frame) { PRODUCTION->out_mask = frame->i; }

static void rule_probability(Vm *vm, Value *frame) {
    Production stand_in = {0}, *current = production(vm, &stand_in);
    if (!current->has_drawn) current->chance = random_float(&vm->random);
    current->has_drawn = true;
    bool was_open = current->chance >= 0;
    current->chance -= frame->f;
    frame->i = was_open && current->chance < 0;
}

static void transfer(Vm *vm, Value *frame) {
    if (!is_given(vm, frame[0].r) || !is_given(vm, frame[1].r)) return;
    rewrite_record(vm, (Change){frame[0].r, frame[1].r, frame[2].i, (uint8_t)(CHANGE_MOVE_IN + frame[3].i)});
}

static void consume(Vm *vm, Value *frame) {
    if (!is_given(vm, frame->r) || node_state(&vm->graph, frame->r) != NODE_LIVE) return;
    node_set_state(&vm->graph, frame->r, NODE_CLAIMED);
    rewrite_record(vm, (Change){frame->r, .kind = CHANGE_RELEASE});
}

static bool may_derive(Vm *vm) {
    const Production *current = producer_current(vm);
    if (current)
        vm_raise(vm, FAULT_ILLEGAL_STATE,
                 "a right side is still being made, so its changes cannot be applied yet");
    return !current;
}

WITHOUT_ARGUMENTS(derive_now, if (may_derive(vm)) derive(vm))
WITHOUT_ARGUMENTS(clear, if (may_derive(vm)) rewrite_reset(vm))
static void set_mode(Vm *vm, Value *frame) { rewrite_set_mode(vm, frame->i); }
static void get_mode(Vm *vm, Value *frame) { frame->i = vm->rewriter.mode; }
static void derivations(Vm *vm, Value *frame) { frame->l = (int64_t)vm->rewriter.derivations; }
static void root(Vm *vm, Value *frame) { frame->r = vm->graph.root; }
static void override(Vm *vm, Value *frame) { vm->host.override(vm, (uint32_t)frame[0].i, frame[1].r); }

static void result(Vm *vm, Value *frame) {
    Text text = text_from(vm, frame[0].r);
    vm->host.result(vm, text.at, frame[1].d, frame[2].r);
    vec_free(&text);
}

static void throw_object(Vm *vm, Value *frame) {
    Text message = text_from(vm, frame[1].r);
    raise_text(vm, FAULT_THROWN, &message);
    vm->fault.thrown = frame[0].r;
}

static void drop_fault(Vm *vm, Value *frame) {
    while (vm->suspended.count > (size_t)frame->i) fault_free(&vec_pop(&vm->suspended));
}

static void fault_kind(Vm *vm, Value *frame) { frame->i = (int32_t)vm->suspended.at[frame->i].kind; }
static void fault_object(Vm *vm, Value *frame) { frame->r = vm->suspended.at[frame->i].thrown; }

static void fault_message(Vm *vm, Value *frame) {
    const Text *message = &vm->suspended.at[frame->i].message;
    frame->r = vm_string(vm, message->at, message->count);
}

static void outweighs(Vm *vm, Value *frame) {
    frame->i = random_double(&vm->random) * frame[1].d <= frame[0].d;
}

const Native rule_natives[] = {
    {"Producer.$enterRule", enter_rule},
    {"Producer.$begin", begin},
    {"Producer.$matchNode", match_node},
    {"Producer.$matchEdge", match_edge},
    {"Producer.$add", add},
    {"Producer.$open", open_bracket},
    {"Producer.$close", close_bracket},
    {"Producer.$separate", separate},
    {"Producer.$finish", finish},
    {"Producer.$end", end},
    {"Producer.$transfer", transfer},
    {"Producer.cut", cut},
    {"Producer.setInConnectionEdges", set_in_edges},
    {"Producer.setOutConnectionEdges", set_out_edges},
    {"Producer.consume", consume},
    {"Producer.interpretive", interpretive},
    {"Producer.ruleProbability", rule_probability},
    {"Library.derive", derive_now},
    {"Library.setDerivationMode", set_mode},
    {"Library.getDerivationMode", get_mode},
    {"Library.removeInterpretiveNodes", remove_interpretive_nodes},
    {"Library.$derivations", derivations},
    {"Library.$root", root},
    {"RGG.stop", stop},
    {"RGG.$clear", clear},
    {"RGG.$override", override},
    {"RGG.$result", result},
    {"$Faults.$throw", throw_object},
    {"$Faults.drop", drop_fault},
    {"$Faults.kind", fault_kind},
    {"$Faults.thrown", fault_object},
    {"$Faults.message", fault_message},
    {"$Aggregates.outweighs", outweighs},
    {0},
};
