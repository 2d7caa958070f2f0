// Builds scenes by hand, for the tests of light and pictures.
#pragma once

#include "light/space.h"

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
    return add_shape(scene, SHAPE_PARALLELOGRAM, placed(along(centre, axes.z, -side / 2), axes), xyz(side, side, 0), material);
}

static inline Lamp *add_lamp(Scene *scene, LampKind kind, Vec origin, Vec head, float power) {
    vec_push(&scene->lamps, (Lamp){.at = heading(origin, head), .kind = kind, .color = grey(1), .power = power});
    return &vec_last(&scene->lamps);
}
