// What stands behind the handles of xylem.h.
#pragma once

#include <pthread.h>

#include "check/checker.h"
#include "library/file_policy.h"
#include "native/native.h"
#include "render/render.h"
#include "xylem.h"

typedef struct {
    const char *text;
    const Method *method;
} Expression;

struct XylemModel {
    Sources sources;
    Program program;
    Checker checker;
    NativeTier tier;
    bool is_valid;
    Text messages;
    const char *path, *folder;
    VEC(const char *) files;
    Inputs inputs;
    Type *main; // the class of the main file
    VEC(Method *) runnable;
    VEC(XylemDiagnostic) diagnostics;
    VEC(XylemParameter) parameters; // as in Checker.parameters
    int own_steps;
    const struct Project *project; // what a project has besides its sources
    const struct LSystem *lsystem; // if the model is one
    VEC(Attachment) resources;     // released with the model
    VEC(Expression) expressions;
    // Simulations read the program while they run; compiling an expression adds to it.
    pthread_rwlock_t lock;
};

typedef enum { STAGE_NEW, STAGE_INITIALIZED, STAGE_STARTED, STAGE_EXITED, STAGE_BROKEN } Stage;

struct XylemSimulation {
    Vm vm;
    XylemModel *model;
    XylemOptions options;
    Arena arena;
    FilePolicy files;
    Stage stage;
    const char **overrides; // by parameter
    uint32_t initialized;   // of Checker.initializers
    size_t admitted;        // functions that the VM knows
    int64_t steps;
    const char *activity;  // what a fault would break off, or null if it would leave the plant as it is
    const Method *running; // the method of the step that is under way
    bool is_entered;
    Text error, answer;
    XylemPlace error_place;
    void (*take)(void *context, const XylemValue *value);
    void *taker;
};

// load.c

// Adds one file of XL to the model. An .rgg file is the body of a class that is named after it.
void model_add_source(XylemModel *model, const char *path, const char *bytes, size_t length,
                      const char *charset);
// Adds the sources of the model at model->path. `text`, if given, stands for that file's content.
void model_read(XylemModel *model, const Text *text);

// Each of these adds the sources of one kind of model. `text` is the content of model->path, which for
// a project may be null.
void read_lsystem(XylemModel *model, const Text *text);        // lsystem.c: .lsys and .txt
void read_measured_plant(XylemModel *model, const Text *text); // measured.c: .dtd and .mtg
void read_project(XylemModel *model, const Text *text);        // project.c: .gsz, .gs and folders

// Formats that need more than the graph, in the same files. False also after a fault.
typedef bool SimulationWriter(XylemSimulation *simulation, const char *path, Text *error);
SimulationWriter export_word, export_dtd, export_mtg;

// export.c

RenderOptions render_options(const Vm *vm, const XylemExport *options);

// model.c

XylemPlace place_of(const XylemModel *model, Pos pos);

// simulation.c

// Runs `body` with the model locked and under a guard, and turns a fault or a failure into a status.
// The body returns what it finds wrong itself, after writing the cause to `error`.
XylemStatus simulation_enter(XylemSimulation *simulation, XylemStatus (*body)(XylemSimulation *, void *),
                             void *context);
// Reaches a stage, from within such a body. False after a fault.
bool simulation_advance(XylemSimulation *simulation, Stage stage);
XylemStatus simulation_step(XylemSimulation *simulation, Method *method);
Ref simulation_instance(const XylemSimulation *simulation, const Type *file);
XylemStatus misuse(XylemSimulation *simulation, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// report.c

// Describes the fault, or with `failure` the limit, that ended a run.
void report_fault(XylemSimulation *simulation, const char *failure);

// Host's callbacks, in parameters.c, evaluate.c and export.c.

void override_parameter(Vm *vm, uint32_t parameter, Ref instance);
void take_result(Vm *vm, const char *text, double number, Ref node);
bool export_for_model(Vm *vm, const char *path, int width, int height, Text *error);
