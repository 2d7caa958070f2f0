// What the parts of `xylem sweep` share.
#pragma once

#include "cli/measure.h"
#include "sweep/design.h"

// The runs whose number leaves the remainder `index`, which counts from 0.
typedef struct {
    int64_t index, count;
} Shard;

// A request that has been checked. Runs only read it.
typedef struct {
    const Arguments *arguments;
    Setup setup;
    XylemModel *model;
    Settings settings;
    Design design;
    Measures measures;
    const char *plan;
    int64_t planned; // steps
    bool is_per_step;
    double time_limit; // seconds, or 0
    Shard shard;
    int64_t jobs;              // the most that a job array is to have
    VEC(const char *) exports; // of each run
    const char *results, *summary, *chart, *sheet, *record;
    const char *folder; // for the journals and the runs' own files
    const char *model_hash;
} Sweep;

// command.c

// Prints the cause, if there is one, frees it, and returns the exit status.
int sweep_report(int status, Text *error);

// request.c

extern const Option result_options[], job_options[];

// Checks all that can be found wrong before the first run, and gives an exit status. Either way, end with
// sweep_free.
int sweep_read(const Arguments *arguments, Sweep *sweep);
void sweep_free(Sweep *sweep);
// Before the runs, and again when it is known what they read.
bool sweep_spares_inputs(const Sweep *sweep, Text *error);
// The name of one of a run's exports.
const char *export_name(const Sweep *sweep, const char *pattern, int64_t run, int64_t step, Text *name);

// folder.c

// Makes the sweep's folder, or makes sure that it holds the same sweep. Sets `model_hash`.
bool folder_claim(Sweep *sweep, Text *error);
// Makes the folders that lead to a file.
void folder_make_for(const char *path);

// runner.c

// A simulation with the run's seed and values, or null if memory is exhausted. `options` gives all else.
XylemSimulation *sweep_simulation(const Sweep *sweep, int64_t run, XylemOptions options);
// The options for each of so many simulations that run side by side.
XylemOptions shared_options(const Sweep *sweep, int workers);

typedef struct Journal Journal;

// Does the runs of the shard that the journal lacks. Gives an exit status; failed runs count as done.
int sweep_run(const Sweep *sweep, Journal *journal);

// results.c

// Writes all outputs from the journals, and gives an exit status.
int sweep_merge(const Sweep *sweep);
bool is_result_column(const char *name);
// The name of the variable's column.
const char *column_name(const Variable *variable, Text *buffer);
// Each of these appends cells with a comma after each.
void add_variable_names(const Design *design, Text *out);
void add_variable_values(const Design *design, int64_t setting, Text *out);

// sheet.c

bool check_sheet(const Sweep *sweep, Text *error);
bool write_sheet(const Sweep *sweep, Text *error);

// slurm.c

bool read_slurm_options(Sweep *sweep, Text *error);
int submit_to_slurm(const Sweep *sweep);
// Refuses while jobs that were submitted for the sweep wait or run.
bool check_no_jobs(const Sweep *sweep, Text *error);
// Appends the command after the program's name, for a shell, without what only says where and when to run.
void text_sweep_words(Text *text, const Arguments *arguments);
