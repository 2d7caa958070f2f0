#include "formats/chart_frame.h"

#include <math.h>
#include <stdio.h>

#include "base/decode.h"
#include "formats/export.h"
#include "formats/markup.h"

enum { PLOT_WIDTH = 560, PLOT_HEIGHT = 340, EDGE = 16, GAP = 8, ROW = 20, SWATCH = 12, TICK_LENGTH = 4 };
enum { LEGEND_ROWS = PLOT_HEIGHT / ROW, LONGEST_CATEGORY = 24, TITLE_SIZE = 16 };
enum { PAPER = 0xffffff, INK = 0x24292f };

static const Style GRID = {0xe4e7eb, NO_FILL, 1, 1}, RULE = {0x6b737c, NO_FILL, 1, 1};
static const double SLANT_DEGREES = 40, MIDLINE = SVG_FONT_SIZE / 3.0;

uint32_t plot_color(const Plot *plot, size_t index) {
    // The first seven are Okabe and Ito's, which colour-blind readers tell apart.
    static const uint32_t palette[] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00,
                                       0x56b4e9, 0x000000, 0x8c6d31, 0x6a3d9a, 0x999999};
    if (plot->colors <= COUNT_OF(palette)) return palette[index];
    float rgb[3];
    legend_color(0.92 * index / (plot->colors - 1), rgb);
    return hex_color(rgb, 1);
}

const char *category_name(const Chart *chart, size_t place) {
    return place < chart->category_count ? chart->categories[place] : NULL;
}

static bool is_given(const char *text) { return text && *text; }

static const char *short_category(const Chart *chart, size_t place, Text *text) {
    const char *name = category_name(chart, place), *end = name;
    text->count = 0;
    if (!name) return "";
    for (int length = 0; *end && length < LONGEST_CATEGORY; length++) utf8_next(&end);
    text_format(text, "%.*s%s", (int)(end - name), name, *end ? "\u2026" : "");
    return text->at;
}

static double widest_category(const Plot *plot) {
    Text name = {0};
    double widest = 0;
    for (size_t place = 0; plot->named_x && place < plot->places; place++)
        widest = fmax(widest, svg_text_width(short_category(plot->chart, place, &name)));
    vec_free(&name);
    return widest;
}

static double widest_tick(const Axis *axis) {
    double widest = 0;
    for (size_t i = 0; i < axis->tick_count; i++) widest = fmax(widest, svg_text_width(axis->ticks[i].label));
    return widest;
}

// Short names are thinned out where they are crowded, and long ones are set at a slant.
static bool is_slanted(const Plot *plot, double widest) {
    return widest > 3 * SVG_FONT_SIZE && (widest + GAP) * plot->places > PLOT_WIDTH;
}

// Puts a line of one pixel on one row of pixels.
static double crisp(double place) { return floor(place) + 0.5; }

static void draw_x_label(Plot *plot, double value, const char *label, bool slanted) {
    double x = crisp(axis_place(&plot->x, value)), y = crisp(plot->y.from);
    pen_line(&plot->pen, RULE, (Spot){x, y}, (Spot){x, y + TICK_LENGTH});
    pen_lift(&plot->pen);
    char turn[64] = "";
    if (slanted)
        snprintf(turn, sizeof turn, " transform=\"rotate(%g %.1f %.1f)\"", -SLANT_DEGREES, x, y + GAP);
    svg_text(&plot->pen.svg, x, y + (slanted ? GAP + 2 * MIDLINE : ROW), slanted ? ANCHOR_END : ANCHOR_MIDDLE,
             turn, label);
}

static void draw_categories(Plot *plot) {
    double widest = widest_category(plot);
    bool slanted = is_slanted(plot, widest);
    size_t stride = round_step(fmax(1, (slanted ? ROW : widest + GAP) * plot->places / PLOT_WIDTH));
    Text name = {0};
    for (size_t place = 0; place < plot->places; place += stride)
        draw_x_label(plot, place + 1, short_category(plot->chart, place, &name), slanted);
    vec_free(&name);
}

static void draw_axes(Plot *plot) {
    const Axis *x = &plot->x, *y = &plot->y;
    Pen *pen = &plot->pen;
    for (const Tick *tick = y->ticks; tick < y->ticks + y->tick_count; tick++) {
        double level = crisp(axis_place(y, tick->value));
        pen_line(pen, tick->value == 0 ? RULE : GRID, (Spot){x->from, level}, (Spot){x->to, level});
        pen_lift(pen);
        svg_text(&pen->svg, x->from - GAP, level + MIDLINE, ANCHOR_END, "", tick->label);
    }
    if (plot->named_x) draw_categories(plot);
    size_t stride = 1 + (size_t)((widest_tick(x) + GAP) * x->tick_count / PLOT_WIDTH);
    for (size_t i = 0; !plot->named_x && i < x->tick_count; i += stride) {
        double place = crisp(axis_place(x, x->ticks[i].value));
        if (plot->chart->kind == CHART_SCATTER || plot->chart->kind == CHART_XY)
            pen_line(pen, GRID, (Spot){place, y->to}, (Spot){place, y->from});
        draw_x_label(plot, x->ticks[i].value, x->ticks[i].label, false);
    }
    Spot corner = {crisp(x->from), crisp(y->from)};
    pen_line(pen, RULE, (Spot){corner.x, y->to}, corner);
    pen_line(pen, RULE, corner, (Spot){x->to, corner.y});
    pen_lift(pen);
}

