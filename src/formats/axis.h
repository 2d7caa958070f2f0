// A chart's axis: its range, round ticks, and where a value lies on the paper.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MOST_TICKS = 16, TICK_LABEL_SIZE = 32 };

typedef struct {
    double value;
    char label[TICK_LABEL_SIZE];
} Tick;

// Set `log` and `whole`, include the values, then settle it.
typedef struct {
    bool log;
    bool whole; // ticks only at whole numbers
    bool started;
    double low, high;
    double from, to; // where these lie on the paper
    Tick ticks[MOST_TICKS];
    size_t tick_count;
} Axis;

bool axis_shows(const Axis *axis, double value);
void axis_include(Axis *axis, double value);

// Chooses about `wanted` ticks, at most 10. With `widen`, the range grows to end on ticks.
void axis_settle(Axis *axis, int wanted, bool widen);

// Lengthens a settled axis at both ends by a share of its range.
void axis_pad(Axis *axis, double share);

// Values beyond the range lie at its ends.
double axis_place(const Axis *axis, double value);

// The least of 1, 2, 5, 10, 20, ... or of their tenths, hundredths, ... that is not below `least`.
double round_step(double least);
