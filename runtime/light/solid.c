#include "light/solid.h"

enum { MANTLE, BASE, TOP };
enum { LINE_HAIRLINES = 2, POINT_HAIRLINES = 8 };

// A sphere, frustum or box in a frame that can be inverted.
typedef struct {
    ShapeKind kind;
    Axes axes, inverse; // `inverse` by rows
    double length, size[2];
} Solid;

bool is_solid(const Shape *shape, double hairline) {
    switch (shape->kind) {
    case SHAPE_FRUSTUM: return shape->size[0] != 0 && (hairline > 0 || shape->size[1] || shape->size[2]);
    case SHAPE_SPHERE: return shape->size[0] != 0;
    case SHAPE_BOX: return (shape->size[0] != 0) + (shape->size[1] != 0) + (shape->size[2] != 0) >= 2;
    case SHAPE_LINE:
    case SHAPE_POINT: return hairline > 0;
    default: return false;
    }
}

Box solid_box(const Scene *scene, const Shape *shape, double hairline) {
    int hairlines = shape->kind == SHAPE_POINT  ? POINT_HAIRLINES
                    : shape->kind == SHAPE_LINE ? LINE_HAIRLINES
                                                : 1;
    return box_grown(box_of_shape(scene, shape), hairlines * hairline);
}

static void thicken(Solid *solid, double hairline) {
    double scale = sqrt(greater(dot(solid->axes.x, solid->axes.x), dot(solid->axes.y, solid->axes.y)));
    double radius = greater(solid->size[0], solid->size[1]);
    if (radius * scale >= hairline || scale == 0) return;
    for (int end = 0; end < 2; end++) solid->size[end] += hairline / scale - radius;
}

// A frame that is scaled flat keeps a trace of thickness, so that a disc made from a sphere is there.
static Vec restored(Vec axis, Vec across) {
    return dot(axis, axis) > 0 ? axis : times(unit(across), 1e-7 * sqrt(norm(across)));
}

static bool invert(Solid *solid) {
    Axes *axes = &solid->axes, rows = cofactors_of(axes);
    if (dot(axes->x, rows.x) == 0) {
        *axes = (Axes){restored(axes->x, rows.x), restored(axes->y, rows.y), restored(axes->z, rows.z)};
        rows = cofactors_of(axes);
    }
    double scale = 1 / dot(axes->x, rows.x);
    solid->inverse = (Axes){times(rows.x, scale), times(rows.y, scale), times(rows.z, scale)};
    return isfinite(scale);
}

static bool make_solid(const Shape *shape, double hairline, Solid *solid) {
    solid->kind = shape->kind, solid->axes = axes_of(&shape->at), solid->length = shape->size[0];
    solid->size[0] = fabsf(shape->size[1]), solid->size[1] = fabsf(shape->size[2]);
    if (shape->kind == SHAPE_LINE) {
        Vec span = combined(&solid->axes, widened(shape->size));
        solid->kind = SHAPE_FRUSTUM, solid->axes = axes_around(unit(span)), solid->length = norm(span);
        solid->size[0] = solid->size[1] = LINE_HAIRLINES * hairline;
    } else if (shape->kind == SHAPE_POINT) {
        solid->kind = SHAPE_SPHERE, solid->axes = axes_around(xyz(0, 0, 1));
        solid->length = POINT_HAIRLINES * hairline;
    } else if (shape->kind == SHAPE_FRUSTUM && hairline > 0) {
        thicken(solid, hairline);
    }
    return solid->length != 0 || shape->kind == SHAPE_BOX ? invert(solid) : false;
}

// A ray in a solid's frame. Its origin is moved up to the solid by `shift`, or the digits that tell a
// thin twig from its axis would be lost.
typedef struct {
    Vec origin, direction;
    double shift, near, far;
    int face;
} Probe;

static Probe make_probe(const Shape *shape, const Solid *solid, const Ray *ray, double near) {
    Vec offset = minus(ray->origin, origin_of(&shape->at));
    double shift = -dot(offset, ray->direction);
    return (Probe){projected(&solid->inverse, along(offset, ray->direction, shift)),
                   projected(&solid->inverse, ray->direction),
                   shift,
                   near - shift,
                   ray->reach - shift,
                   -1};
}

static void offer(Probe *probe, double t, int face) {
    if (t >= probe->near && t < probe->far) probe->far = t, probe->face = face;
}

// Solves a t^2 + 2 b t + c = 0. With a = 0 one root is infinite.
static bool solve(double a, double b, double c, double roots[2]) {
    double discriminant = b * b - a * c;
    if (!(discriminant >= 0)) return false;
    double q = -(b + copysign(sqrt(discriminant), b));
    roots[0] = q / a, roots[1] = c / q;
    return true;
}

static bool sphere_roots(const Solid *solid, const Probe *probe, double roots[2]) {
    Vec o = probe->origin, d = probe->direction;
    return solve(dot(d, d), dot(o, d), dot(o, o) - solid->length * solid->length, roots);
}

static void probe_frustum(const Solid *solid, int flags, Probe *probe) {
    Vec o = probe->origin, d = probe->direction;
    double slope = (solid->size[1] - solid->size[0]) / solid->length, roots[2];
    double radius = solid->size[0] + slope * o.z, growth = slope * d.z;
    if (solve(d.x * d.x + d.y * d.y - growth * growth, o.x * d.x + o.y * d.y - radius * growth,
              o.x * o.x + o.y * o.y - radius * radius, roots)) {
        for (int i = 0; i < 2; i++) {
            double z = o.z + roots[i] * d.z;
            if (z * (solid->length - z) >= 0) offer(probe, roots[i], MANTLE);
        }
    }
    for (int end = 0; end < 2; end++) {
        if (flags & (end ? SHAPE_TOP_OPEN : SHAPE_BASE_OPEN)) continue;
        double t = (end * solid->length - o.z) / d.z, x = o.x + t * d.x, y = o.y + t * d.y;
        if (x * x + y * y < solid->size[end] * solid->size[end]) offer(probe, t, BASE + end);
    }
}

