// One drawing with a chart of each measure against each parameter.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/chart.h"
#include "formats/markup.h"
#include "sweep/summary.h"

enum { MOST_LINES = 8, MOST_POINTS = 2000, MOST_BARS = 24 };

typedef struct {
    double x;
    Estimate y;
} Point;

typedef struct {
    const Design *design;
    const Variable *variable;
    const Estimate *estimates; // of this measure, `width` apart
    size_t width;
    Chart chart;
    ChartSeries series[MOST_LINES];
    Text buffer;
    Arena arena;
} Panel;

static const char *value_at(Panel *panel, const Variable *variable, int64_t setting) {
    return variable_text(variable, variable_level(variable, setting), &panel->buffer);
}

static Point point_at(Panel *panel, int64_t setting) {
    return (Point){strtod(value_at(panel, panel->variable, setting), NULL),
                   panel->estimates[(size_t)setting * panel->width]};
}

static int by_x(const void *first, const void *second) {
    const Point *a = first, *b = second;
    return (a->x > b->x) - (a->x < b->x);
}

static void add_series(Panel *panel, const char *name, const Point *points, size_t count, bool has_bars) {
    double *x = arena_allocate(&panel->arena, 3 * count * sizeof(double)), *y = x + count, *error = y + count;
    for (size_t i = 0; i < count; i++)
        x[i] = points[i].x, y[i] = points[i].y.mean, error[i] = points[i].y.deviation;
    panel->series[panel->chart.series_count++] = (ChartSeries){name, count, y, x, has_bars ? error : NULL};
}

static const char *name_of_others(Panel *panel, int64_t setting) {
    const char *name = NULL;
    vec_each (other, &panel->design->variables)
        if (other != panel->variable)
            name = arena_format(&panel->arena, "%s%s%s = %s", name ? name : "", name ? ", " : "",
                                other->parameter.name, value_at(panel, other, setting));
    return name;
}

// A line for each setting of the other parameters.
static void plot_lines(Panel *panel, int64_t lines) {
    int64_t count = panel->variable->count, stride = panel->variable->stride;
    Point *points = arena_allocate(&panel->arena, (size_t)count * sizeof(Point));
    panel->chart.kind = CHART_XY;
    for (int64_t line = 0; line < lines; line++) {
        int64_t first = line / stride * stride * count + line % stride;
        for (int64_t level = 0; level < count; level++)
            points[level] = point_at(panel, first + level * stride);
        qsort(points, (size_t)count, sizeof(Point), by_x);
        add_series(panel, name_of_others(panel, first), points, (size_t)count, panel->design->replicates > 1);
    }
    if (panel->design->replicates > 1)
        panel->chart.title = arena_format(&panel->arena, "Mean and deviation of %lld replicates",
                                          (long long)panel->design->replicates);
}

// Steps of the golden ratio thin the settings out without falling in with a grid.
static void plot_cloud(Panel *panel) {
    int64_t settings = panel->design->settings, count = settings < MOST_POINTS ? settings : MOST_POINTS;
    Point *points = arena_allocate(&panel->arena, (size_t)count * sizeof(Point));
    for (int64_t i = 0; i < count; i++)
        points[i] = point_at(
            panel,
            count == settings ? i : (int64_t)(fmod((double)i * 0.6180339887498949, 1) * (double)settings));
    panel->chart.kind = CHART_SCATTER;
    panel->chart.title = count < settings ? arena_format(&panel->arena, "Means of %lld of the %lld settings",
                                                         (long long)count, (long long)settings)
                         : panel->design->replicates > 1 ? "Mean of each setting"
                                                         : NULL;
    add_series(panel, NULL, points, (size_t)count, false);
}

// For values that are not numbers.
static void plot_bars(Panel *panel) {
    const char **names = arena_allocate(&panel->arena, MOST_BARS * sizeof(char *));
    Point points[MOST_BARS] = {0}; // x counts the settings
    size_t count = 0;
    panel->chart.title = "Mean of the settings with each value";
    for (int64_t setting = 0; setting < panel->design->settings; setting++) {
        const char *name = value_at(panel, panel->variable, setting);
        double mean = panel->estimates[(size_t)setting * panel->width].mean;
        size_t bar = 0;
        while (bar < count && strcmp(names[bar], name) != 0) bar++;
        if (bar == MOST_BARS) panel->chart.title = "Mean of the settings with each of the first values";
        if (bar == MOST_BARS) continue;
        if (bar == count) names[count++] = name;
        if (!isnan(mean)) points[bar].y.mean += mean, points[bar].x++;
    }
    for (size_t bar = 0; bar < count; bar++) points[bar].y.mean /= points[bar].x;
    panel->chart.kind = CHART_BAR;
    panel->chart.categories = names;
    panel->chart.category_count = count;
    add_series(panel, NULL, points, count, false);
}

static void draw_panel(Panel *panel, const char *measure, Text *svg) {
    const Variable *variable = panel->variable;
    int64_t others = panel->design->settings / variable->count;
    panel->chart = (Chart){.x_label = variable->parameter.name, .y_label = measure, .series = panel->series};
    if (parameter_kind(&variable->parameter) > VALUE_REAL)
        plot_bars(panel);
    else if (variable->stands_alone && others <= MOST_LINES && variable->count <= MOST_POINTS)
        plot_lines(panel, others);
    else
        plot_cloud(panel);
    chart_svg(&panel->chart, svg);
    vec_free(&panel->buffer);
    arena_free(&panel->arena);
}

static double size_of(const char *svg, const char *attribute) {
    return strtod(strstr(svg, attribute) + strlen(attribute), NULL);
}

bool write_sweep_charts(const Sweep *sweep, const Estimate *estimates, Text *error) {
    size_t columns = sweep->design.variables.count, rows = sweep->measures.count;
    Text *panels = allocate(rows * columns, sizeof(Text)), svg = {0};
    double width = 0, height = 0;
    for (size_t i = 0; i < rows * columns; i++) {
        Panel panel = {&sweep->design, &sweep->design.variables.at[i % columns], estimates + i / columns,
                       rows};
        draw_panel(&panel, sweep->measures.at[i / columns].name, &panels[i]);
        width = fmax(width, size_of(panels[i].at, " width=\""));
        height = fmax(height, size_of(panels[i].at, " height=\""));
    }
    svg_begin(&svg, width * (double)columns, height * (double)rows, 0xFFFFFF, 0);
    for (size_t i = 0; i < rows * columns; i++) {
        size_t column = i % columns, row = i / columns;
        text_format(&svg, "<g transform=\"translate(%.0f %.0f)\">\n%s</g>\n", width * (double)column,
                    height * (double)row, panels[i].at);
        vec_free(&panels[i]);
    }
    text_add(&svg, "</svg>\n");
    bool is_written = write_file(sweep->chart, svg.at, svg.count, error);
    free(panels);
    vec_free(&svg);
    return is_written;
}
