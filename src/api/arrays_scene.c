// The plant's shapes as a mesh, a box and a picture in memory.
#include <math.h>
#include <stdlib.h>

#include "api/handles.h"
#include "formats/color_by.h"
#include "formats/scene_formats.h"
#include "render/render.h"
#include "scene/mesh.h"
#include "scene/png.h"
#include "turtle/census.h"
#include "turtle/scene_builder.h"

typedef struct Request {
    XylemStatus (*use)(XylemSimulation *simulation, struct Request *request);
    XylemExport options;
    XylemArrayTaker *take;
    void *context;
    XylemBox box;
    bool has_box;
    Scene scene;
    Text error;
} Request;

static XylemStatus scene_body(XylemSimulation *simulation, void *context) {
    Request *request = context;
    Vm *vm = &simulation->vm;
    const char *field = request->options.color_by;
    if (field && !check_color_field(vm, field, &request->error))
        return misuse(simulation, "%s", request->error.at);
    if (!simulation_advance(simulation, STAGE_STARTED) || !scene_build(vm, PURPOSE_DISPLAY, &request->scene))
        return XYLEM_FAILED;
    if (field) color_scene_by(vm, field, &request->scene);
    return request->use(simulation, request);
}

static XylemStatus use_scene(XylemSimulation *simulation, const XylemExport *options, Request *request) {
    if (options) request->options = *options;
    XylemStatus status = simulation_enter(simulation, scene_body, request);
    scene_free(&request->scene);
    vec_free(&request->error);
    return status;
}

static void join_mesh(Mesh *whole, const Mesh *part, const float rgb[3]) {
    uint32_t first = (uint32_t)(whole->positions.count / 3);
    for (size_t i = 0; i < part->positions.count; i++) {
        vec_push(&whole->positions, part->positions.at[i]);
        vec_push(&whole->normals, part->normals.at[i]);
        vec_push(&whole->colors, part->colors.count ? part->colors.at[i] : rgb[i % 3]);
    }
    vec_each (corner, &part->triangles) vec_push(&whole->triangles, first + *corner);
}

static void give_triples(const Request *request, const char *name, const char *type, size_t count,
                         void *data) {
    request->take(request->context, &(XylemArray){name, type, 2, {count / 3, 3}, data});
}

static XylemStatus give_mesh(XylemSimulation *simulation, Request *request) {
    const Scene *scene = &request->scene;
    int sides = request->options.sides ? request->options.sides : DEFAULT_SIDES;
    if (sides < MESH_FEWEST_SIDES || sides > MESH_MOST_SIDES)
        return misuse(simulation, "a round shape can have %d to %d sides", MESH_FEWEST_SIDES,
                      MESH_MOST_SIDES);
    Census census;
    census_take(&census, &simulation->vm.graph, simulation->vm.graph.root);
    Mesh whole = {0}, part = {0};
    VEC(int32_t) nodes = {0};
    vec_each (shape, &scene->shapes) {
        if (shape->kind == SHAPE_PLANE) continue;
        mesh_of_shape(scene, shape, sides, 0, &part);
        if (!part.triangles.count) continue;
        mesh_place(&part, &shape->at, (double[3]){0});
        join_mesh(&whole, &part, scene->materials.at[shape->material].diffuse.rgb);
        int32_t id = (int32_t)map_get(&census.numbers, shape->node) - 1;
        while (nodes.count < whole.triangles.count / 3) vec_push(&nodes, id);
    }
    give_triples(request, "vertices", "f4", whole.positions.count, whole.positions.at);
    give_triples(request, "normals", "f4", whole.normals.count, whole.normals.at);
    give_triples(request, "colors", "f4", whole.colors.count, whole.colors.at);
    give_triples(request, "triangles", "u4", whole.triangles.count, whole.triangles.at);
    request->take(request->context, &(XylemArray){"node", "i4", 1, {nodes.count}, nodes.at});
    census_free(&census);
    mesh_free(&whole);
    mesh_free(&part);
    vec_free(&nodes);
    return XYLEM_OK;
}

XylemStatus xylem_mesh(XylemSimulation *simulation, const XylemExport *options, XylemArrayTaker *take,
                       void *context) {
    return use_scene(simulation, options, &(Request){give_mesh, .take = take, .context = context});
}

static XylemStatus find_bounds(XylemSimulation *simulation, Request *request) {
    (void)simulation;
    if (!scene_bounds(&request->scene, request->box.low, request->box.high))
        request->box = (XylemBox){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    return XYLEM_OK;
}

XylemStatus xylem_bounds(XylemSimulation *simulation, XylemBox *box) {
    Request request = {find_bounds};
    XylemStatus status = use_scene(simulation, NULL, &request);
    *box = request.box;
    return status;
}

static XylemStatus give_picture(XylemSimulation *simulation, Request *request) {
    RenderOptions options = render_options(&simulation->vm, &request->options);
    options.has_bounds = request->has_box;
    for (int i = 0; i < 3; i++) options.low[i] = request->box.low[i], options.high[i] = request->box.high[i];
    Texture picture;
    if (!render(&request->scene, &options, &picture, &request->error))
        return vm_raise_if_cancelled(&simulation->vm) ? XYLEM_CANCELLED
                                                      : misuse(simulation, "%s", request->error.at);
    Text png = {0};
    encode_png(&picture, &png);
    request->take(request->context,
                  &(XylemArray){"pixels", "u1", 3, {picture.height, picture.width, 4}, picture.rgba});
    request->take(request->context, &(XylemArray){"png", "u1", 1, {png.count}, png.at});
    free(picture.rgba);
    vec_free(&png);
    return XYLEM_OK;
}

XylemStatus xylem_picture(XylemSimulation *simulation, const XylemExport *options, const XylemBox *frame,
                          XylemArrayTaker *take, void *context) {
    Request request = {give_picture, .take = take, .context = context, .has_box = frame};
    if (frame) request.box = *frame;
    return use_scene(simulation, options, &request);
}
