// Xylem runs plant models written in XL. This header is its whole C API.
//
//     XylemModel *model = xylem_load("Spruce.rgg");
//     if (!xylem_is_valid(model)) fputs(xylem_messages(model), stderr);
//     XylemSimulation *simulation = xylem_new(model, NULL);
//     xylem_set(simulation, "angle", "50");
//     if (xylem_run(simulation, "10") || xylem_export(simulation, "spruce.glb", NULL))
//         fputs(xylem_error(simulation), stderr);
//     xylem_free(simulation);
//     xylem_unload(model);
//
// The library neither prints nor exits. A model can be shared by any number of simulations and threads;
// a simulation belongs to one thread at a time. Text is UTF-8. A returned string lasts as long as its
// model, or until the next call on its simulation.
#ifndef XYLEM_H
#define XYLEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// All else in the library is hidden.
#pragma GCC visibility push(default)

typedef struct XylemModel XylemModel;
typedef struct XylemSimulation XylemSimulation;

typedef enum {
    XYLEM_OK,
    XYLEM_FAILED,    // an error in the model, its data or a file; xylem_error says which
    XYLEM_MISUSED,   // an unknown name, a malformed value, or a call at the wrong time; nothing has changed
    XYLEM_CANCELLED, // by xylem_cancel
    XYLEM_EXITED,    // the model called System.exit(0); its graph can still be read
} XylemStatus;

const char *xylem_version(void);

// Models ----------------------------------------------------------------------------------------------

// Reads and compiles a model. The result is null only if memory is exhausted; ask xylem_is_valid.
XylemModel *xylem_load(const char *path);
// The same for text that stands for the file at `path`, which need not exist.
XylemModel *xylem_load_text(const char *path, const char *text, size_t length);
// Its simulations must have been freed.
void xylem_unload(XylemModel *model);

bool xylem_is_valid(const XylemModel *model);
// The errors and warnings of loading, ready to print; empty if there are none.
const char *xylem_messages(const XylemModel *model);

// Lines and columns count from 1.
typedef struct {
    const char *path; // null for nowhere
    int line, column;
} XylemPlace;

typedef struct {
    XylemPlace place;
    const char *message;
    bool is_warning;
} XylemDiagnostic;

// These lists are read by index from 0 until the call gives false or null.
bool xylem_diagnostic(const XylemModel *model, size_t index, XylemDiagnostic *diagnostic);
// The methods that can be a step, the default one first.
const char *xylem_method(const XylemModel *model, size_t index);
// The files that the model was read from.
const char *xylem_source(const XylemModel *model, size_t index);
// Whether the file is a source, has been read by one of the model's simulations, or has been added.
// xylem_export never replaces such a file. Adding fails only if memory is exhausted.
bool xylem_is_input(XylemModel *model, const char *path);
bool xylem_add_input(XylemModel *model, const char *path);

// A constant or top-level field that is a number, a boolean, a string or an array of those.
typedef struct {
    const char *name; // with `File.` in front if two files have it
    const char *type;
    const char *comment; // may be empty
    bool is_constant;
    XylemPlace place;
} XylemParameter;

bool xylem_parameter(const XylemModel *model, size_t index, XylemParameter *parameter);

// The steps that the model itself asks for, as an L-system does, or else -1.
int xylem_own_steps(const XylemModel *model);

// Simulations -----------------------------------------------------------------------------------------

enum { XYLEM_DEFAULT_SEED = 1, XYLEM_DEFAULT_MAX_NODES = 50000000, XYLEM_DEFAULT_MAX_MEGABYTES = 4096 };

// Start from xylem_default_options. The strings are copied.
typedef struct {
    int64_t seed;
    int threads; // 0 is one for each processor; no result depends on it
    size_t max_nodes, max_megabytes;
    bool times_rules; // for XylemRule.seconds
    bool is_plain;    // no shortcuts and no caches: slower, with the same results

    // A model reads below its own folder and the working folder, and writes below the latter.
    const char *working_folder;   // null for the process's
    const char *const *allowed;   // further folders, ending with null
    const char *const *path_maps; // pairs of a path that the model names and the one to use, ending with null

    // Each may be null.
    void *context;
    void (*print)(void *context, const char *text, size_t length); // what the model prints
    void (*notice)(void *context, const char *line);               // messages for the user
    // After init(), as step 0, and after each step of xylem_run. Any status but XYLEM_OK ends the run.
    XylemStatus (*after_step)(void *context, XylemSimulation *simulation, int64_t step, int64_t planned);
} XylemOptions;

