// The life of a simulation: its start, its steps, and the guard around each call.
#include <stdlib.h>
#include <string.h>

#include "api/bundled.h"
#include "api/handles.h"
#include "base/guard.h"
#include "base/parallel.h"
#include "rewrite/producer.h"

XylemOptions xylem_default_options(void) {
    return (XylemOptions){XYLEM_DEFAULT_SEED, .max_nodes = XYLEM_DEFAULT_MAX_NODES,
                          .max_megabytes = XYLEM_DEFAULT_MAX_MEGABYTES};
}

static const char *own_string(XylemSimulation *simulation, const char *text) {
    return text ? arena_string(&simulation->arena, text, strlen(text)) : NULL;
}

static void print_nothing(void *context, const char *text, size_t length) {
    (void)context, (void)text, (void)length;
}

static void set_up(void *context) {
    XylemSimulation *simulation = context;
    XylemOptions *options = &simulation->options;
    XylemModel *model = simulation->model;
    FilePolicy *files = &simulation->files;
    files->model_folder = model->folder;
    files->inputs = &model->inputs;
    files->read_bundled = bundled_read;
    files->working_folder = own_string(simulation, options->working_folder);
    vec_each (file, &model->files) vec_push(&files->sources, *file);
    for (const char *const *folder = options->allowed; folder && *folder; folder++)
        vec_push(&files->allowed, own_string(simulation, *folder));
    for (const char *const *map = options->path_maps; map && *map; map += 2)
        vec_push(&files->maps, (PathMap){own_string(simulation, map[0]), own_string(simulation, map[1])});
    simulation->overrides = arena_allocate(&simulation->arena, model->parameters.count * sizeof(char *));
    if (options->threads <= 0) options->threads = processor_count();
    size_t megabytes = options->max_megabytes < XYLEM_DEFAULT_MAX_MEGABYTES ? options->max_megabytes
                                                                            : XYLEM_DEFAULT_MAX_MEGABYTES;
    Host host = {options->context,
                 options->print ? options->print : print_nothing,
                 options->notice,
                 export_for_model,
                 override_parameter,
                 take_result,
                 simulation,
                 options->seed,
                 options->threads,
                 options->max_nodes,
                 megabytes << 20,
                 options->is_plain,
                 files};
    host.project = model->project;
    vm_init(&simulation->vm, &model->program, &host);
    simulation->vm.rewriter.is_timed = options->times_rules;
    simulation->admitted = model->program.functions.count;
    // Room to say that there is no more.
    vec_reserve(&simulation->error, 2 * FAILURE_SIZE);
    text_string(&simulation->error);
}

XylemSimulation *xylem_new(XylemModel *model, const XylemOptions *options) {
    XylemSimulation *simulation = xylem_is_valid(model) ? calloc(1, sizeof *simulation) : NULL;
    if (!simulation) return NULL;
    simulation->model = model;
    simulation->options = options ? *options : xylem_default_options();
    pthread_rwlock_rdlock(&model->lock);
    bool is_ready = guarded(set_up, simulation, (char[FAILURE_SIZE]){0});
    pthread_rwlock_unlock(&model->lock);
    if (is_ready) return simulation;
    xylem_free(simulation);
    return NULL;
}

void xylem_free(XylemSimulation *simulation) {
    if (!simulation) return;
    vm_free(&simulation->vm);
    vec_free(&simulation->files.sources);
    vec_free(&simulation->files.allowed);
    vec_free(&simulation->files.maps);
    vec_free(&simulation->error);
    vec_free(&simulation->answer);
    arena_free(&simulation->arena);
    free(simulation);
}

XylemStatus misuse(XylemSimulation *simulation, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    simulation->error.count = 0;
    text_add(&simulation->error, "error: ");
    text_vformat(&simulation->error, format, arguments);
    text_add(&simulation->error, "\n");
    va_end(arguments);
    return XYLEM_MISUSED;
}

typedef struct {
    XylemSimulation *simulation;
    XylemStatus (*body)(XylemSimulation *, void *);
    void *context;
    XylemStatus status;
    const char *failure;
} Entry;

static void run_entry(void *context) {
    Entry *entry = context;
    XylemSimulation *simulation = entry->simulation;
    Vm *vm = &simulation->vm;
    if (simulation->admitted != vm->program->functions.count) vm_admit(vm);
    simulation->admitted = vm->program->functions.count;
    entry->status = entry->body(simulation, entry->context);
    FaultKind fault = vm->fault.kind;
    if (!fault) return;
    bool has_exited = fault == FAULT_EXIT && !vm->exit_status;
    if (!has_exited) report_fault(simulation, NULL);
    entry->status = has_exited ? XYLEM_EXITED : fault == FAULT_CANCELLED ? XYLEM_CANCELLED : XYLEM_FAILED;
    // An expression or an export that fails leaves the plant as it was.
    if (simulation->activity || fault == FAULT_CANCELLED)
        simulation->stage = has_exited ? STAGE_EXITED : STAGE_BROKEN;
    simulation->activity = NULL;
    simulation->running = NULL;
    fault_free(&vm->fault);
    // Faults that no model can catch pass its finally clauses by.
    while (producer_current(vm)) producer_end(vm);
    rewrite_enter_rule(vm, 0);
    if (has_exited) derive(vm);
}

