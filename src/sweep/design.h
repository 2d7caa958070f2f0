// Which values and which seed each run of a sweep gets. A design is the product of its factors, and each
// of the resulting settings is run once for each replicate. Runs and settings count from 0.
#pragma once

#include "cli/settings.h"

enum { MAX_RUNS = 100000000, MAX_SAMPLES_OF_HYPERCUBE = 1000000 };

// A parameter that the design varies. Those that vary together, as in a table, have the same stride.
typedef struct {
    XylemParameter parameter;
    int64_t count, stride; // of its values; settings from one value to the next
    bool stands_alone;     // its values are crossed with all else
    // The values are one of these.
    const char **texts;
    double *numbers;
    struct {
        double first, step, scale; // (first + index * step) / scale
    } grid;
} Variable;

typedef struct {
    VEC(Variable) variables;
    Variable seeds; // the table's own, if it has `texts`
    int64_t seed, settings, replicates, runs;
    Arena arena;
} Design;

extern const Option design_options[];

// Tries all values on `probe`. Either way, end with design_free.
bool design_read(const Arguments *arguments, int64_t seed, XylemSimulation *probe, Design *design,
                 Text *error);
void design_free(Design *design);

static inline int64_t variable_level(const Variable *variable, int64_t setting) {
    return setting / variable->stride % variable->count;
}

// As xylem_set takes it. It may lie in `buffer`.
const char *variable_text(const Variable *variable, int64_t level, Text *buffer);
int64_t design_seed(const Design *design, int64_t run);
