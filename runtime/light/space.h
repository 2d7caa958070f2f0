// Vectors, boxes and frames for tracing rays.
#pragma once

#include <math.h>

#include "scene/scene.h"

typedef union {
    struct {
        double x, y, z;
    };
    double at[3];
} Vec;

// Unlike fmin and fmax these are single instructions. With a NaN they give `b`.
static inline double lesser(double a, double b) { return a < b ? a : b; }
static inline double greater(double a, double b) { return a > b ? a : b; }
static inline double clamped(double value, double low, double high) {
    return lesser(greater(value, low), high);
}

static inline Vec xyz(double x, double y, double z) { return (Vec){{x, y, z}}; }
static inline Vec widened(const float v[3]) { return xyz(v[0], v[1], v[2]); }
static inline Vec plus(Vec a, Vec b) { return xyz(a.x + b.x, a.y + b.y, a.z + b.z); }
static inline Vec minus(Vec a, Vec b) { return xyz(a.x - b.x, a.y - b.y, a.z - b.z); }
static inline Vec times(Vec a, double s) { return xyz(a.x * s, a.y * s, a.z * s); }
static inline Vec along(Vec from, Vec direction, double t) { return plus(from, times(direction, t)); }
static inline Vec absolute(Vec a) { return xyz(fabs(a.x), fabs(a.y), fabs(a.z)); }
static inline double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double norm(Vec a) { return sqrt(dot(a, a)); }

static inline Vec cross(Vec a, Vec b) {
    return xyz(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// A vector without length gives +z.
static inline Vec unit(Vec a) {
    double length = norm(a);
    return length > 0 ? times(a, 1 / length) : xyz(0, 0, 1);
}

static inline double smooth_step(double from, double to, double value) {
    double x = clamped((value - from) / (to - from), 0, 1);
    return x * x * (3 - 2 * x);
}

typedef struct {
    Vec x, y, z;
} Axes;

static inline Vec origin_of(const Placement *at) { return xyz(at->origin[0], at->origin[1], at->origin[2]); }

static inline Axes axes_of(const Placement *at) {
    return (Axes){widened(at->left), widened(at->up), widened(at->head)};
}

static inline Vec combined(const Axes *axes, Vec v) {
    return along(along(times(axes->x, v.x), axes->y, v.y), axes->z, v.z);
}

static inline Vec projected(const Axes *axes, Vec v) {
    return xyz(dot(axes->x, v), dot(axes->y, v), dot(axes->z, v));
}

// The inverse transpose times the determinant.
static inline Axes cofactors_of(const Axes *axes) {
    return (Axes){cross(axes->y, axes->z), cross(axes->z, axes->x), cross(axes->x, axes->y)};
}

// Right-angled unit axes with the given unit z (Duff and others, 2017).
static inline Axes axes_around(Vec z) {
    double sign = copysign(1, z.z), a = -1 / (sign + z.z), b = z.x * z.y * a;
    return (Axes){xyz(1 + sign * z.x * z.x * a, sign * b, -sign * z.x), xyz(b, sign + z.y * z.y * a, -z.y),
                  z};
}

// The unit vector at the given cosine to z, `turn` of a full turn from x.
static inline Vec polar(const Axes *axes, double cosine, double turn) {
    float angle = (float)(2 * M_PI * turn);
    double sine = sqrt(greater(1 - cosine * cosine, 0));
    return combined(axes, xyz(sine * cosf(angle), sine * sinf(angle), cosine));
}

// Maps the unit square to the directions that a matt surface scatters into.
static inline Vec diffuse_direction(Vec normal, double u, double v) {
    Axes axes = axes_around(normal);
    return polar(&axes, sqrt(1 - u), v);
}

typedef struct {
    Vec low, high;
} Box;

static inline Box empty_box(void) {
    return (Box){xyz(INFINITY, INFINITY, INFINITY), xyz(-INFINITY, -INFINITY, -INFINITY)};
}

static inline bool box_is_empty(Box box) { return !(box.low.x <= box.high.x); }
static inline Vec box_centre(Box box) { return times(plus(box.low, box.high), 0.5); }
static inline Vec box_size(Box box) { return minus(box.high, box.low); }
static inline Box box_moved(Box box, Vec by) { return (Box){plus(box.low, by), plus(box.high, by)}; }

static inline Box box_grown(Box box, double by) {
    return (Box){minus(box.low, xyz(by, by, by)), plus(box.high, xyz(by, by, by))};
}

static inline Box box_union(Box a, Box b) {
    return (Box){xyz(lesser(b.low.x, a.low.x), lesser(b.low.y, a.low.y), lesser(b.low.z, a.low.z)),
                 xyz(greater(b.high.x, a.high.x), greater(b.high.y, a.high.y), greater(b.high.z, a.high.z))};
}

static inline Box box_of_shape(const Scene *scene, const Shape *shape) {
    Box box;
    shape_bounds(scene, shape, box.low.at, box.high.at);
    return box;
}

// The range of the dot products of the shape's points with each of any three directions.
static inline Box shape_extent(const Scene *scene, const Shape *shape, const Axes *directions) {
    Shape turned = *shape;
    Axes axes = axes_of(&shape->at);
    Vec origin = projected(directions, origin_of(&shape->at)), left = projected(directions, axes.x),
        up = projected(directions, axes.y), head = projected(directions, axes.z);
    for (int i = 0; i < 3; i++) {
        turned.at.origin[i] = origin.at[i];
        turned.at.left[i] = left.at[i], turned.at.up[i] = up.at[i], turned.at.head[i] = head.at[i];
    }
    return box_of_shape(scene, &turned);
}

typedef struct {
    Vec origin, direction; // the direction is a unit vector
    double reach;
} Ray;
