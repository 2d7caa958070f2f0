// A scene as a line drawing: segments are strokes and other shapes are filled outlines, drawn from
// back to front. Shapes here are projected already: x runs to the right, y upward, z to the viewer.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/export.h"
#include "formats/markup.h"
#include "formats/pen.h"
#include "formats/projection.h"

enum {
    DRAWING_SIZE = 800,
    MARGIN = 20,
    OUTLINE_SIDES = 32,
    LEGEND_HEIGHT = 200,
    LEGEND_BAR = 16,
    LEGEND_STOPS = 8
};
enum { LIGHT = 0xffffff, DARK = 0x1d232a };

// In pixels.
static const double THINNEST_STROKE = 0.7, OUTLINE_WIDTH = 0.6, POINT_RADIUS = 2, LABEL_INDENT = 5;
static const double THICK_STROKE = 4, EDGE_WIDTH = 1;

// A run of segments or a single other shape; or one triangle of a mesh.
typedef struct {
    uint32_t first, count;
    double depth;
} Item;

typedef VEC(Item) Items;

typedef struct {
    Export export;
    Projection projection;
    double left, top, scale; // from the projection to the paper
    Spot size;               // of the paper, without a legend
    uint32_t paper, ink;
    Pen pen;
    Mesh mesh;
    Items triangles;
    bool is_tangled;
} Drawing;

static double length_of(const float v[3]) {
    return sqrt((double)v[0] * v[0] + (double)v[1] * v[1] + (double)v[2] * v[2]);
}

static Shape shape_at(const Drawing *drawing, size_t index) {
    return project_shape(&drawing->projection, &drawing->export.scene->shapes.at[index]);
}

static bool is_drawn(const Drawing *drawing, const Shape *shape) {
    if (shape->kind == SHAPE_PLANE || !shape_is_placed(shape)) return false;
    // A segment without a diameter is still a line.
    if (shape->flags & SHAPE_SEGMENT) return shape->size[0] != 0;
    return shape->kind == SHAPE_LABEL || form_of(&drawing->export, shape)->vertices;
}

static double segment_diameter(const Shape *shape) {
    return (fabsf(shape->size[1]) + fabsf(shape->size[2])) *
           (length_of(shape->at.left) + length_of(shape->at.up)) / 2;
}

// With round ends, a segment that is wider than long would look like a ball.
static bool is_stroke(const Drawing *drawing, const Shape *shape) {
    if (shape->kind != SHAPE_FRUSTUM || !(shape->flags & SHAPE_SEGMENT)) return shape->kind == SHAPE_LINE;
    double diameter = segment_diameter(shape);
    return diameter <= 1.001 * fabsf(shape->size[0]) * length_of(shape->at.head) ||
           diameter < drawing->export.extent / 100;
}

static void far_end(const Shape *stroke, double end[3]) {
    placement_point(&stroke->at,
                    stroke->kind == SHAPE_LINE ? stroke->size : (const float[]){0, 0, stroke->size[0]}, end);
}

static Spot spot_of(const Drawing *drawing, double x, double y) {
    return (Spot){MARGIN + (x - drawing->left) * drawing->scale,
                  MARGIN + (drawing->top - y) * drawing->scale};
}

static Tint tint_of(const Drawing *drawing, const Shape *shape) {
    return export_tint(&drawing->export, &drawing->export.scene->materials.at[shape->material]);
}

static double lightness(Tint tint) { return 0.3 * tint.rgb[0] + 0.59 * tint.rgb[1] + 0.11 * tint.rgb[2]; }

// Labels are white and lines black by default, and must show on either paper.
static uint32_t legible_color(const Drawing *drawing, Tint tint) {
    bool faint = drawing->paper == LIGHT ? lightness(tint) > 0.8 : lightness(tint) < 0.1;
    return faint ? drawing->ink : hex_color(tint.rgb, 1);
}

