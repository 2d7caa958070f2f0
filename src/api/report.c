// What a run says about itself: faults, limits, and the counts of its rules.
#include <string.h>

#include "api/handles.h"

enum { MAX_CALLERS = 8 };

static void add_place(XylemSimulation *simulation, const char *words, Pos pos) {
    XylemPlace place = place_of(simulation->model, pos);
    text_format(&simulation->error, "  %s %s:%d", words, place.path, place.line);
}

static void add_callers(XylemSimulation *simulation, const Call *call, const Call *end) {
    Text *error = &simulation->error;
    for (int shown = 0; call < end && shown < MAX_CALLERS; call++) {
        const Call *callee = call - 1;
        int repeats = 1;
        while (call + 1 < end && call[1].pos == call->pos) call++, repeats++;
        if (call->function->is_builtin) continue;
        text_format(error, "  in %s,", callee->function->name);
        add_place(simulation, "called at", call->pos);
        text_add(error, repeats > 1 ? " again and again\n" : "\n");
        shown++;
    }
}

// The rule that has added the most nodes beyond those that it replaced.
static uint32_t greediest_rule(Vm *vm) {
    rewrite_enter_rule(vm, vm->graph.rule);
    uint32_t best = 0;
    int64_t most = 0;
    for (uint32_t rule = 1; rule < vm->rewriter.counts.count; rule++) {
        const RuleCount *count = &vm->rewriter.counts.at[rule];
        int64_t growth = (int64_t)(count->nodes - count->matches);
        if (growth > most) best = rule, most = growth;
    }
    return best;
}

void report_fault(XylemSimulation *simulation, const char *failure) {
    Vm *vm = &simulation->vm;
    Text *error = &simulation->error;
    const Fault *fault = &vm->fault;
    const Call *call = fault->trace.at, *end = call ? call + fault->trace.count : NULL;
    while (call < end && call->function->is_builtin) call++;
    // Memory that the graph does not account for is not the rules' doing.
    bool blames_growth =
        failure && simulation->activity &&
        (vm->graph.made > vm->graph.limit || vm->graph.made * 64 > (size_t)vm->heap.page_count << PAGE_BITS);
    uint32_t rule = blames_growth ? greediest_rule(vm) : failure ? vm->graph.rule : fault->rule;
    Pos rule_pos = vm->program->rules.at[rule].pos, pos = !failure && call < end ? call->pos : rule_pos;
    if (!pos && simulation->activity)
        pos = simulation->running ? simulation->running->declaration->pos
                                  : simulation->model->main->declaration->pos;
    error->count = 0;
    describe_at(&simulation->model->sources, pos, "error",
                failure                ? failure
                : fault->message.count ? fault->message.at
                                       : "the model has failed",
                error);
    simulation->error_place = place_of(simulation->model, pos);
    if (blames_growth && rule)
        text_format(error, "  this rule has grown most: it has made %llu nodes\n",
                    (unsigned long long)vm->rewriter.counts.at[rule].nodes);
    if (!failure && call < end) add_callers(simulation, call + 1, end);
    if (rule && rule_pos != pos) {
        add_place(simulation, "in the rule at", rule_pos);
        text_add(error, "\n");
    }
    if (simulation->running)
        text_format(error, "  in step %lld, of %s\n", (long long)simulation->steps,
                    simulation->running->name);
    else if (simulation->activity)
        text_format(error, "  in %s\n", simulation->activity);
}

typedef struct {
    size_t index;
    XylemRule *rule;
} Question;

static XylemStatus describe_rule(XylemSimulation *simulation, void *context) {
    const Question *question = context;
    Vm *vm = &simulation->vm;
    if (question->index >= vm->program->rules.count) return XYLEM_MISUSED;
    rewrite_enter_rule(vm, vm->graph.rule);
    RuleInfo info = vm->program->rules.at[question->index];
    RuleCount count = vm->rewriter.counts.at[question->index];
    const Source *source = sources_place(&simulation->model->sources, info.pos).source;
    const char *text = source ? source->text + (info.pos - source->start) : "";
    size_t line = strcspn(text, "\n"), length = info.end - info.pos + 1;
    simulation->answer.count = 0;
    text_append(&simulation->answer, text, length < line ? length : line);
    *question->rule = (XylemRule){place_of(simulation->model, info.pos),
                                  place_of(simulation->model, info.end),
                                  simulation->answer.at,
                                  count.matches,
                                  count.nodes,
                                  count.seconds};
    return XYLEM_OK;
}

bool xylem_rule(XylemSimulation *simulation, size_t index, XylemRule *rule) {
    return !simulation_enter(simulation, describe_rule, &(Question){index, rule});
}
