// What surrounds a chart's marks: title, axes, grid and legend.
#pragma once

#include "formats/axis.h"
#include "formats/chart.h"
#include "formats/pen.h"

typedef struct {
    const Chart *chart;
    Axis x, y;
    bool named_x;  // the x axis shows the chart's categories
    size_t places; // the length of the longest series
    size_t hidden; // numbers that cannot be shown
    // The legend has a row for each of `colors` if any has a name.
    const char **names;
    size_t colors;
    Pen pen;
} Plot;

// Lays out the paper and draws all but the marks, for axes that are settled. A pie has no axes, and
// gets only the place between their ends.
void draw_frame(Plot *plot);

uint32_t plot_color(const Plot *plot, size_t index);

// The name of a place, counted from 0, or null.
const char *category_name(const Chart *chart, size_t place);
