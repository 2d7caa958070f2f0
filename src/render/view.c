#include "render/view.h"

static const double DEGREE = M_PI / 180;
// Tangents of half the picture's longer side. A plane figure is seen from afar.
static const double LENS = 0.32, FLAT_LENS = 0.02;
// The part of the picture that the scene may fill.
static const double FILL = 0.88;

static bool is_framed(const Shape *shape) { return shape->kind != SHAPE_PLANE && shape_is_placed(shape); }

// The points that span a shape if its thickness is left aside. Returns their number.
static int skeleton(const Shape *shape, Vec points[3]) {
    Axes axes = axes_of(&shape->at);
    points[0] = origin_of(&shape->at);
    points[1] = shape->kind == SHAPE_LINE ? plus(points[0], combined(&axes, widened(shape->size)))
                                          : along(points[0], axes.z, shape->size[0]);
    points[2] = along(points[0], axes.x, shape->size[1] / 2);
    if (!is_framed(shape) || shape->kind == SHAPE_MESH) return 0;
    return shape->kind == SHAPE_PARALLELOGRAM                          ? 3
           : shape->kind == SHAPE_FRUSTUM || shape->kind == SHAPE_LINE ? 2
                                                                       : 1;
}

// The longest step from `start` to a skeleton point, at right angles to `skipped` (a unit vector or zero).
static Vec longest_step(const Scene *scene, Vec start, Vec skipped) {
    Vec longest = {0}, points[3];
    vec_each (shape, &scene->shapes) {
        for (int i = skeleton(shape, points); i-- > 0;) {
            Vec step = minus(points[i], start);
            step = along(step, skipped, -dot(step, skipped));
            if (dot(step, step) > dot(longest, longest)) longest = step;
        }
    }
    return longest;
}

static bool lies_in_plane(const Scene *scene, const Shape *shape, Vec start, Vec normal, double tolerance) {
    if (shape->kind == SHAPE_BOX || shape->kind == SHAPE_PLANE) return false;
    Box extent = shape_extent(scene, shape, &(Axes){normal});
    double level = dot(start, normal), spread = greater(extent.high.x - level, level - extent.low.x);
    // A figure is drawn with thin strokes. Bulky shapes in a row are not one.
    if (spread > tolerance * (shape->kind == SHAPE_MESH ? 1 : 60)) return false;
    Vec points[3];
    for (int i = skeleton(shape, points); i-- > 0;)
        if (fabs(dot(points[i], normal) - level) > tolerance) return false;
    return true;
}

// Finds the normal of a plane figure. A straight stem is not one.
static bool is_flat(const Scene *scene, double radius, Vec *normal) {
    const Shape *first = NULL;
    vec_each (shape, &scene->shapes)
        if (!first && is_framed(shape)) first = shape;
    if (!first) return false;
    double tolerance = 2e-3 * radius;
    Vec start = origin_of(&first->at), length = unit(longest_step(scene, start, (Vec){0}));
    Vec width = longest_step(scene, start, length);
    if (norm(width) <= tolerance) return false;
    *normal = unit(cross(length, width));
    if (dot(*normal, xyz(0.1, -1, 10 * (fabs(normal->z) > 0.01))) < 0) *normal = times(*normal, -1);
    vec_each (shape, &scene->shapes)
        if (shape_is_placed(shape) && !lies_in_plane(scene, shape, start, *normal, tolerance)) return false;
    return true;
}

// A block, such as a terrain with walls, has a wide and level foot to stand on.
static bool is_block(const Mesh *mesh) {
    Box whole = empty_box(), foot = empty_box();
    for (size_t i = 0; i < mesh->positions.count; i += 3) {
        Vec point = widened(mesh->positions.at + i);
        if (point.z < whole.low.z) foot = empty_box();
        whole = box_union(whole, (Box){point, point});
        if (point.z == whole.low.z) foot = box_union(foot, (Box){point, point});
    }
    return whole.high.z > whole.low.z &&
           norm(box_size(foot)) > 0.9 * hypot(box_size(whole).x, box_size(whole).y);
}

// A level plane, or a low mesh at the bottom that underlies most of the scene and is no block.
static bool has_own_ground(const Scene *scene, Box all) {
    Vec whole = box_size(all);
    vec_each (shape, &scene->shapes) {
        if (shape->kind == SHAPE_PLANE && fabs(unit(widened(shape->at.head)).z) > 0.5) return true;
        if (shape->kind != SHAPE_MESH) continue;
        Box box = box_of_shape(scene, shape);
        Vec size = box_size(box);
        if (size.x > 0.6 * whole.x && size.y > 0.6 * whole.y && size.z < lesser(size.x, size.y) &&
            box.low.z <= all.low.z + 0.1 * whole.z && !is_block(&scene->meshes.at[shape->detail]))
            return true;
    }
    return false;
}

