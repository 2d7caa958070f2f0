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

const XylemModel *xylem_model_of(const XylemSimulation *simulation);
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

// L-systems -------------------------------------------------------------------------------------------

// Textbook L-systems: .lsys files and assignment files (.txt). xylem_load reads them like any model.

// Whether xylem_load reads a file of this name as an L-system.
bool xylem_names_lsystem(const char *path);
// The text of an .rgg file that grows the same plant. Null unless the model is a valid L-system.
const char *xylem_translation(const XylemModel *model);
// Writes what xylem_export writes to a .txt, whatever the path ends in; it may be /dev/stdout. For an
// L-system that is the derived word, and for any other model the graph as a bracketed word.
XylemStatus xylem_export_word(XylemSimulation *simulation, const char *path);

// Datasets --------------------------------------------------------------------------------------------

// The tables and charts that a model makes with dataset() and chart().
// They can be read between steps, and also after a run that did not end well.

typedef struct {
    const char *name, *title;
    size_t rows, columns;
    bool has_chart;
} XylemDataset;

// In the order of their first use, so an index stays with its dataset.
bool xylem_dataset(XylemSimulation *simulation, size_t index, XylemDataset *dataset);
// The table as CSV under a header, or null if there is no such dataset.
const char *xylem_dataset_csv(XylemSimulation *simulation, size_t index);
// The chart as an <svg> element, with the model's texts escaped. A dataset without a chart is drawn as
// XY_PLOT.
const char *xylem_dataset_svg(XylemSimulation *simulation, size_t index);

// Arrays ----------------------------------------------------------------------------------------------

// It lasts until the function that takes it returns. That function must not call the simulation.
typedef struct {
    const char *name;
    const char *type; // as NumPy spells it: b1, u1, i4, i8, u4, f4 or f8
    int dimensions;
    size_t shape[3];
    const void *data; // row by row
} XylemArray;

typedef void XylemArrayTaker(void *context, const XylemArray *array);

// A row for each node of a class or its subclasses, or with null for every node: `id` and `parent` as in a
// .jsonl export (-1 for none), the vectors `position`, `head` and `end`, and each field of the class that is
// a number or a boolean. A field with one of those names has `field.` in front.
XylemStatus xylem_nodes(XylemSimulation *simulation, const char *type, XylemArrayTaker *take, void *context);

// The plant's surface: `vertices` with their `normals` and `colors`, and `triangles` with the id of the
// `node` that each belongs to. Planes are left out. `options` may be null.
XylemStatus xylem_mesh(XylemSimulation *simulation, const XylemExport *options, XylemArrayTaker *take,
                       void *context);

typedef struct {
    double low[3], high[3];
} XylemBox;

// The box around all shapes but planes. If there are none, low is above high.
XylemStatus xylem_bounds(XylemSimulation *simulation, XylemBox *box);

// A ray-traced picture, as `pixels` (rows from the top, with red, green, blue and alpha) and as the bytes of
// a `png` file. It shows `frame`, so that several pictures have one scale, or with null the plant.
XylemStatus xylem_picture(XylemSimulation *simulation, const XylemExport *options, const XylemBox *frame,
                          XylemArrayTaker *take, void *context);

// Inspecting ------------------------------------------------------------------------------------------

// What a viewer asks of a simulation. docs/workbench.md describes the layouts.

// Lasts until the next call on the simulation.
typedef struct {
    const char *at;
    size_t size;
} XylemBytes;

// The plant as instances of a few meshes, thinned to at most `most_shapes`. `color_by` may be null.
XylemStatus xylem_scene(XylemSimulation *simulation, size_t most_shapes, const char *color_by,
                        XylemBytes *scene);

// JSON with a node's fields, the turtle as it reaches the node, and the rule that made it. Nodes are
// numbered as in XylemValue.
XylemStatus xylem_describe_node(XylemSimulation *simulation, uint32_t node, XylemBytes *json);
// JSON with all nodes and edges, or `null` if there are more than `most_nodes`.
XylemStatus xylem_describe_graph(XylemSimulation *simulation, size_t most_nodes, XylemBytes *json);

typedef struct {
    uint32_t node;
    float position[3];
} XylemMark;

// Finds the position of each mark's node. It is NaN for a node that is not in the graph.
XylemStatus xylem_locate(XylemSimulation *simulation, XylemMark *marks, size_t count);
// The nodes in the graph that a rule has made, as values without text.
XylemStatus xylem_made_by(XylemSimulation *simulation, size_t rule,
                          void (*take)(void *context, const XylemValue *value), void *context);

// JSON with the series of a dataset's chart. Null if there is no such dataset.
const char *xylem_dataset_json(XylemSimulation *simulation, size_t index);

// The .rgg files of a model, such as those inside a project. Read by index from 0 until it gives false.
bool xylem_source_text(XylemModel *model, size_t index, const char **path, const char **text);

// Whether the model called stop() in the last step.
bool xylem_has_stopped(const XylemSimulation *simulation);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