XylemOptions xylem_default_options(void);

// `options` may be null. The result is null if the model is not valid or memory is exhausted.
XylemSimulation *xylem_new(XylemModel *model, const XylemOptions *options);
void xylem_free(XylemSimulation *simulation);

// The cause of the last status that was not XYLEM_OK, ready to print, and its place in the model.
const char *xylem_error(const XylemSimulation *simulation);
XylemPlace xylem_error_place(const XylemSimulation *simulation);

// Gives a parameter a value as it would be written in XL; an array also as `1,2,3`. Before the start,
// the constants that derive from it follow. Later it changes only that one.
XylemStatus xylem_set(XylemSimulation *simulation, const char *name, const char *value);
// A parameter's current value in the same form, or null. Before the start, this initializes the fields.
const char *xylem_get(XylemSimulation *simulation, const char *name);

// Initializes the fields and runs init(). The calls below do so if it has not been done.
XylemStatus xylem_start(XylemSimulation *simulation);
// One step of a method, or with null of the default one.
XylemStatus xylem_step(XylemSimulation *simulation, const char *method);
// A plan is a count of steps ("10") or a list ("grow:10,prune,grow:2"). When the model calls stop(), the
// run goes on with the next entry.
XylemStatus xylem_run(XylemSimulation *simulation, const char *plan);
// Checks a plan without running it. `steps` may be null.
XylemStatus xylem_check_plan(XylemSimulation *simulation, const char *plan, int64_t *steps);

// Makes the running call, or else the next one, end soon with XYLEM_CANCELLED. It is safe to call from
// another thread or a signal handler. After any run that did not end well, only freeing is left to do.
void xylem_cancel(XylemSimulation *simulation);

int64_t xylem_steps_done(const XylemSimulation *simulation);
size_t xylem_node_count(const XylemSimulation *simulation);

// What a rule has done so far. Rule 0 stands for all code outside rules.
typedef struct {
    XylemPlace place, end;
    const char *text; // its first line
    uint64_t matches, nodes;
    double seconds;
} XylemRule;

bool xylem_rule(XylemSimulation *simulation, size_t index, XylemRule *rule);

// Expressions -----------------------------------------------------------------------------------------

typedef struct {
    const char *text; // as the model would print it; a node as in a word, such as `F(1, 0.5)`
    double number;    // NaN unless it is a number or a boolean
    uint32_t node;    // names a node until the next step; else 0
} XylemValue;

// Compiles an expression, once for the whole model, without evaluating it.
XylemStatus xylem_check_expression(XylemSimulation *simulation, const char *expression);
// Evaluates an XL expression in the main file. A query or other generator can have any number of values.
XylemStatus xylem_evaluate(XylemSimulation *simulation, const char *expression,
                           void (*take)(void *context, const XylemValue *value), void *context);

// Files -----------------------------------------------------------------------------------------------

// All zeros are the defaults.
typedef struct {
    int sides;                  // around a round shape
    bool instancing;            // .glb: repeated shapes are stored once
    int width, height, samples; // .png
    bool has_camera;            // .png and .svg; in degrees
    double azimuth, elevation, zoom;
    const char *color_by; // a field of the nodes by which to paint their shapes
} XylemExport;

// The extensions that xylem_export knows, such as "glb", with a few words on each.
bool xylem_format(size_t index, const char **extension, const char **description);
// Tells before a long run whether the export can be written. `options` may be null.
XylemStatus xylem_check_export(XylemSimulation *simulation, const char *path, const XylemExport *options);
// Writes the graph or the plant, as the extension says. The file appears whole or not at all.
XylemStatus xylem_export(XylemSimulation *simulation, const char *path, const XylemExport *options);
// Closes the files that the model has left open, and reports if anything was lost.
XylemStatus xylem_finish(XylemSimulation *simulation);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
