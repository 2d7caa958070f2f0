// The marks of each kind of chart.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/outfile.h"
#include "formats/chart_frame.h"
#include "formats/markup.h"

enum { X_TICKS = 10, Y_TICKS = 8, MOST_MARKED_POINTS = 40, MOST_BINS = 60, WHITE = 0xffffff };

// In pixels, and the part of its place that a group of bars fills.
static const double LINE_WIDTH = 2, WHISKER = 4, FINEST_DETAIL = 0.25, BAR_SHARE = 0.8;

static bool is_stacked(const Chart *chart) {
    return chart->kind == CHART_STACKED_AREA || chart->kind == CHART_STACKED_BAR;
}
static bool has_bars(const Chart *chart) {
    return chart->kind == CHART_BAR || chart->kind == CHART_STACKED_BAR;
}
static bool has_own_x(const Chart *chart) { return chart->kind == CHART_SCATTER || chart->kind == CHART_XY; }

static double x_of(const Plot *plot, const ChartSeries *series, size_t i) {
    return series->x && has_own_x(plot->chart) ? series->x[i] : (double)i + 1;
}

static bool is_shown(const Plot *plot, const ChartSeries *series, size_t i) {
    return i < series->count && axis_shows(&plot->x, x_of(plot, series, i)) &&
           axis_shows(&plot->y, series->y[i]);
}

static double error_of(const Plot *plot, const ChartSeries *series, size_t i) {
    bool wanted = series->error && plot->chart->kind != CHART_AREA && !is_stacked(plot->chart);
    return wanted && isfinite(series->error[i]) ? fabs(series->error[i]) : 0;
}

static Spot spot_of(const Plot *plot, double x, double y) {
    return (Spot){axis_place(&plot->x, x), axis_place(&plot->y, y)};
}

// What the earlier series of a stack have piled up at one place, above and below zero.
typedef struct {
    double above, below;
} Pile;

typedef struct {
    double from, to;
} Span;

static Span next_span(const Plot *plot, const ChartSeries *series, size_t i, Pile *piles) {
    double y = is_shown(plot, series, i) ? series->y[i] : 0;
    if (!is_stacked(plot->chart)) return (Span){0, y};
    double *level = y < 0 ? &piles[i].below : &piles[i].above, from = *level;
    return (Span){from, *level += y};
}

static void range_axes(Plot *plot) {
    const Chart *chart = plot->chart;
    Pile *piles = allocate(plot->places, sizeof *piles);
    for (const ChartSeries *series = chart->series; series < chart->series + chart->series_count; series++) {
        for (size_t i = 0; i < series->count; i++) {
            if (!is_shown(plot, series, i)) {
                plot->hidden += !isnan(series->y[i]) && !isnan(x_of(plot, series, i));
                continue;
            }
            double y = next_span(plot, series, i, piles).to;
            for (int side = -1; side <= 1; side++)
                axis_include(&plot->y, y + side * error_of(plot, series, i));
            axis_include(&plot->x, x_of(plot, series, i));
        }
    }
    free(piles);
    // An area or a bar means nothing unless it starts at zero. On a log axis the least must still show.
    if (chart->kind < CHART_LINE) axis_include(&plot->y, chart->y_log ? plot->y.low / 2 : 0);
    if (!has_own_x(chart)) {
        double room = has_bars(chart) || plot->places < 2 ? 0.5 : 0;
        axis_include(&plot->x, 1 - room);
        axis_include(&plot->x, plot->places + room);
    }
    plot->x.whole = !has_own_x(chart);
    plot->named_x = !has_own_x(chart) && chart->category_count;
    axis_settle(&plot->x, X_TICKS, has_own_x(chart));
    // Keeps the first error bar off the y axis.
    if (chart->series_count && chart->series->error && !has_bars(chart)) axis_pad(&plot->x, 0.03);
    axis_settle(&plot->y, Y_TICKS, true);
}

static void draw_rectangle(Plot *plot, Style style, Spot first, Spot second) {
    pen_polygon(&plot->pen, style, (Spot[]){first, {second.x, first.y}, second, {first.x, second.y}}, 4);
}