static Box local_box(const Solid *solid) {
    double x = solid->size[0] / 2, y = solid->size[1] / 2;
    return (Box){xyz(-x, -y, lesser(solid->length, 0)), xyz(x, y, greater(solid->length, 0))};
}

// A box's face is twice its axis, plus 1 on the high side.
static void probe_box(const Solid *solid, Probe *probe) {
    Box box = local_box(solid);
    double enter = -INFINITY, leave = INFINITY;
    int entered = 0, left = 0;
    for (int axis = 0; axis < 3; axis++) {
        double o = probe->origin.at[axis], d = probe->direction.at[axis];
        bool falling = signbit(d);
        double first = ((falling ? box.high : box.low).at[axis] - o) / d;
        double last = ((falling ? box.low : box.high).at[axis] - o) / d;
        if (first > enter) enter = first, entered = 2 * axis + falling;
        if (last < leave) leave = last, left = 2 * axis + !falling;
    }
    if (enter > leave) return;
    offer(probe, enter, entered);
    offer(probe, leave, left);
}

// Most rays through the box of a slanting twig pass far from its axis.
static bool passes_clear(const Shape *frustum, double hairline, const Ray *ray) {
    Axes axes = axes_of(&frustum->at);
    Vec across = cross(ray->direction, axes.z);
    double gap = dot(minus(ray->origin, origin_of(&frustum->at)), across);
    double x = dot(axes.x, across), y = dot(axes.y, across);
    double radius = greater(fabsf(frustum->size[1]), fabsf(frustum->size[2]));
    return gap * gap > greater(radius * radius * (x * x + y * y), hairline * hairline * dot(across, across));
}

bool solid_hit(const Shape *shape, double hairline, const Ray *ray, double near, SolidHit *hit) {
    if (shape->kind == SHAPE_FRUSTUM && passes_clear(shape, hairline, ray)) return false;
    Solid solid;
    if (!make_solid(shape, hairline, &solid)) return false;
    Probe probe = make_probe(shape, &solid, ray, near);
    double roots[2];
    if (solid.kind == SHAPE_FRUSTUM) {
        probe_frustum(&solid, shape->flags, &probe);
    } else if (solid.kind == SHAPE_BOX) {
        probe_box(&solid, &probe);
    } else if (sphere_roots(&solid, &probe, roots)) {
        offer(&probe, roots[0], MANTLE);
        offer(&probe, roots[1], MANTLE);
    }
    if (probe.face < 0) return false;
    *hit = (SolidHit){probe.far + probe.shift, along(probe.origin, probe.direction, probe.far), probe.face};
    return true;
}

bool enters_sphere(const Shape *sphere, const Ray *ray) {
    Solid solid;
    if (!make_solid(sphere, 0, &solid)) return false;
    Probe probe = make_probe(sphere, &solid, ray, 0);
    double roots[2];
    if (sphere_roots(&solid, &probe, roots)) offer(&probe, lesser(roots[0], roots[1]), MANTLE);
    return probe.face >= 0;
}

static Vec local_normal(const Solid *solid, Vec local, int face) {
    if (solid->kind == SHAPE_SPHERE) return local;
    if (solid->kind == SHAPE_BOX) {
        Vec normal = {0};
        normal.at[face / 2] = face % 2 ? 1 : -1;
        return normal;
    }
    if (face != MANTLE) return xyz(0, 0, face == TOP ? solid->length : -solid->length);
    double radius = sqrt(local.x * local.x + local.y * local.y);
    return xyz(local.x, local.y, radius * (solid->size[0] - solid->size[1]) / solid->length);
}

static void map_texture(const Solid *solid, Vec local, int face, float uv[2]) {
    if (solid->kind == SHAPE_BOX) {
        Box box = local_box(solid);
        int sides[2] = {face / 2 == 0, face / 2 == 2 ? 1 : 2};
        for (int i = 0; i < 2; i++)
            uv[i] = (local.at[sides[i]] - box.low.at[sides[i]]) / box_size(box).at[sides[i]];
    } else if (face != MANTLE) {
        for (int i = 0; i < 2; i++) uv[i] = (1 + local.at[i] / solid->size[face - BASE]) / 2;
    } else {
        uv[0] = atan2(local.y, local.x) / (2 * M_PI);
        uv[1] = solid->kind == SHAPE_SPHERE ? acos(-unit(local).z) / M_PI : local.z / solid->length;
    }
}

SolidPoint solid_point(const Shape *shape, double hairline, Vec local, int face, bool textured) {
    Solid solid;
    make_solid(shape, hairline, &solid);
    Axes spread = {absolute(solid.axes.x), absolute(solid.axes.y), absolute(solid.axes.z)};
    SolidPoint point = {plus(origin_of(&shape->at), combined(&solid.axes, local)),
                        unit(combined(&solid.inverse, local_normal(&solid, local, face))),
                        dot(combined(&spread, absolute(local)), xyz(1, 1, 1))};
    if (textured) map_texture(&solid, local, face, point.uv);
    return point;
}