static void draw_stroke(Drawing *drawing, const Shape *shape) {
    Tint tint = tint_of(drawing, shape);
    Style style = {legible_color(drawing, tint), NO_FILL, 1, tint.alpha};
    if (shape->kind != SHAPE_LINE) {
        style.stroke = hex_color(tint.rgb, 1);
        style.width = round(100 * fmax(segment_diameter(shape) * drawing->scale, THINNEST_STROKE)) / 100;
    }
    double end[3];
    far_end(shape, end);
    Spot from = spot_of(drawing, shape->at.origin[0], shape->at.origin[1]),
         to = spot_of(drawing, end[0], end[1]);
    if (drawing->is_tangled && style.width >= THICK_STROKE && tint.alpha >= 1) {
        Style edge = {hex_color(tint.rgb, 0.4F), NO_FILL, style.width + 2 * EDGE_WIDTH, 1, true};
        pen_line(&drawing->pen, edge, from, to);
    }
    pen_line(&drawing->pen, style, from, to);
}

static Style outlined(Tint tint) {
    return (Style){hex_color(tint.rgb, 0.65F), hex_color(tint.rgb, 1), OUTLINE_WIDTH, tint.alpha};
}

// The outline of a stretched sphere is an ellipse, whose axes are the eigenvectors of M times M transposed.
static void draw_sphere(Drawing *drawing, const Shape *shape) {
    const float *axes[] = {shape->at.left, shape->at.up, shape->at.head};
    double xx = 0, xy = 0, yy = 0, radius = fabsf(shape->size[0]) * drawing->scale;
    for (int i = 0; i < 3; i++) {
        double x = axes[i][0], y = axes[i][1];
        xx += x * x, xy += x * y, yy += y * y;
    }
    double mean = (xx + yy) / 2, spread = hypot((xx - yy) / 2, xy);
    pen_ellipse(&drawing->pen, outlined(tint_of(drawing, shape)),
                spot_of(drawing, shape->at.origin[0], shape->at.origin[1]),
                (Spot){radius * sqrt(mean + spread), radius * sqrt(fmax(mean - spread, 0))},
                -atan2(2 * xy, xx - yy) * 90 / M_PI);
}

static void make_mesh(Drawing *drawing, const Shape *shape) {
    mesh_of_shape(drawing->export.scene, shape, OUTLINE_SIDES, 0, &drawing->mesh);
    mesh_place(&drawing->mesh, &shape->at, shape->at.origin);
}

static Spot vertex_spot(const Drawing *drawing, const Shape *shape, size_t vertex) {
    const float *position = drawing->mesh.positions.at + 3 * vertex;
    return spot_of(drawing, shape->at.origin[0] + position[0], shape->at.origin[1] + position[1]);
}

static int compare_numbers(double a, double b) { return (a > b) - (a < b); }

static int compare_spots(const void *first, const void *second) {
    const Spot *a = first, *b = second;
    return a->x != b->x ? compare_numbers(a->x, b->x) : compare_numbers(a->y, b->y);
}

static bool turns_left(Spot a, Spot b, Spot c) {
    return (b.x - a.x) * (c.y - a.y) > (b.y - a.y) * (c.x - a.x);
}

// Andrew's monotone chain: along the sorted spots and back again.
static size_t convex_hull(Spot *spots, size_t count, Spot *hull) {
    qsort(spots, count, sizeof *spots, compare_spots);
    size_t size = 0, kept = 1;
    for (size_t step = 0; step < 2 * count - 1; step++) {
        if (step == count) kept = size;
        Spot next = spots[step < count ? step : 2 * count - 2 - step];
        while (size > kept && !turns_left(hull[size - 2], hull[size - 1], next)) size--;
        hull[size++] = next;
    }
    return size - 1;
}

// Lit from above the viewer's left shoulder. A face that is seen square on keeps its colour.
static float shade_of(const float normal[3]) {
    float facing = (normal[2] < 0 ? -1 : 1) * (normal[2] + 0.8F * normal[1] - 0.3F * normal[0]);
    return roundf(64 * (0.6F + 0.4F * within_unit(facing))) / 64;
}