static Axes camera_axes(double azimuth, double elevation) {
    Vec right = xyz(cos(azimuth), sin(azimuth), 0);
    Vec forward = xyz(-right.y * cos(elevation), right.x * cos(elevation), -sin(elevation));
    return (Axes){right, cross(right, forward), forward};
}

static void aim(View *view, const Scene *scene, const RenderOptions *options, Box box) {
    Vec size = box_size(box), normal;
    if (options->has_camera) {
        view->axes = camera_axes(options->azimuth * DEGREE, options->elevation * DEGREE);
    } else if (is_flat(scene, view->radius, &normal) &&
               (!options->has_bounds || dot(size, absolute(normal)) < 0.25 * view->radius)) {
        view->flat = true;
        view->axes =
            camera_axes(normal.z > 0.9999 ? 0 : atan2(normal.x, -normal.y), asin(lesser(normal.z, 1)));
    } else {
        // A stand is seen from higher up than a tree.
        double spread = smooth_step(1, 5, lesser(size.x, size.y) / size.z);
        view->axes = camera_axes(25 * DEGREE, (13 + 20 * spread) * DEGREE);
    }
}

// How far the framed things reach out of the two sides of the view that lie along `side`.
static void side_reaches(const Scene *framed, Vec side, Vec forward, double tangent, double reaches[2]) {
    Axes outward = {along(side, forward, -tangent), along(times(side, -1), forward, -tangent)};
    Box extent = empty_box();
    vec_each (shape, &framed->shapes)
        if (is_framed(shape)) extent = box_union(extent, shape_extent(framed, shape, &outward));
    reaches[0] = extent.high.x, reaches[1] = extent.high.y;
}

// The nearest place from which everything is in view.
static Vec fitting_eye(const View *view, const Scene *framed, const double tangents[2]) {
    Vec eye = xyz(0, 0, dot(view->centre, view->axes.z) - 1.2 * view->radius);
    for (int i = 0; i < 2; i++) {
        double reaches[2];
        side_reaches(framed, i ? view->axes.y : view->axes.x, view->axes.z, tangents[i], reaches);
        eye.at[i] = (reaches[0] - reaches[1]) / 2;
        eye.z = lesser(eye.z, -(reaches[0] + reaches[1]) / (2 * tangents[i]));
    }
    return combined(&view->axes, eye);
}

static Shape shape_of_box(Box box) {
    Vec centre = box_centre(box), size = box_size(box);
    return (Shape){{{centre.x, centre.y, box.low.z}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                   {size.z, size.x, size.y},
                   .kind = SHAPE_BOX};
}

View view_of(const Scene *scene, const RenderOptions *options, double reserved) {
    Box all;
    scene_bounds(scene, all.low.at, all.high.at);
    Box box = all;
    for (int i = 0; options->has_bounds && i < 3; i++)
        box.low.at[i] = options->low[i], box.high.at[i] = options->high[i];
    bool is_dot = !(norm(box_size(box)) > 0);
    if (is_dot) box = box_grown(box, 0.5);
    double free_width = options->width - reserved;
    View view = {.middle = {free_width / 2, options->height / 2.0},
                 .centre = box_centre(box),
                 .radius = norm(box_size(box)) / 2};
    aim(&view, scene, options, box);
    double pitch = (view.flat ? FLAT_LENS : LENS) / greater(view.middle[0], view.middle[1]);
    Shape frame = shape_of_box(box);
    view.eye = fitting_eye(&view, options->has_bounds || is_dot ? &(Scene){.shapes = {&frame, 1}} : scene,
                           (double[]){FILL * pitch * view.middle[0], FILL * pitch * view.middle[1]});
    view.pitch = pitch / options->zoom;
    view.pixel = view.pitch * dot(minus(view.centre, view.eye), view.axes.z);
    // Just below the lowest shape, which may itself lie flat.
    view.ground = box.low.z - 1e-4 * view.radius;
    view.has_ground = !view.flat && view.eye.z > view.ground && !has_own_ground(scene, all);
    return view;
}

Ray view_ray(const View *view, double x, double y) {
    Vec local = xyz((x - view->middle[0]) * view->pitch, (view->middle[1] - y) * view->pitch, 1);
    return (Ray){view->eye, unit(combined(&view->axes, local)), INFINITY};
}

bool view_project(const View *view, Vec point, double *x, double *y) {
    Vec local = projected(&view->axes, minus(point, view->eye));
    *x = view->middle[0] + local.x / (local.z * view->pitch);
    *y = view->middle[1] - local.y / (local.z * view->pitch);
    return local.z > 0;
}
