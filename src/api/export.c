// The one table of the formats that a simulation can be saved in.
#include <string.h>

#include "api/handles.h"
#include "base/outfile.h"
#include "base/path.h"
#include "formats/color_by.h"
#include "formats/graph_formats.h"
#include "formats/scene_formats.h"
#include "render/render.h"
#include "scene/mesh.h"
#include "turtle/scene_builder.h"

// A format is written from the graph, the scene or the simulation. With none of them it is the picture.
typedef struct {
    const char *extension, *description;
    bool (*from_graph)(Vm *vm, const char *path, Text *error);
    SceneWriter *from_scene;
    SimulationWriter *from_simulation;
} Format;

static const Format FORMATS[] = {
    {"png", "a ray-traced picture"},
    {"svg", "a line drawing", NULL, write_svg},
    {"glb", "a 3D model with colours and lamps (glTF)", NULL, write_glb},
    {"obj", "a 3D model, with its colours in a .mtl", NULL, write_obj},
    {"ply", "a 3D model with coloured vertices", NULL, write_ply},
    {"stl", "a 3D model for printing", NULL, write_stl},
    {"txt", "the graph as a bracketed word", .from_simulation = export_word},
    {"jsonl", "the graph with fields and frames, a node a line", write_jsonl},
    {"csv", "the graph as a table, a node a row", write_node_table},
    {"dot", "the graph for Graphviz", write_dot},
    {"dtd", "a measured plant, shoot by shoot", .from_simulation = export_dtd},
    {"mtg", "a multiscale tree graph", .from_simulation = export_mtg},
};

typedef struct {
    const char *path;
    XylemExport options;
    bool only_checks;
} Request;

bool xylem_format(size_t index, const char **extension, const char **description) {
    if (index >= COUNT_OF(FORMATS)) return false;
    *extension = FORMATS[index].extension;
    *description = FORMATS[index].description;
    return true;
}

static const Format *find_format(const char *path, Text *error) {
    const char *extension = extension_of(path, (char[16]){0});
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (!strcmp(FORMATS[i].extension, extension)) return &FORMATS[i];
    text_format(error, "the extension of %s names no format; there is", path);
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        text_format(error, "%s .%s", i ? "," : "", FORMATS[i].extension);
    return NULL;
}

RenderOptions render_options(const Vm *vm, const XylemExport *options) {
    return (RenderOptions){options->width,     options->height,     options->samples,
                           vm->host.threads,   options->has_camera, options->azimuth,
                           options->elevation, options->zoom,       .is_cancelled = vm_is_cancelled,
                           .context = vm};
}

static bool check_options(const Vm *vm, const XylemExport *options, Text *error) {
    RenderOptions picture = render_options(vm, options);
    if (options->sides && (options->sides < MESH_FEWEST_SIDES || options->sides > MESH_MOST_SIDES))
        return refuse(error, "a round shape can have %d to %d sides", MESH_FEWEST_SIDES, MESH_MOST_SIDES);
    return check_render_options(&picture, error) &&
           (!options->color_by || check_color_field(vm, options->color_by, error));
}

static bool spares_inputs(void *vm, const char *path, Text *error) {
    XylemModel *model = ((XylemSimulation *)((Vm *)vm)->host.owner)->model;
    return !xylem_is_input(model, path) ||
           refuse(error, "%s is %s: choose another name for the output", path,
                  inputs_have(&model->inputs, path) ? "an input of this run" : "the model itself");
}

static bool is_permitted_to_model(void *vm, const char *path, Text *error) {
    (void)error;
    Text real = {0};
    bool is_permitted = vm_resolve_path(vm, path, ACCESS_WRITE, &real);
    vec_free(&real);
    return is_permitted;
}

// False also after a fault.
static bool write_format(Vm *vm, const Format *format, const char *path, const XylemExport *options,
                         Permission *may_write, Text *error) {
    if (!may_write(vm, path, error)) return false;
    if (format->from_graph) return format->from_graph(vm, path, error);
    if (format->from_simulation) return format->from_simulation(vm->host.owner, path, error);
    Scene scene = {0};
    if (!scene_build(vm, PURPOSE_DISPLAY, &scene)) return false;
    ExportOptions mesh = {options->sides,   vm->host.threads,   options->instancing, options->has_camera,
                          options->azimuth, options->elevation, may_write,           vm};
    RenderOptions picture = render_options(vm, options);
    if (options->color_by && !color_scene_by(vm, options->color_by, &scene) && scene.shapes.count)
        vm_notice(vm, "warning: no shape in %s has a number in its field %s, so all are gray", path,
                  options->color_by);
    bool is_written = format->from_scene ? format->from_scene(&scene, &mesh, path, error)
                                         : write_png(&scene, &picture, path, error);
    scene_free(&scene);
    if (!is_written) vm_raise_if_cancelled(vm);
    return is_written;
}

bool export_for_model(Vm *vm, const char *path, int width, int height, Text *error) {
    XylemExport options = {.width = width, .height = height};
    const Format *format = find_format(path, error);
    return format && check_options(vm, &options, error) &&
           write_format(vm, format, path, &options, is_permitted_to_model, error);
}

static XylemStatus export_body(XylemSimulation *simulation, void *context) {
    const Request *request = context;
    Vm *vm = &simulation->vm;
    Text error = {0};
    XylemStatus status = XYLEM_OK;
    const Format *format = find_format(request->path, &error);
    if (!format || !check_options(vm, &request->options, &error) || !spares_inputs(vm, request->path, &error))
        status = XYLEM_MISUSED;
    else if (request->only_checks
                 ? !outfile_check(request->path, &error)
                 : !simulation_advance(simulation, STAGE_STARTED) ||
                       !write_format(vm, format, request->path, &request->options, spares_inputs, &error))
        status = XYLEM_FAILED;
    if (error.count) misuse(simulation, "%s", error.at);
    vec_free(&error);
    return status;
}

XylemStatus xylem_check_export(XylemSimulation *simulation, const char *path, const XylemExport *options) {
    return simulation_enter(simulation, export_body,
                            &(Request){path, options ? *options : (XylemExport){0}, true});
}

XylemStatus xylem_export(XylemSimulation *simulation, const char *path, const XylemExport *options) {
    return simulation_enter(simulation, export_body, &(Request){path, options ? *options : (XylemExport){0}});
}
