// The meshes of Polygon, MeshNode and NURBSSurface.
#include <stdlib.h>
#include <string.h>

#include "scene/mesh.h"
#include "turtle/builder.h"
#include "turtle/polygon.h"
#include "turtle/solid.h"
#include "turtle/sweep.h"

// The fields of the prelude's classes of these names.
typedef struct {
    Ref vertices, indices, normals, uvs, colors;
} PolygonMesh;

typedef struct {
    Ref data;
    int32_t dimension;
} VertexList;

// Fills an empty VEC with the array's whole groups of `group` numbers.
#define copy_array(vm, array, group, v)                                                                      \
    do {                                                                                                     \
        size_t whole = array_size(vm, array) / (group) * (group);                                            \
        vec_reserve(v, whole);                                                                               \
        if (whole) memcpy((v)->at, ELEMENTS(vm, char, array), whole * sizeof *(v)->at);                      \
        (v)->count = whole;                                                                                  \
    } while (0)

#define are_equal(a, b)                                                                                      \
    ((a).count == (b).count &&                                                                               \
     (!(a).count || memcmp((const void *)(a).at, (const void *)(b).at, (a).count * 4) == 0))

static size_t array_size(const Vm *vm, Ref array) { return array ? length_of(vm, array) : 0; }

static bool read_mesh(Builder *builder, PolygonMesh given, Mesh *mesh) {
    Vm *vm = builder->vm;
    copy_array(vm, given.vertices, 3, &mesh->positions);
    copy_array(vm, given.indices, 3, &mesh->triangles);
    size_t count = mesh->positions.count / 3;
    if (array_size(vm, given.normals) == 3 * count) copy_array(vm, given.normals, 3, &mesh->normals);
    if (array_size(vm, given.uvs) == 2 * count) copy_array(vm, given.uvs, 2, &mesh->uvs);
    if (array_size(vm, given.colors) == 3 * count) copy_array(vm, given.colors, 3, &mesh->colors);
    for (uint32_t i = 0; !given.indices && i < count / 3 * 3; i++) vec_push(&mesh->triangles, i);
    vec_each (index, &mesh->triangles) {
        if (*index >= count)
            return builder_refuse(builder,
                                  "a triangle names vertex %d, but the %zu vertices are numbered from 0",
                                  (int)*index, count);
    }
    return true;
}

static void read_polygon(const Vm *vm, VertexList list, Mesh *mesh) {
    int32_t count = list.data && list.dimension > 0 ? length_of(vm, list.data) / list.dimension : 0;
    for (int32_t corner = 0; corner < count; corner++)
        for (int i = 0; i < 3; i++)
            vec_push(&mesh->positions,
                     i < list.dimension ? ELEMENTS(vm, float, list.data)[corner * list.dimension + i] : 0);
    triangulate_outline(mesh);
}

static Vector outline_point(const Vm *vm, Ref outline, int point) {
    const float *p = ELEMENTS(vm, float, outline) + 3 * point;
    return (Vector){p[0], p[1], p[2]};
}

static void add_section(Builder *builder, Frame frame, uint32_t outline) {
    Heritage *heritage = builder->visit->heritage;
    vec_push(&builder->sections, (Section){frame, heritage->section, outline});
    heritage->section = builder->sections.count;
}

void note_section(Builder *builder) {
    const Visit *visit = builder->visit;
    Frame frame = visit->pose.frame;
    Verb verb = visit->command.verb;
    if (verb == VERB_MARK) visit->heritage->section = 0;
    if (verb == VERB_VERTEX || (verb == VERB_SEGMENT && !visit->heritage->section))
        add_section(builder, frame, 0);
    if (verb == VERB_SEGMENT) {
        frame_advance(&frame, visit->pose.resolved.amount);
        add_section(builder, frame, 0);
    }
    Ref outline = verb == VERB_CURVE ? OPERAND(builder->vm, Ref, visit->node, 0) : 0;
    if (!outline) return;
    add_section(builder, frame, builder->outlines.count + 1);
    for (int i = 0; i < RING_POINTS; i++)
        vec_push(&builder->outlines, outline_point(builder->vm, outline, i));
}

