// Expressions from outside. Each is compiled into the model once, as a method of its main file.
#include <string.h>

#include "api/handles.h"
#include "base/guard.h"
#include "compile/compile.h"
#include "formats/node_text.h"

typedef struct {
    XylemSimulation *simulation;
    const char *text;
    const Method *method;
} Request;

static const Method *find_compiled(const XylemModel *model, const char *text) {
    vec_each (expression, &model->expressions)
        if (!strcmp(expression->text, text)) return expression->method;
    return NULL;
}

// The code of a faulty expression is never run, but the program must stay whole.
static void blank_out(Checker *c, uint32_t from) {
    for (uint32_t i = from; i < c->reached.count; i++)
        if (!c->reached.at[i]->owner->class.is_builtin) c->reached.at[i]->body = nothing(c);
}

static void compile(void *context) {
    Request *request = context;
    XylemModel *model = request->simulation->model;
    Checker *c = &model->checker;
    if ((request->method = find_compiled(model, request->text))) return;
    model->sources.diagnostics.count = 0;
    model->sources.errors = 0;
    uint32_t known = c->reached.count;
    Source *source = sources_add(&model->sources, "expression", request->text, strlen(request->text), NULL);
    Ast *ast = source ? parse_expression(&model->sources, source) : NULL;
    Method *method = ast ? checker_add_expression(c, model->main, ast) : NULL;
    checker_finish(c);
    if (model->sources.errors) blank_out(c, known);
    link_program(c);
    if (model->sources.errors) {
        describe_diagnostics(&model->sources, &request->simulation->error);
        return;
    }
    vec_push(&model->expressions,
             (Expression){arena_string(arena_of(c), request->text, strlen(request->text)), method});
    request->method = method;
}

static void explain(void *context) {
    misuse(((Request *)context)->simulation, "%s", ((Request *)context)->text);
}

static XylemStatus prepare(Request *request) {
    XylemSimulation *simulation = request->simulation;
    XylemModel *model = simulation->model;
    if (simulation->stage == STAGE_BROKEN) return XYLEM_FAILED;
    if (simulation->is_entered) return XYLEM_MISUSED;
    pthread_rwlock_rdlock(&model->lock);
    request->method = find_compiled(model, request->text);
    pthread_rwlock_unlock(&model->lock);
    if (request->method) return XYLEM_OK;
    char failure[FAILURE_SIZE];
    simulation->error.count = 0;
    pthread_rwlock_wrlock(&model->lock);
    if (!guarded(compile, request, failure)) {
        model->checker.body = NULL;
        guarded(explain, &(Request){simulation, failure}, (char[FAILURE_SIZE]){0});
    }
    pthread_rwlock_unlock(&model->lock);
    return request->method ? XYLEM_OK : XYLEM_MISUSED;
}

XylemStatus xylem_check_expression(XylemSimulation *simulation, const char *expression) {
    return prepare(&(Request){simulation, expression});
}

void take_result(Vm *vm, const char *text, double number, Ref node) {
    XylemSimulation *simulation = vm->host.owner;
    if (node) {
        simulation->answer.count = 0;
        text_node(&simulation->answer, vm, node);
        text = simulation->answer.at;
    }
    if (simulation->take) simulation->take(simulation->taker, &(XylemValue){text, number, node});
}

static XylemStatus evaluate_body(XylemSimulation *simulation, void *context) {
    const Request *request = context;
    if (simulation_advance(simulation, STAGE_STARTED))
        vm_call(&simulation->vm, &request->method->function,
                &(Value){.r = simulation_instance(simulation, simulation->model->main)}, NULL);
    return XYLEM_OK;
}

XylemStatus xylem_evaluate(XylemSimulation *simulation, const char *expression,
                           void (*take)(void *context, const XylemValue *value), void *context) {
    Request request = {simulation, expression};
    XylemStatus status = prepare(&request);
    if (status) return status;
    simulation->take = take;
    simulation->taker = context;
    return simulation_enter(simulation, evaluate_body, &request);
}
