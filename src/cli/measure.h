// `--measure NAME=EXPR`: an XL expression that fills one column of a table.
#pragma once

#include "cli/command.h"

typedef struct {
    const char *name, *expression;
} Measure;

typedef VEC(Measure) Measures;

// Appends each --measure; one without `NAME=` is named by its expression. The names lie in `arena`.
// Returns false after reporting wrong usage.
bool measures_read(const Arguments *arguments, Arena *arena, Measures *measures);

// Compiles the expressions without evaluating them.
XylemStatus measures_check(const Measures *measures, XylemSimulation *simulation);

// Appends the value as one CSV cell, which is empty if there is none. `number`, which may be null, gets
// the value or NaN. On any status but XYLEM_OK, such as for several values, a message that is ready to print
// is appended to `error` instead.
XylemStatus measure_take(const Measure *measure, XylemSimulation *simulation, Text *cell, double *number,
                         Text *error);