static void draw_error_bar(Plot *plot, uint32_t color, double x, double y, double error) {
    if (error == 0) return;
    Style style = {color, NO_FILL, 1.2F, 1};
    Spot ends[] = {spot_of(plot, x, y - error), spot_of(plot, x, y + error)};
    pen_line(&plot->pen, style, ends[0], ends[1]);
    for (const Spot *end = ends; end < ends + 2; end++)
        pen_line(&plot->pen, style, (Spot){end->x - WHISKER, end->y}, (Spot){end->x + WHISKER, end->y});
}

static void draw_bars(Plot *plot, size_t index, Pile *piles) {
    const ChartSeries *series = &plot->chart->series[index];
    bool stacked = is_stacked(plot->chart);
    double width = BAR_SHARE / (stacked ? 1 : plot->chart->series_count);
    double shift = 1 - BAR_SHARE / 2 + (stacked ? 0 : index * width);
    uint32_t color = plot_color(plot, index);
    for (size_t i = 0; i < series->count; i++) {
        if (!is_shown(plot, series, i)) continue;
        Span span = next_span(plot, series, i, piles);
        draw_rectangle(plot, (Style){color, color, 0, 1}, spot_of(plot, i + shift, span.from),
                       spot_of(plot, i + shift + width, span.to));
    }
    for (size_t i = 0; i < series->count; i++)
        if (is_shown(plot, series, i))
            draw_error_bar(plot, 0, i + shift + width / 2, series->y[i], error_of(plot, series, i));
}

static void draw_area(Plot *plot, size_t index, Pile *piles) {
    const ChartSeries *series = &plot->chart->series[index];
    bool stacked = is_stacked(plot->chart);
    uint32_t color = plot_color(plot, index);
    Spot *outline = allocate(2 * plot->places, sizeof *outline);
    // In a stack a missing value counts as zero, since other series lie on it.
    for (size_t first = 0, end; first < plot->places; first = end + 1) {
        for (end = first; end < plot->places && (stacked || is_shown(plot, series, end));) end++;
        for (size_t i = first; i < end; i++) {
            Span span = next_span(plot, series, i, piles);
            outline[i - first] = spot_of(plot, i + 1, span.to);
            outline[2 * end - first - 1 - i] = spot_of(plot, i + 1, span.from);
        }
        if (end > first)
            pen_polygon(&plot->pen, (Style){color, color, 0.5F, stacked ? 0.9F : 0.3F}, outline,
                        2 * (end - first));
    }
    free(outline);
}

static void draw_line(Plot *plot, size_t index) {
    const ChartSeries *series = &plot->chart->series[index];
    Style style = {plot_color(plot, index), NO_FILL, LINE_WIDTH, 1};
    Spot last = {0};
    for (size_t i = 0; i < series->count; i++) {
        if (!is_shown(plot, series, i)) continue;
        Spot spot = spot_of(plot, x_of(plot, series, i), series->y[i]);
        if (i && is_shown(plot, series, i - 1)) {
            if (hypot(spot.x - last.x, spot.y - last.y) < FINEST_DETAIL && is_shown(plot, series, i + 1))
                continue;
            pen_line(&plot->pen, style, last, spot);
        }
        last = spot;
    }
}

static void draw_points(Plot *plot, size_t index) {
    const ChartSeries *series = &plot->chart->series[index];
    ChartKind kind = plot->chart->kind;
    uint32_t color = plot_color(plot, index);
    bool few = series->count <= MOST_MARKED_POINTS;
    bool all = kind == CHART_SCATTER || (few && kind != CHART_AREA);
    double radius = !few ? 2.2 : kind == CHART_SCATTER ? 3.5 : 3;
    for (size_t i = 0; i < series->count; i++) {
        if (!is_shown(plot, series, i)) continue;
        double x = x_of(plot, series, i);
        draw_error_bar(plot, color, x, series->y[i], error_of(plot, series, i));
        // A line cannot show a point that has no neighbour.
        if (all || (!(i && is_shown(plot, series, i - 1)) && !is_shown(plot, series, i + 1)))
            pen_ellipse(&plot->pen, (Style){color, color, 0, all && !few ? 0.6F : 1},
                        spot_of(plot, x, series->y[i]), (Spot){radius, radius}, 0);
    }
}