static void report_failure(void *context) {
    report_fault(((Entry *)context)->simulation, ((Entry *)context)->failure);
}

XylemStatus simulation_enter(XylemSimulation *simulation, XylemStatus (*body)(XylemSimulation *, void *),
                             void *context) {
    if (simulation->stage == STAGE_BROKEN) return XYLEM_FAILED;
    if (simulation->is_entered) return XYLEM_MISUSED;
    char failure[FAILURE_SIZE];
    Entry entry = {simulation, body, context, .failure = failure};
    simulation->error.count = 0;
    simulation->error_place = (XylemPlace){0};
    simulation->is_entered = true;
    pthread_rwlock_rdlock(&simulation->model->lock);
    if (!guarded(run_entry, &entry, failure)) {
        simulation->stage = STAGE_BROKEN;
        entry.status = XYLEM_FAILED;
        if (!guarded(report_failure, &entry, (char[FAILURE_SIZE]){0})) misuse(simulation, "%s", failure);
    }
    pthread_rwlock_unlock(&simulation->model->lock);
    simulation->is_entered = false;
    return entry.status;
}

const char *xylem_error(const XylemSimulation *simulation) {
    return !simulation ? "error: out of memory\n" : simulation->error.count ? simulation->error.at : "";
}

XylemPlace xylem_error_place(const XylemSimulation *simulation) { return simulation->error_place; }

Ref simulation_instance(const XylemSimulation *simulation, const Type *file) {
    return simulation->vm.statics[file->instance->offset].r;
}

static bool call_hook(XylemSimulation *simulation, const Type *file, const char *name) {
    Value instance = {.r = simulation_instance(simulation, file)};
    return vm_call(&simulation->vm, class_hook(simulation->vm.program, &file->class, name), &instance, NULL);
}

static bool initialize(XylemSimulation *simulation) {
    const Checker *c = &simulation->model->checker;
    while (simulation->initialized < c->initializers.count)
        if (!vm_call(&simulation->vm, &c->initializers.at[simulation->initialized++]->function, NULL, NULL))
            return false;
    return true;
}

static bool start(XylemSimulation *simulation) {
    const XylemModel *model = simulation->model;
    for (uint32_t i = 0; i < model->checker.files.count; i++) {
        vec_push(&simulation->vm.graph.keepers, simulation_instance(simulation, model->checker.files.at[i]));
        if (!call_hook(simulation, model->checker.files.at[i], "startup")) return false;
    }
    return call_hook(simulation, model->main, "reset") && call_hook(simulation, model->main, "$settle");
}

bool simulation_advance(XylemSimulation *simulation, Stage stage) {
    if (simulation->stage == STAGE_NEW) {
        simulation->activity = "the initializers of the fields";
        rewrite_reset(&simulation->vm);
        simulation->stage = STAGE_INITIALIZED;
    }
    // An expression that was compiled since may have brought built-in constants with it.
    if (!initialize(simulation)) return false;
    if (simulation->stage < stage) {
        simulation->activity = "init()";
        if (!start(simulation)) return false;
        simulation->stage = STAGE_STARTED;
    }
    simulation->activity = NULL;
    return true;
}

static XylemStatus start_body(XylemSimulation *simulation, void *context) {
    (void)context;
    simulation_advance(simulation, STAGE_STARTED);
    return XYLEM_OK;
}

XylemStatus xylem_start(XylemSimulation *simulation) {
    return simulation_enter(simulation, start_body, NULL);
}

static XylemStatus step_body(XylemSimulation *simulation, void *context) {
    const Method *method = context;
    Vm *vm = &simulation->vm;
    if (!simulation_advance(simulation, STAGE_STARTED)) return XYLEM_FAILED;
    if (simulation->stage == STAGE_EXITED) return XYLEM_EXITED;
    simulation->steps++;
    simulation->activity = method->name;
    simulation->running = method;
    vm->is_stopped = false;
    derive(vm);
    if (!vm_call(vm, &method->function,
                 &(Value){.r = simulation_instance(simulation, simulation->model->main)}, NULL))
        return XYLEM_FAILED;
    derive(vm);
    if (!call_hook(simulation, simulation->model->main, "$settle")) return XYLEM_FAILED;
    simulation->activity = NULL;
    simulation->running = NULL;
    return XYLEM_OK;
}

XylemStatus simulation_step(XylemSimulation *simulation, Method *method) {
    return simulation_enter(simulation, step_body, method);
}

void xylem_cancel(XylemSimulation *simulation) { simulation->vm.heap.attention |= WANTS_CANCEL; }
const XylemModel *xylem_model_of(const XylemSimulation *simulation) { return simulation->model; }
int64_t xylem_steps_done(const XylemSimulation *simulation) { return simulation->steps; }
size_t xylem_node_count(const XylemSimulation *simulation) { return simulation->vm.graph.count; }

static XylemStatus finish_body(XylemSimulation *simulation, void *context) {
    (void)context;
    text_add(&simulation->error, "error: ");
    bool is_whole = vm_close_files(&simulation->vm, &simulation->error);
    text_add(&simulation->error, "\n");
    if (is_whole) simulation->error.count = 0;
    return is_whole ? XYLEM_OK : XYLEM_FAILED;
}

XylemStatus xylem_finish(XylemSimulation *simulation) {
    return simulation_enter(simulation, finish_body, NULL);
}