// Of more entries than there are rows, the legend shows evenly spaced ones, as their colours form a scale.
static size_t legend_entry(const Plot *plot, size_t row) {
    return plot->colors <= LEGEND_ROWS ? row : row * (plot->colors - 1) / (LEGEND_ROWS - 1);
}

static double legend_width(const Plot *plot) {
    double widest = 0;
    for (size_t row = 0; row < plot->colors && row < LEGEND_ROWS; row++) {
        const char *name = plot->names[legend_entry(plot, row)];
        if (is_given(name)) widest = fmax(widest, SWATCH + GAP + svg_text_width(name) + EDGE);
    }
    return widest;
}

static void draw_legend(Plot *plot, double left) {
    double top = plot->y.to;
    for (size_t row = 0; row < plot->colors && row < LEGEND_ROWS; row++) {
        size_t entry = legend_entry(plot, row);
        if (!is_given(plot->names[entry])) continue;
        text_format(&plot->pen.svg,
                    "<rect x=\"%g\" y=\"%g\" width=\"%d\" height=\"%d\" rx=\"2\" fill=\"#%06x\"/>\n", left,
                    top, SWATCH, SWATCH, plot_color(plot, entry));
        svg_text(&plot->pen.svg, left + SWATCH + GAP, top + SWATCH / 2.0 + MIDLINE, ANCHOR_START, "",
                 plot->names[entry]);
        top += ROW;
    }
}

static void draw_captions(Plot *plot, const char *x_label, const char *y_label, double below) {
    Text *svg = &plot->pen.svg, attributes = {0};
    if (is_given(plot->chart->title)) {
        text_format(&attributes, " font-size=\"%d\" font-weight=\"bold\"", TITLE_SIZE);
        svg_text(svg, plot->x.from, EDGE + TITLE_SIZE, ANCHOR_START, attributes.at, plot->chart->title);
    }
    if (is_given(y_label)) {
        attributes.count = 0;
        double x = EDGE + SVG_FONT_SIZE - MIDLINE, y = (plot->y.from + plot->y.to) / 2;
        text_format(&attributes, " transform=\"rotate(-90 %.1f %.1f)\"", x, y);
        svg_text(svg, x, y, ANCHOR_MIDDLE, attributes.at, y_label);
    }
    if (is_given(x_label))
        svg_text(svg, (plot->x.from + plot->x.to) / 2, below += ROW, ANCHOR_MIDDLE, "", x_label);
    if (plot->hidden) {
        char note[80];
        snprintf(note, sizeof note, "Not shown: %zu value%s that this chart has no place for", plot->hidden,
                 plot->hidden == 1 ? "" : "s");
        svg_text(svg, plot->x.from, below + ROW, ANCHOR_START, " font-size=\"11\"", note);
    }
    vec_free(&attributes);
}

void draw_frame(Plot *plot) {
    const Chart *chart = plot->chart;
    bool pie = chart->kind == CHART_PIE;
    const char *x_label = pie ? NULL : chart->x_label, *y_label = pie ? NULL : chart->y_label;
    double widest = widest_category(plot), slant = SLANT_DEGREES * M_PI / 180;
    double slanted = is_slanted(plot, widest) ? widest : 0;
    double overhang = fmax(slanted * cos(slant), fmax(widest_tick(&plot->x), slanted ? 0 : widest) / 2);
    double left = (is_given(y_label) ? ROW : 0) + (pie ? 0 : widest_tick(&plot->y) + GAP);
    plot->x.from = ceil(EDGE + fmax(left, overhang));
    plot->x.to = plot->x.from + (pie ? PLOT_HEIGHT : PLOT_WIDTH);
    plot->y.to = EDGE + (is_given(chart->title) ? TITLE_SIZE + ROW : GAP);
    plot->y.from = plot->y.to + PLOT_HEIGHT;

    double legend = ceil(plot->x.to + fmax(ROW + GAP, slanted ? 0 : overhang + GAP));
    double title =
        is_given(chart->title) ? 1.08 * svg_text_width(chart->title) * TITLE_SIZE / SVG_FONT_SIZE : 0;
    double below = plot->y.from + (pie ? 0 : ROW + slanted * sin(slant));
    svg_begin(&plot->pen.svg, fmax(legend + legend_width(plot), plot->x.from + title + EDGE),
              below + ROW * (is_given(x_label) + (plot->hidden > 0)) + EDGE, PAPER, INK);
    draw_captions(plot, x_label, y_label, below);
    draw_legend(plot, legend);
    if (!pie) draw_axes(plot);
}