static bool is_same_place(const Frame *a, const Frame *b) {
    return vector_length(vector_sub(a->origin, b->origin)) == 0;
}

// A surface with a profile sweeps it through the vertices; one without skins the curves.
// The mesh keeps the global axes, about the node's own origin.
static void sweep(Builder *builder, Ref profile, bool is_round, Mesh *mesh) {
    VEC(const Section *) path = {0};
    for (uint32_t number = builder->visit->heritage->section; number;) {
        const Section *section = &builder->sections.at[number - 1];
        // A vertex at the tip of a segment stands for both.
        bool is_repeated = profile && path.count && is_same_place(&section->frame, &vec_last(&path)->frame);
        if (!section->outline != !profile && !is_repeated) vec_push(&path, section);
        number = section->previous;
    }
    Frame *frames = allocate(path.count + 1, sizeof(Frame));
    Ring *rings = allocate(path.count + 1, sizeof(Ring));
    for (size_t i = 0; i < path.count; i++) frames[i] = path.at[path.count - 1 - i]->frame;
    if (profile) align_with_path(frames, path.count, is_round);
    for (size_t i = 0; i < path.count; i++) {
        Vector centre = vector_sub(frames[i].origin, builder->visit->pose.frame.origin);
        uint32_t outline = path.at[path.count - 1 - i]->outline;
        for (int point = 0; point < RING_POINTS; point++) {
            Vector local = profile ? outline_point(builder->vm, profile, point)
                                   : builder->outlines.at[outline - 1 + point];
            rings[i].points[point] = vector_add(centre, frame_direction(&frames[i], local));
        }
    }
    skin_rings(rings, path.count, mesh);
    free(frames);
    free(rings);
    vec_free(&path);
}

// Nodes that share their vertices share one mesh, unless the numbers have changed in between.
static bool keep_draft(Builder *builder, Ref source, Shape *shape) {
    Mesh *draft = &builder->draft;
    uint32_t number = source ? map_get(&builder->meshes, source) : 0;
    const Mesh *known = number ? &builder->scene->meshes.at[number - 1] : NULL;
    if (!known || !are_equal(known->positions, draft->positions) ||
        !are_equal(known->triangles, draft->triangles) || !are_equal(known->normals, draft->normals) ||
        !are_equal(known->uvs, draft->uvs) || !are_equal(known->colors, draft->colors)) {
        double sum = 0;
        vec_each (coordinate, &draft->positions) sum += *coordinate;
        vec_each (coordinate, &draft->uvs) sum += *coordinate;
        if (!isfinite(sum)) return builder_refuse(builder, "one of its vertices is NaN or infinite");
        vec_push(&builder->scene->meshes, *draft);
        *draft = (Mesh){0};
        number = builder->scene->meshes.count;
        if (source) map_put(&builder->meshes, source, number);
    }
    shape->detail = number - 1;
    return true;
}

bool add_surface(Builder *builder, Shape *shape) {
    Vm *vm = builder->vm;
    const Visit *visit = builder->visit;
    Ref source = OPERAND(vm, Ref, visit->node, 0);
    mesh_clear(&builder->draft);
    Ref patch = visit->command.verb == VERB_SURFACE ? OPERAND(vm, Ref, visit->node, 2) : 0;
    if (patch) {
        source = patch;
    } else if (visit->command.verb == VERB_SURFACE) {
        sweep(builder, source, OPERAND(vm, int32_t, visit->node, 1), &builder->draft);
        Frame frame = GLOBAL_FRAME;
        frame.origin = visit->pose.frame.origin;
        shape->at = placement_of(&frame);
        return keep_draft(builder, 0, shape);
    }
    if (source && visit->command.verb == VERB_POLYGON)
        read_polygon(vm, AT(vm, VertexList, source, 0), &builder->draft);
    else if (source && !read_mesh(builder, AT(vm, PolygonMesh, source, 0), &builder->draft))
        return false;
    return keep_draft(builder, source, shape);
}
