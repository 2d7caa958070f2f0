#include "formats/pen.h"

#include "formats/digits.h"

// Some viewers refuse a very long attribute.
enum { MOST_POINTS = 20000, DECIMALS = 2 };

static const double SAME_SPOT = 0.002, SAME_DIRECTION = 1e-5;

static void put_number(Pen *pen, char lead, double number) {
    vec_reserve(&pen->svg, 1 + NUMBER_ROOM);
    char *out = pen->svg.at + pen->svg.count;
    *out = lead;
    pen->svg.count = put_decimal(out + 1, number, DECIMALS) - pen->svg.at;
}

static void put_spot(Pen *pen, char command, Spot spot) {
    put_number(pen, command, spot.x);
    put_number(pen, ' ', spot.y);
    pen->written = pen->reached = spot;
    pen->points++;
}

static void release(Pen *pen) {
    if (pen->holding) put_spot(pen, 'L', pen->reached);
    pen->holding = false;
}

void pen_lift(Pen *pen) {
    release(pen);
    if (pen->points) text_add(&pen->svg, "\"/>\n");
    pen->points = 0;
}

static void open_element(Pen *pen, const char *name, Style style) {
    pen_lift(pen);
    text_format(&pen->svg, "<%s stroke=\"#%06x\" stroke-width=\"%.3g\"", name, style.stroke, style.width);
    if (style.fill == NO_FILL)
        text_add(&pen->svg, " fill=\"none\"");
    else
        text_format(&pen->svg, " fill=\"#%06x\"", style.fill);
    if (style.has_flat_ends) text_add(&pen->svg, " stroke-linecap=\"butt\"");
    if (style.opacity < 1) text_format(&pen->svg, " opacity=\"%.3g\"", style.opacity);
}

static void take_style(Pen *pen, Style style) {
    bool same = style.stroke == pen->style.stroke && style.fill == pen->style.fill &&
                style.width == pen->style.width && style.opacity == pen->style.opacity &&
                style.has_flat_ends == pen->style.has_flat_ends;
    if (same && pen->points && pen->points < MOST_POINTS) return;
    open_element(pen, "path", style);
    text_add(&pen->svg, " d=\"");
    pen->style = style;
}

static bool goes_straight_on(const Pen *pen, Spot to) {
    Spot held = {pen->reached.x - pen->written.x, pen->reached.y - pen->written.y};
    Spot next = {to.x - pen->reached.x, to.y - pen->reached.y};
    return fabs(held.x * next.y - held.y * next.x) < SAME_DIRECTION * (held.x * next.x + held.y * next.y);
}

void pen_line(Pen *pen, Style style, Spot from, Spot to) {
    take_style(pen, style);
    if (!pen->points || fabs(from.x - pen->reached.x) + fabs(from.y - pen->reached.y) > SAME_SPOT) {
        release(pen);
        put_spot(pen, 'M', from);
    }
    if (!goes_straight_on(pen, to)) release(pen);
    pen->reached = to;
    pen->holding = true;
}

void pen_polygon(Pen *pen, Style style, const Spot *corners, size_t count) {
    take_style(pen, style);
    // Polygons of one path that wind in opposite ways would cancel where they overlap.
    double area = 0;
    for (size_t i = 0; i < count; i++) {
        Spot here = corners[i], next = corners[(i + 1) % count];
        area += here.x * next.y - here.y * next.x;
    }
    for (size_t i = 0; i < count; i++) put_spot(pen, i ? 'L' : 'M', corners[area < 0 ? count - 1 - i : i]);
    text_add(&pen->svg, "Z");
}

void pen_ellipse(Pen *pen, Style style, Spot middle, Spot radii, double degrees) {
    bool round = fabs(radii.x - radii.y) < 0.01;
    open_element(pen, round ? "circle" : "ellipse", style);
    text_format(&pen->svg, " cx=\"%.2f\" cy=\"%.2f\"", middle.x, middle.y);
    if (round)
        text_format(&pen->svg, " r=\"%.2f\"/>\n", radii.x);
    else
        text_format(&pen->svg, " rx=\"%.2f\" ry=\"%.2f\" transform=\"rotate(%.2f %.2f %.2f)\"/>\n", radii.x,
                    radii.y, degrees, middle.x, middle.y);
}
