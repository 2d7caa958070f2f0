// Builds scenes by hand, for the tests of light and pictures.
#pragma once

#include "light/space.h"
#include "light/stream.h"

#define UP xyz(0, 0, 1)
#define DOWN xyz(0, 0, -1)

static inline Placement placed(Vec origin, Axes axes) {
    Placement at;
    for (int i = 0; i < 3; i++) {
        at.origin[i] = origin.at[i];
        at.left[i] = axes.x.at[i], at.up[i] = axes.y.at[i], at.head[i] = axes.z.at[i];
    }
    return at;
}

static inline Placement heading(Vec origin, Vec head) { return placed(origin, axes_around(unit(head))); }

static inline Color grey(float level) { return (Color){{level, level, level}}; }

static inline uint32_t add_material(Scene *scene, Material material) {
    vec_push(&scene->materials, material);
    return scene->materials.count - 1;
}

static inline uint32_t add_rgb(Scene *scene, float red, float green, float blue) {
    return add_material(scene, (Material){.diffuse = {{red, green, blue}}, .alpha = 1});
}

// The shape's node is its index.
static inline Shape *add_shape(Scene *scene, ShapeKind kind, Placement at, Vec size, uint32_t material) {
    Shape shape = {at, {size.x, size.y, size.z}, material, scene->shapes.count, .kind = kind};
    vec_push(&scene->shapes, shape);
    return &vec_last(&scene->shapes);
}

// A square parallelogram whose front faces along `normal`.
static inline Shape *add_square(Scene *scene, Vec centre, Vec normal, double side, uint32_t material) {
    Axes around = axes_around(unit(normal)), axes = {around.y, around.z, around.x};
    return add_shape(scene, SHAPE_PARALLELOGRAM, placed(along(centre, axes.z, -side / 2), axes),
                     xyz(side, side, 0), material);
}

static inline Lamp *add_lamp(Scene *scene, LampKind kind, Vec origin, Vec head, float power) {
    vec_push(&scene->lamps,
             (Lamp){.at = heading(origin, head), .kind = kind, .color = grey(1), .power = power});
    return &vec_last(&scene->lamps);
}

static inline Vec any_direction(Stream *stream) {
    Axes axes = axes_around(UP);
    double height = 2 * stream_uniform(stream) - 1;
    return polar(&axes, height, stream_uniform(stream));
}

// Square leaves that face every way, in 2 x 2 x 1 m from `corner`.
static inline void add_canopy(Scene *scene, Stream *stream, int leaves, Vec corner, double side,
                              uint32_t material) {
    for (int i = 0; i < leaves; i++) {
        Vec centre = corner;
        for (int axis = 0; axis < 3; axis++) centre.at[axis] += (axis < 2 ? 2 : 1) * stream_uniform(stream);
        add_square(scene, centre, any_direction(stream), side, material);
    }
}

// The unit square in z = 0, facing +z, with uvs equal to x and y.
static inline Shape *add_square_mesh(Scene *scene, Placement at, uint32_t material) {
    Mesh mesh = {0};
    for (int i = 0; i < 12; i++) vec_push(&mesh.positions, i % 3 < 2 && (i / 3 >> i % 3 & 1));
    for (int i = 0; i < 8; i++) vec_push(&mesh.uvs, i / 2 >> i % 2 & 1);
    for (int i = 0; i < 6; i++) vec_push(&mesh.triangles, "013032"[i] - '0');
    vec_push(&scene->meshes, mesh);
    Shape *shape = add_shape(scene, SHAPE_MESH, at, UP, material);
    shape->detail = scene->meshes.count - 1;
    return shape;
}

// Each kind of shape with sizes of 0 and below, in frames that are flat, empty or not finite.
static inline void add_odd_shapes(Scene *scene) {
    uint32_t material = add_rgb(scene, 0.5F, 0.5F, 0.5F);
    add_square_mesh(scene, heading(DOWN, UP), material);
    for (int i = 0; i < 3; i++) vec_push(&scene->meshes.at[0].triangles, 7 * i);
    vec_push(&scene->labels, copy_string("\xff\n"));
    Axes frames[] = {axes_around(UP), {xyz(1, 0, 0), xyz(0, 1, 0)}, {UP, UP, UP}, {xyz(NAN, 0, 0)}, {{{0}}}};
    for (ShapeKind kind = 0; kind <= SHAPE_LABEL; kind++)
        for (size_t frame = 0; frame < COUNT_OF(frames); frame++)
            for (int zeros = 0; zeros < 8; zeros++)
                add_shape(scene, kind, placed(xyz(kind, frame, -zeros), frames[frame]),
                          xyz(-(zeros & 1), -(zeros & 2) / 4.0, (zeros & 4) / 8.0), material);
}
