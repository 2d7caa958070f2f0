// The mean and deviation of each setting, gathered while the runs pass by in order.
#pragma once

#include "base/outfile.h"
#include "sweep/journal.h"

typedef struct {
    int64_t count;
    long double mean, squares; // of the differences from the mean
} Moments;

typedef struct {
    double mean, deviation; // NaN where there is none
} Estimate;

typedef struct {
    const Sweep *sweep;
    OutFile file;
    Text text;
    VEC(Moments) by_step; // of the current setting, with one for each measure and one that counts runs
    Moments *last;        // the same for the runs' last rows
    int64_t failed;
    VEC(Estimate) estimates; // for the charts: of the last rows, by setting and measure
} Summary;

// After success, end with summary_end.
bool summary_begin(Summary *summary, const Sweep *sweep, Text *error);
// `rows` is null for a run that has failed.
void summary_add(Summary *summary, int64_t run, const char *rows, const char *end);
// Writes the summary and the charts, as far as they are wanted and if `is_whole`.
bool summary_end(Summary *summary, bool is_whole, Text *error);

// charts.c

bool write_sweep_charts(const Sweep *sweep, const Estimate *estimates, Text *error);