// For a frustum or a parallelogram.
static void draw_outline(Drawing *drawing, const Shape *shape) {
    enum { RING_VERTICES = 2 * (OUTLINE_SIDES + 1) };
    make_mesh(drawing, shape);
    Spot spots[RING_VERTICES], hull[2 * RING_VERTICES];
    size_t count = 0;
    for (; count < RING_VERTICES && 3 * count < drawing->mesh.positions.count; count++)
        spots[count] = vertex_spot(drawing, shape, count);
    if (!count) return;
    Tint tint = tint_of(drawing, shape);
    if (shape->kind == SHAPE_PARALLELOGRAM && drawing->mesh.triangles.count) {
        float normal[3];
        mesh_face_normal(&drawing->mesh, drawing->mesh.triangles.at, normal);
        for (int channel = 0; channel < 3; channel++) tint.rgb[channel] *= shade_of(normal);
    }
    // Within one path, an outline would show through the shapes in front of it.
    pen_lift(&drawing->pen);
    pen_polygon(&drawing->pen, outlined(tint), hull, convex_hull(spots, count, hull));
}

static int compare_depths(const void *first, const void *second) {
    const Item *a = first, *b = second;
    return a->depth != b->depth ? compare_numbers(a->depth, b->depth) : compare_numbers(a->first, b->first);
}

static void sort_back_to_front(const Drawing *drawing, Items *items) {
    if (items->count && !drawing->projection.flat)
        qsort(items->at, items->count, sizeof(Item), compare_depths);
}

static void draw_triangle(Drawing *drawing, const Shape *shape, const uint32_t corners[3]) {
    float normal[3];
    mesh_face_normal(&drawing->mesh, corners, normal);
    if (shape->kind == SHAPE_BOX && normal[2] <= 0) return;
    float rgb[3] = {0};
    Tint tint = tint_of(drawing, shape);
    Spot spots[3];
    for (int i = 0; i < 3; i++) {
        spots[i] = vertex_spot(drawing, shape, corners[i]);
        Tint vertex = vertex_tint(&drawing->mesh, corners[i], tint);
        for (int channel = 0; channel < 3; channel++) rgb[channel] += vertex.rgb[channel] / 3;
    }
    // A stroke in the same colour closes the seams that smoothing leaves between triangles.
    uint32_t color = hex_color(rgb, shade_of(normal));
    pen_polygon(&drawing->pen, (Style){color, color, OUTLINE_WIDTH, tint.alpha}, spots, 3);
}

// For a box or a mesh.
static void draw_faces(Drawing *drawing, const Shape *shape) {
    make_mesh(drawing, shape);
    const Mesh *mesh = &drawing->mesh;
    drawing->triangles.count = 0;
    for (size_t first = 0; first < mesh->triangles.count; first += 3) {
        double depth = 0;
        for (int i = 0; i < 3; i++)
            depth += mesh->positions.at[3 * (size_t)mesh->triangles.at[first + i] + 2];
        vec_push(&drawing->triangles, (Item){first, 1, depth});
    }
    sort_back_to_front(drawing, &drawing->triangles);
    vec_each (triangle, &drawing->triangles) {
        draw_triangle(drawing, shape, mesh->triangles.at + triangle->first);
        outfile_drain(&drawing->export.file, &drawing->pen.svg);
    }
}

static void draw_mark(Drawing *drawing, const Shape *shape) {
    Spot spot = spot_of(drawing, shape->at.origin[0], shape->at.origin[1]);
    uint32_t color = legible_color(drawing, tint_of(drawing, shape));
    if (shape->kind == SHAPE_POINT) {
        pen_ellipse(&drawing->pen, (Style){color, color, 0, 1}, spot, (Spot){POINT_RADIUS, POINT_RADIUS}, 0);
        return;
    }
    char fill[32];
    snprintf(fill, sizeof fill, " fill=\"#%06x\"", color);
    pen_lift(&drawing->pen);
    svg_text(&drawing->pen.svg, spot.x + LABEL_INDENT, spot.y + SVG_FONT_SIZE / 3.0, ANCHOR_START, fill,
             drawing->export.scene->labels.at[shape->detail]);
}

static void draw_shape(Drawing *drawing, const Shape *shape) {
    if (is_stroke(drawing, shape))
        draw_stroke(drawing, shape);
    else if (shape->kind == SHAPE_SPHERE)
        draw_sphere(drawing, shape);
    else if (shape->kind == SHAPE_FRUSTUM || shape->kind == SHAPE_PARALLELOGRAM)
        draw_outline(drawing, shape);
    else if (shape->kind == SHAPE_BOX || shape->kind == SHAPE_MESH)
        draw_faces(drawing, shape);
    else
        draw_mark(drawing, shape);
    outfile_drain(&drawing->export.file, &drawing->pen.svg);
}

