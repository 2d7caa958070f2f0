// What the fuzz targets share. They run in an empty scratch folder, which is all that a model can reach.
#pragma once

#include "base/text.h"
#include "xylem.h"

typedef void Target(const char *bytes, size_t size);

// parsers.c
Target fuzz_xl, fuzz_lsys, fuzz_assignment, fuzz_dtd, fuzz_mtg, fuzz_grid, fuzz_table, fuzz_project,
    fuzz_archive;

// tiers.c
Target fuzz_model, fuzz_native;

// generate.c: appends a well-typed model, in which the bytes make every choice.
void generate_model(const char *bytes, size_t size, Text *model);

// fuzzer.c

typedef struct {
    const char *plan;   // null for one step of each method
    const char *output; // is written after the run
    int milliseconds;   // of processor time, until the run is cancelled
    bool is_plain;
} Trial;

// Runs the model under small limits and unloads it. Appends what it prints, its error and its output to
// `record`. False if the run was cancelled or passed a limit.
bool try_model(XylemModel *model, Trial trial, Text *record);
void save_input(const char *path, const char *bytes, size_t size);
// Ends the program as a finding.
_Noreturn void report_finding(const char *what, const char *detail);
