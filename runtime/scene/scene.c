#include "scene/scene.h"

#include <math.h>
#include <stdlib.h>

#include "scene/mesh.h"

void scene_free(Scene *scene) {
    vec_each (mesh, &scene->meshes) mesh_free(mesh);
    vec_each (texture, &scene->textures) free(texture->rgba);
    vec_each (spectrum, &scene->spectra) {
        vec_free(&spectrum->wavelengths);
        vec_free(&spectrum->values);
    }
    vec_each (lamp, &scene->lamps) free(lamp->intensities);
    vec_each (label, &scene->labels) free(*label);
    vec_free(&scene->shapes);
    vec_free(&scene->materials);
    vec_free(&scene->meshes);
    vec_free(&scene->textures);
    vec_free(&scene->spectra);
    vec_free(&scene->lamps);
    vec_free(&scene->sensors);
    vec_free(&scene->cloners);
    vec_free(&scene->labels);
    free(scene->legend.title);
    *scene = (Scene){0};
}

void placement_point(const Placement *at, const float local[3], double global[3]) {
    double x = local[0], y = local[1], z = local[2];
    for (int i = 0; i < 3; i++) global[i] = at->origin[i] + x * at->left[i] + y * at->up[i] + z * at->head[i];
}

double placement_determinant(const Placement *at) {
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        sum += at->left[i] * ((double)at->up[j] * at->head[k] - (double)at->up[k] * at->head[j]);
    }
    return sum;
}

typedef struct {
    double *low, *high;
} Bounds;

static void include_span(Bounds bounds, int axis, double middle, double reach) {
    if (middle - reach < bounds.low[axis]) bounds.low[axis] = middle - reach;
    if (middle + reach > bounds.high[axis]) bounds.high[axis] = middle + reach;
}

static void include_point(Bounds bounds, const Placement *at, const float local[3]) {
    double global[3];
    placement_point(at, local, global);
    for (int axis = 0; axis < 3; axis++) include_span(bounds, axis, global[axis], 0);
}

static void include_solid(Bounds bounds, const Shape *shape, int axis) {
    double left = shape->at.left[axis], up = shape->at.up[axis], head = shape->at.head[axis];
    double base = shape->at.origin[axis], top = base + shape->size[0] * head;
    double first = fabsf(shape->size[1]), second = fabsf(shape->size[2]);
    if (shape->kind == SHAPE_SPHERE) {
        include_span(bounds, axis, base, fabsf(shape->size[0]) * sqrt(left * left + up * up + head * head));
    } else if (shape->kind == SHAPE_FRUSTUM) {
        double across = sqrt(left * left + up * up);
        include_span(bounds, axis, base, first * across);
        include_span(bounds, axis, top, second * across);
    } else {
        double reach = (first * fabs(left) + (shape->kind == SHAPE_BOX ? second * fabs(up) : 0)) / 2;
        include_span(bounds, axis, base, reach);
        include_span(bounds, axis, top, reach);
    }
}

static void include_shape(Bounds bounds, const Scene *scene, const Shape *shape) {
    if (!shape_is_placed(shape)) return;
    switch (shape->kind) {
    case SHAPE_PLANE: break;
    case SHAPE_MESH: {
        const Mesh *mesh = &scene->meshes.at[shape->detail];
        for (size_t i = 0; i + 2 < mesh->positions.count; i += 3)
            include_point(bounds, &shape->at, mesh->positions.at + i);
        break;
    }
    case SHAPE_LINE:
    case SHAPE_POINT:
    case SHAPE_LABEL:
        include_point(bounds, &shape->at, (float[3]){0});
        if (shape->kind == SHAPE_LINE) include_point(bounds, &shape->at, shape->size);
        break;
    default:
        for (int axis = 0; axis < 3; axis++) include_solid(bounds, shape, axis);
    }
}

bool scene_bounds(const Scene *scene, double low[3], double high[3]) {
    for (int axis = 0; axis < 3; axis++) low[axis] = INFINITY, high[axis] = -INFINITY;
    vec_each (shape, &scene->shapes) include_shape((Bounds){low, high}, scene, shape);
    if (low[0] <= high[0]) return true;
    for (int axis = 0; axis < 3; axis++) low[axis] = high[axis] = 0;
    return false;
}

void shape_bounds(const Scene *scene, const Shape *shape, double low[3], double high[3]) {
    for (int axis = 0; axis < 3; axis++) low[axis] = INFINITY, high[axis] = -INFINITY;
    include_shape((Bounds){low, high}, scene, shape);
}

bool shape_is_placed(const Shape *shape) {
    const Placement *at = &shape->at;
    double sum = 0;
    for (int i = 0; i < 3; i++) sum += at->origin[i] + at->left[i] + at->up[i] + at->head[i];
    return isfinite(sum);
}

// From violet over teal to yellow. Lightness rises all the way, so the order survives grey print
// and colour blindness.
void legend_color(double share, float rgb[3]) {
    static const float stops[][3] = {
        {0.27F, 0.02F, 0.35F}, {0.23F, 0.32F, 0.55F}, {0.13F, 0.57F, 0.55F},
        {0.37F, 0.79F, 0.38F}, {0.99F, 0.91F, 0.15F},
    };
    const size_t spans = COUNT_OF(stops) - 1;
    double place = fmin(fmax(share, 0), 1) * spans;
    size_t span = place < spans ? (size_t)place : spans - 1;
    for (int i = 0; i < 3; i++)
        rgb[i] = stops[span][i] + (place - span) * (stops[span + 1][i] - stops[span][i]);
}