typedef struct {
    double low[3], high[3];
} Box;

static Box empty_box(void) {
    return (Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static void widen(Box *box, const double point[3], double reach) {
    for (int i = 0; i < 3; i++) {
        if (point[i] - reach < box->low[i]) box->low[i] = point[i] - reach;
        if (point[i] + reach > box->high[i]) box->high[i] = point[i] + reach;
    }
}

// Widens the box by a shape that is no stroke, and tells where the shape comes in the order of drawing.
static double survey_solid(const Drawing *drawing, const Shape *shape, Box *box) {
    Box own;
    shape_bounds(drawing->export.scene, shape, own.low, own.high);
    widen(box, own.low, 0);
    widen(box, own.high, 0);
    // Text goes on top. A box or a mesh may be the ground, which everything on it must cover.
    if (shape->kind == SHAPE_LABEL) return INFINITY;
    return shape->kind == SHAPE_MESH || shape->kind == SHAPE_BOX ? own.low[2]
                                                                 : (own.low[2] + own.high[2]) / 2;
}

// Lists what is to be drawn, and finds the box around it.
static Box survey(const Drawing *drawing, Items *items) {
    const Scene *scene = drawing->export.scene;
    Box box = empty_box();
    double end[3] = {NAN}, same_place = 1e-6 * drawing->export.extent;
    for (size_t i = 0; i < scene->shapes.count; i++) {
        if (!is_drawn(drawing, &scene->shapes.at[i])) continue;
        Shape shape = shape_at(drawing, i);
        const double *start = shape.at.origin;
        if (!is_stroke(drawing, &shape)) {
            vec_push(items, (Item){i, 1, survey_solid(drawing, &shape, &box)});
            end[0] = NAN;
            continue;
        }
        bool continues =
            fabs(start[0] - end[0]) + fabs(start[1] - end[1]) + fabs(start[2] - end[2]) <= same_place;
        if (!continues || drawing->is_tangled || vec_last(items).first + vec_last(items).count != i)
            vec_push(items, (Item){i});
        far_end(&shape, end);
        double radius = shape.kind == SHAPE_LINE ? 0 : segment_diameter(&shape) / 2;
        widen(&box, start, radius);
        widen(&box, end, radius);
        Item *run = &vec_last(items);
        run->count++;
        run->depth += ((start[2] + end[2]) / 2 - run->depth) / run->count;
    }
    return items->count ? box : (Box){0};
}

// Thick strokes that cover much of the paper would merge into a blot. They are then sorted one by one, and
// given dark edges that show which lies in front.
static bool is_tangled(const Drawing *drawing) {
    enum { MOST_SHAPES = 20000 };
    size_t count = drawing->export.scene->shapes.count;
    if (drawing->projection.flat || count > MOST_SHAPES) return false;
    double covered = 0;
    for (size_t i = 0; i < count; i++) {
        Shape shape = shape_at(drawing, i);
        if (shape.kind != SHAPE_FRUSTUM || !is_drawn(drawing, &shape) || !is_stroke(drawing, &shape))
            continue;
        double width = segment_diameter(&shape) * drawing->scale;
        if (width >= THICK_STROKE)
            covered +=
                width * fabsf(shape.size[0]) * hypotf(shape.at.head[0], shape.at.head[1]) * drawing->scale;
    }
    return covered > DRAWING_SIZE * DRAWING_SIZE / 4.0;
}

// XL's default colour is a pale yellow, which would be lost on white.
static void choose_paper(Drawing *drawing) {
    double pale = 0;
    vec_each (shape, &drawing->export.scene->shapes)
        if (shape->flags & SHAPE_SEGMENT) pale += lightness(tint_of(drawing, shape)) > 0.8 ? 1 : -1;
    drawing->paper = pale > 0 ? DARK : LIGHT;
    drawing->ink = pale > 0 ? LIGHT : DARK;
}

static void fit_paper(Drawing *drawing, Box box) {
    double width = box.high[0] - box.low[0], height = box.high[1] - box.low[1];
    drawing->left = box.low[0], drawing->top = box.high[1];
    drawing->scale = fmax(width, height) > 1e-300 ? DRAWING_SIZE / fmax(width, height) : 1;
    drawing->size =
        (Spot){round(width * drawing->scale) + 2 * MARGIN, round(height * drawing->scale) + 2 * MARGIN};
    const Scene *scene = drawing->export.scene;
    vec_each (shape, &scene->shapes) {
        if (shape->kind != SHAPE_LABEL || !shape_is_placed(shape)) continue;
        double start =
            spot_of(drawing, project_shape(&drawing->projection, shape).at.origin[0], 0).x + LABEL_INDENT;
        drawing->size.x = fmax(drawing->size.x,
                               ceil(start + svg_text_width(scene->labels.at[shape->detail]) + MARGIN / 2.0));
    }
}

static void draw_legend(Drawing *drawing, double left) {
    const Scene *scene = drawing->export.scene;
    Text *svg = &drawing->pen.svg;
    const double top = MARGIN + 2 * SVG_FONT_SIZE;
    svg_text(svg, left, MARGIN + SVG_FONT_SIZE, ANCHOR_START, "", scene->legend.title);
    text_add(svg, "<linearGradient id=\"scale\" x1=\"0\" y1=\"1\" x2=\"0\" y2=\"0\">");
    for (int stop = 0; stop <= LEGEND_STOPS; stop++) {
        float share = (float)stop / LEGEND_STOPS, rgb[3];
        legend_color(share, rgb);
        text_format(svg, "<stop offset=\"%g\" stop-color=\"#%06x\"/>", share, hex_color(rgb, 1));
    }
    text_format(
        svg, "</linearGradient>\n<rect x=\"%g\" y=\"%g\" width=\"%d\" height=\"%d\" fill=\"url(#scale)\"/>\n",
        left, top, LEGEND_BAR, LEGEND_HEIGHT);
    for (int half = 0; half <= 2; half++) {
        char number[32];
        snprintf(number, sizeof number, "%.4g",
                 scene->legend.high * (2 - half) / 2 + scene->legend.low * half / 2);
        svg_text(svg, left + LEGEND_BAR + LABEL_INDENT,
                 top + LEGEND_HEIGHT * half / 2.0 + SVG_FONT_SIZE / 3.0, ANCHOR_START, "", number);
    }
}

static void begin_paper(Drawing *drawing) {
    const char *legend = drawing->export.scene->legend.title;
    Spot size = drawing->size;
    if (legend) {
        size.x += ceil(fmax(svg_text_width(legend), LEGEND_BAR + svg_text_width("-0.000e+00")) + MARGIN);
        size.y = fmax(size.y, LEGEND_HEIGHT + 2 * (MARGIN + SVG_FONT_SIZE));
    }
    svg_begin(&drawing->pen.svg, size.x, size.y, drawing->paper, drawing->ink);
    if (legend) draw_legend(drawing, drawing->size.x);
    text_add(&drawing->pen.svg, "<g stroke-linecap=\"round\" stroke-linejoin=\"round\">\n");
}

bool write_svg(const Scene *scene, const ExportOptions *options, const char *path, Text *error) {
    Drawing drawing = {0};
    if (!export_begin(&drawing.export, scene, options, path, error)) return false;
    drawing.projection = choose_projection(scene, options);
    Items items = {0};
    fit_paper(&drawing, survey(&drawing, &items));
    drawing.is_tangled = is_tangled(&drawing);
    if (drawing.is_tangled) items.count = 0, survey(&drawing, &items);
    sort_back_to_front(&drawing, &items);
    choose_paper(&drawing);
    begin_paper(&drawing);
    vec_each (item, &items) {
        for (size_t i = 0; i < item->count; i++) {
            Shape shape = shape_at(&drawing, item->first + i);
            draw_shape(&drawing, &shape);
        }
    }
    pen_lift(&drawing.pen);
    text_add(&drawing.pen.svg, "</g>\n</svg>\n");
    outfile_drain(&drawing.export.file, &drawing.pen.svg);
    vec_free(&items);
    vec_free(&drawing.triangles);
    vec_free(&drawing.pen.svg);
    mesh_free(&drawing.mesh);
    return export_end(&drawing.export, true, error);
}
