// Charts of plain series of numbers, as SVG.
#pragma once

#include "base/text.h"

// The numbers are those of XL's constants, from AREA_PLOT to HISTOGRAM.
typedef enum {
    CHART_AREA,
    CHART_STACKED_AREA,
    CHART_BAR,
    CHART_STACKED_BAR,
    CHART_LINE,
    CHART_PIE, // a slice for each value of a single series, or for the sum of each of several
    CHART_SCATTER,
    CHART_XY,
    CHART_HISTOGRAM, // counts the y values
} ChartKind;

// A value that is not finite leaves a gap. So does one that a log axis cannot show, and a note says so.
typedef struct {
    const char *name; // for the legend, or null
    size_t count;
    const double *y;
    const double *x;     // for scatter and xy; null counts from 1, as the other kinds do
    const double *error; // how far a bar reaches above and below y, or null; for line, bar, scatter and xy
} ChartSeries;

// Any text may be null.
typedef struct {
    ChartKind kind;
    const char *title, *x_label, *y_label;
    bool x_log, y_log; // x_log serves scatter, xy and histogram
    const ChartSeries *series;
    size_t series_count;
    // Names in place of 1, 2, 3, for the kinds from area to pie.
    const char *const *categories;
    size_t category_count;
} Chart;

// Appends an <svg> element, which is also a whole file.
void chart_svg(const Chart *chart, Text *svg);

bool write_chart(const Chart *chart, const char *path, Text *error);
