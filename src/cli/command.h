// The command line. Each command lists its options once; parsing and help come from that list.
#pragma once

#include <stdio.h>

#include "base/text.h"
#include "xylem.h"

enum { EXIT_DONE, EXIT_ERROR, EXIT_USAGE, EXIT_INTERRUPTED = 130 };

// Lists of options end with {0}.
typedef struct {
    const char *name;
    const char *value; // what follows it, or null for a switch
    const char *help;
    char letter;
} Option;

typedef struct {
    const Option *option;
    const char *value; // empty for a switch
} Given;

typedef struct Command Command;

typedef struct {
    const Command *command;
    VEC(Given) options;
    VEC(const char *) operands;
    char **words; // all of them, from the program's name on
} Arguments;

struct Command {
    const char *name, *operands, *summary, *examples;
    size_t fewest_operands, most_operands;
    const Option *option_lists[6];
    int (*run)(const Arguments *arguments);
};

// Ends with null.
extern const Command *const commands[];
extern const Command new_command, run_command, check_command, params_command, convert_command, sweep_command,
    view_command;

// arguments.c

// `words` are those after the command's name. Returns false after reporting wrong usage.
bool parse_arguments(const Command *command, char **words, Arguments *arguments);
// The last value given, or null.
const char *option_value(const Arguments *arguments, const char *name);
// Leaves `number` alone if the option is absent. Returns false after reporting wrong usage.
bool option_integer(const Arguments *arguments, const char *name, int64_t least, int64_t most,
                    int64_t *number);
// A copy of a part of an argument, without the blanks around it.
const char *arena_trimmed(Arena *arena, const char *start, const char *end);
// Returns EXIT_USAGE.
int usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define each_value(given, arguments, wanted)                                                                 \
    vec_each (given, &(arguments)->options)                                                                  \
        if (!strcmp(given->option->name, wanted))

// help.c

void print_overview(FILE *out);
void print_help(const Command *command, FILE *out);

// setup.c: what the commands that run a model share.

extern const Option simulation_options[], export_options[];

typedef struct {
    XylemOptions options;
    XylemExport export;
    VEC(const char *) allowed, maps;
    Arena arena;
} Setup;

// Returns false after reporting wrong usage. Either way, end with setup_free.
bool setup_read(const Arguments *arguments, Setup *setup);
void setup_free(Setup *setup);
// Prints the model's errors and warnings. Null if it has errors.
XylemModel *load_model(const char *path);
// Keeps outputs from replacing the files of --params and --table.
void protect_inputs(const Arguments *arguments, XylemModel *model);
// For outputs that the command writes itself: refuses the path of an input.
bool check_not_input(XylemModel *model, const char *path, Text *error);
// Applies each --set.
XylemStatus apply_settings(const Arguments *arguments, XylemSimulation *simulation);
// The plan of --steps, or the default one, which `setup` keeps.
const char *plan_of(const Arguments *arguments, const XylemModel *model, Setup *setup);
// Prints the error, if there is one, and gives the exit status.
int conclude(const XylemSimulation *simulation, XylemStatus status);
// Appends `pattern` with each `{name}` replaced by the number, padded with zeros to the width of `largest`.
void fill_name(Text *out, const char *pattern, const char *name, int64_t number, int64_t largest);

// run.c

// What `run` does besides growing and exporting. Each reports its own errors and returns an exit status.
typedef struct Watch {
    const Arguments *arguments;
    const Setup *setup;
    XylemModel *model;
    XylemSimulation *simulation;
    int64_t planned;
    void *state; // the watcher's own
} Watch;

typedef struct {
    const char *extension;                   // of the outputs that it writes, or null
    int (*begin)(Watch *watch);              // before the start
    int (*step)(Watch *watch, int64_t step); // after init() and after each step
    int (*end)(Watch *watch, bool is_done);  // always, if `begin` was called
} Watcher;

extern const Watcher trace_watcher, data_watcher, page_watcher;
extern const Option data_options[];

// progress.c

// A bar on the standard error, if that is a terminal, once the work has taken a moment.
typedef struct {
    double start, shown;
    bool is_drawn;
} Progress;

Progress progress_start(void);
// `detail` is shown beside the bar, and the time left if `is_steady`.
void progress_show(Progress *progress, int64_t done, int64_t total, bool is_steady, const char *detail);
// Clears the line. Call it before any other output.
void progress_hide(Progress *progress);