static void begin_marks(Plot *plot) {
    draw_frame(plot);
    text_add(&plot->pen.svg, "<g class=\"marks\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n");
}

static void draw_series(Plot *plot) {
    const Chart *chart = plot->chart;
    range_axes(plot);
    begin_marks(plot);
    Pile *piles = allocate(plot->places, sizeof *piles);
    for (size_t i = 0; chart->kind < CHART_LINE && i < chart->series_count; i++)
        (has_bars(chart) ? draw_bars : draw_area)(plot, i, piles);
    for (size_t i = 0; !has_bars(chart) && !is_stacked(chart) && i < chart->series_count; i++) {
        if (chart->kind != CHART_SCATTER) draw_line(plot, i);
        draw_points(plot, i);
    }
    free(piles);
}

// Of equal width, on a log axis in the logarithm. A bin holds its lower edge, and the last also its upper.
typedef struct {
    bool log;
    double start, width;
    size_t count;
} Bins;

static double bin_edge(const Bins *bins, double index) {
    double edge = bins->start + index * bins->width;
    return bins->log ? pow(10, edge) : edge;
}

static size_t bin_of(const Bins *bins, double value) {
    double index = floor(((bins->log ? log10(value) : value) - bins->start) / bins->width + 1e-9);
    return (size_t)fmin(fmax(index, 0), bins->count - 1);
}

static Bins choose_bins(Plot *plot) {
    const Chart *chart = plot->chart;
    bool whole = !chart->x_log;
    for (const ChartSeries *series = chart->series; series < chart->series + chart->series_count; series++) {
        for (const double *value = series->y; value && value < series->y + series->count; value++) {
            axis_include(&plot->x, *value);
            if (axis_shows(&plot->x, *value))
                whole = whole && *value == floor(*value);
            else
                plot->hidden += !isnan(*value);
        }
    }
    if (!plot->x.started) return (Bins){chart->x_log, 0, 1, 1};
    double low = chart->x_log ? log10(plot->x.low) : plot->x.low,
           high = chart->x_log ? log10(plot->x.high) : plot->x.high;
    // Rice's rule, a little finer since the width is rounded up.
    double wanted = fmin(3 * cbrt(plot->places), MOST_BINS), size = fmax(fabs(low), fabs(high));
    bool spread = high - low > fmax(1e-12 * size, 1e-290);
    double width = round_step(spread ? (high - low) / wanted : size > 1e-290 ? size / 10 : 1);
    // Counts get a bar each, which stands on its number.
    plot->x.whole = whole;
    if (whole && width <= 1) return (Bins){false, low - 0.5, 1, high - low + 1};
    double start = floor(low / width + 1e-9) * width;
    return (Bins){chart->x_log, start, width, fmax(1, ceil((high - start) / width - 1e-9))};
}

static void draw_histogram(Plot *plot) {
    const Chart *chart = plot->chart;
    Bins bins = choose_bins(plot);
    size_t *counts = allocate(chart->series_count * bins.count, sizeof *counts);
    for (size_t index = 0; index < chart->series_count; index++) {
        const ChartSeries *series = &chart->series[index];
        for (size_t i = 0; i < series->count; i++)
            if (axis_shows(&plot->x, series->y[i]))
                axis_include(&plot->y, ++counts[index * bins.count + bin_of(&bins, series->y[i])]);
    }
    axis_include(&plot->x, bin_edge(&bins, 0));
    axis_include(&plot->x, bin_edge(&bins, bins.count));
    axis_include(&plot->y, chart->y_log ? 0.5 : 0);
    plot->y.whole = true;
    axis_settle(&plot->x, X_TICKS, chart->x_log);
    axis_settle(&plot->y, Y_TICKS, true);
    begin_marks(plot);
    for (size_t i = 0; i < chart->series_count * bins.count; i++) {
        Style style = {WHITE, plot_color(plot, i / bins.count), 1, chart->series_count > 1 ? 0.6F : 1};
        if (counts[i])
            draw_rectangle(plot, style, spot_of(plot, bin_edge(&bins, i % bins.count), 0),
                           spot_of(plot, bin_edge(&bins, i % bins.count + 1), counts[i]));
    }
    free(counts);
}

