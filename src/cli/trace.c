// --trace: the word after every step.
#include "cli/command.h"
#include "xylem_lsystem.h"

static int begin(Watch *watch) { return (void)watch, EXIT_DONE; }

static int step(Watch *watch, int64_t number) {
    (void)number;
    if (!option_value(watch->arguments, "trace")) return EXIT_DONE;
    fflush(stdout);
    return conclude(watch->simulation, xylem_export_word(watch->simulation, "/dev/stdout"));
}

static int end(Watch *watch, bool is_done) { return (void)watch, (void)is_done, EXIT_DONE; }

const Watcher trace_watcher = {NULL, begin, step, end};
