#include "formats/projection.h"

#include <math.h>
#include <string.h>

#include "scene/products.h"

// A model is flat if it is this thin for its width.
static const double FLATNESS = 1e-4;
static const double DEFAULT_AZIMUTH = 30, DEFAULT_ELEVATION = 12;

// Looks for the point of the skeleton that lies farthest from a point, a line or a plane.
typedef struct {
    bool started;
    double base[3];
    double spanned[3][3]; // at right angles and of unit length
    int dimensions;
    double farthest, direction[3];
} Search;

static void consider(Search *search, const Placement *at, const float local[3]) {
    double point[3];
    placement_point(at, local, point);
    if (!search->started) memcpy(search->base, point, sizeof point);
    search->started = true;
    for (int i = 0; i < 3; i++) point[i] -= search->base[i];
    for (int axis = 0; axis < search->dimensions; axis++) {
        double along = dot_product(point, search->spanned[axis]);
        for (int i = 0; i < 3; i++) point[i] -= along * search->spanned[axis][i];
    }
    if (dot_product(point, point) > search->farthest * search->farthest) {
        search->farthest = sqrt(dot_product(point, point));
        for (int i = 0; i < 3; i++) search->direction[i] = point[i] / search->farthest;
    }
}

// The skeleton is the axes of round shapes and the corners of all others.
static void consider_shape(Search *search, const Scene *scene, const Shape *shape) {
    const float *size = shape->size;
    if (shape->kind == SHAPE_PLANE || !shape_is_placed(shape)) return;
    if (shape->kind == SHAPE_MESH) {
        const Mesh *mesh = &scene->meshes.at[shape->detail];
        for (size_t i = 0; i + 2 < mesh->positions.count; i += 3)
            consider(search, &shape->at, mesh->positions.at + i);
    } else if (shape->kind == SHAPE_BOX || shape->kind == SHAPE_PARALLELOGRAM) {
        float x = size[1] / 2, y = shape->kind == SHAPE_BOX ? size[2] / 2 : 0;
        for (int corner = 0; corner < 8; corner++)
            consider(search, &shape->at,
                     (float[]){corner & 1 ? x : -x, corner & 2 ? y : -y, corner & 4 ? size[0] : 0});
    } else {
        consider(search, &shape->at, (float[3]){0});
        if (shape->kind == SHAPE_FRUSTUM) consider(search, &shape->at, (float[]){0, 0, size[0]});
        if (shape->kind == SHAPE_LINE) consider(search, &shape->at, size);
    }
}

static Search span_skeleton(const Scene *scene) {
    Search search = {0};
    for (double width = 0; search.dimensions < 3; search.dimensions++) {
        search.farthest = 0;
        vec_each (shape, &scene->shapes) consider_shape(&search, scene, shape);
        width = fmax(width, search.farthest);
        if (search.farthest <= FLATNESS * width) break;
        memcpy(search.spanned[search.dimensions], search.direction, sizeof search.direction);
    }
    return search;
}

// Azimuth 0 stands on the negative y axis, so that x runs to the right.
static Projection look_from(double azimuth, double elevation, bool flat) {
    double c = cos(azimuth), s = sin(azimuth), level = cos(elevation), rise = sin(elevation);
    return (Projection){{{c, s, 0}, {-s * rise, c * rise, level}, {s * level, -c * level, rise}}, flat};
}

Projection choose_projection(const Scene *scene, const ExportOptions *options) {
    const double degree = M_PI / 180;
    if (options->has_camera) return look_from(options->azimuth * degree, options->elevation * degree, false);
    Search skeleton = span_skeleton(scene);
    if (skeleton.dimensions == 3)
        return look_from(DEFAULT_AZIMUTH * degree, DEFAULT_ELEVATION * degree, false);
    // A straight model is seen in the upright plane through it.
    const double *a = skeleton.spanned[0],
                 *b = skeleton.dimensions == 2 ? skeleton.spanned[1] : (double[]){0, 0, 1};
    double x = a[1] * b[2] - a[2] * b[1], y = a[2] * b[0] - a[0] * b[2], z = a[0] * b[1] - a[1] * b[0];
    if (hypot(x, y) <= FLATNESS) return look_from(0, skeleton.dimensions == 2 ? M_PI / 2 : 0, true);
    // Of the plane's two sides, take the front, or else the right.
    double side = (fabs(y) > FLATNESS ? -y : x) > 0 ? 1 : -1;
    return look_from(atan2(side * x, -side * y), atan2(side * z, hypot(x, y)), true);
}

Shape project_shape(const Projection *projection, const Shape *shape) {
    Shape projected = *shape;
    const Placement *at = &shape->at;
    for (int i = 0; i < 3; i++) {
        const double *axis = projection->axes[i];
        projected.at.origin[i] = dot_product(axis, at->origin);
        projected.at.left[i] = dot_product(axis, (double[]){at->left[0], at->left[1], at->left[2]});
        projected.at.up[i] = dot_product(axis, (double[]){at->up[0], at->up[1], at->up[2]});
        projected.at.head[i] = dot_product(axis, (double[]){at->head[0], at->head[1], at->head[2]});
    }
    return projected;
}