// Clockwise from the top; `turns` is 1 for the whole way round.
static Spot on_pie(const Plot *plot, double turns, double reach) {
    double radius = (plot->x.to - plot->x.from) / 2, angle = 2 * M_PI * turns;
    return (Spot){plot->x.from + radius * (1 + reach * sin(angle)),
                  plot->y.to + radius * (1 - reach * cos(angle))};
}

static void draw_slice(Plot *plot, uint32_t color, double start, double share) {
    Text *svg = &plot->pen.svg;
    Spot middle = on_pie(plot, 0, 0), first = on_pie(plot, start, 1);
    double radius = middle.x - plot->x.from;
    text_format(svg, "<path fill=\"#%06x\" stroke=\"#%06x\" d=\"M%.2f %.2f", color, WHITE, first.x, first.y);
    // In two halves, since one arc cannot go the whole way round.
    for (int half = 1; half <= 2; half++) {
        Spot next = on_pie(plot, start + share * half / 2, 1);
        text_format(svg, "A%g %g 0 0 1 %.2f %.2f", radius, radius, next.x, next.y);
    }
    if (share < 1) text_format(svg, "L%.2f %.2f", middle.x, middle.y);
    text_add(svg, "Z\"/>\n");
    if (share < 0.04) return;
    char percent[16];
    snprintf(percent, sizeof percent, "%.0f%%", 100 * share);
    Spot label = on_pie(plot, start + share / 2, share < 1 ? 0.72 : 0);
    bool pale = (color >> 8 & 0xff) > 0xa0;
    svg_text(svg, label.x, label.y + SVG_FONT_SIZE / 3.0, ANCHOR_MIDDLE,
             pale ? " fill=\"#000\"" : " fill=\"#fff\"", percent);
}

static void draw_pie(Plot *plot, Arena *arena) {
    const Chart *chart = plot->chart;
    bool single = chart->series_count == 1;
    if (single) {
        plot->colors = plot->places;
        plot->names = arena_allocate(arena, plot->colors * sizeof *plot->names);
        for (size_t i = 0; i < plot->colors; i++)
            plot->names[i] =
                category_name(chart, i) ? category_name(chart, i) : arena_format(arena, "%zu", i + 1);
    }
    double *sizes = arena_allocate(arena, plot->colors * sizeof *sizes), total = 0, start = 0;
    for (size_t index = 0; index < chart->series_count; index++) {
        for (size_t i = 0; i < chart->series[index].count; i++) {
            double value = chart->series[index].y[i];
            if (value >= 0 && axis_shows(&(Axis){0}, value))
                sizes[single ? i : index] += value, total += value;
            else
                plot->hidden += !isnan(value);
        }
    }
    begin_marks(plot);
    for (size_t i = 0; i < plot->colors; start += sizes[i++])
        if (sizes[i] > 0) draw_slice(plot, plot_color(plot, i), start / total, sizes[i] / total);
}

void chart_svg(const Chart *chart, Text *svg) {
    Arena arena = {0};
    Plot plot = {chart, .x.log = chart->x_log && chart->kind >= CHART_SCATTER, .y.log = chart->y_log,
                 .colors = chart->series_count, .pen.svg = *svg};
    plot.names = arena_allocate(&arena, plot.colors * sizeof *plot.names);
    for (size_t i = 0; i < chart->series_count; i++) {
        plot.names[i] = chart->series[i].name;
        if (chart->series[i].count > plot.places) plot.places = chart->series[i].count;
    }
    if (chart->kind == CHART_PIE)
        draw_pie(&plot, &arena);
    else if (chart->kind == CHART_HISTOGRAM)
        draw_histogram(&plot);
    else
        draw_series(&plot);
    pen_lift(&plot.pen);
    text_add(&plot.pen.svg, "</g>\n</svg>\n");
    *svg = plot.pen.svg;
    arena_free(&arena);
}

bool write_chart(const Chart *chart, const char *path, Text *error) {
    Text svg = {0};
    chart_svg(chart, &svg);
    bool done = write_file(path, svg.at, svg.count, error);
    vec_free(&svg);
    return done;
}
