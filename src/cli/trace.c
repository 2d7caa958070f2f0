// --trace: the word after every step.
#include <errno.h>

#include "cli/command.h"

static int begin(Watch *watch) { return (void)watch, EXIT_DONE; }

static int step(Watch *watch, int64_t number) {
    (void)number;
    if (!option_value(watch->arguments, "trace")) return EXIT_DONE;
    fflush(stdout);
    XylemStatus status = xylem_export_word(watch->simulation, "/dev/stdout");
    // Nobody reads on after a closed pipe.
    return status && errno == EPIPE ? EXIT_ERROR : conclude(watch->simulation, status);
}

static int end(Watch *watch, bool is_done) { return (void)watch, (void)is_done, EXIT_DONE; }

const Watcher trace_watcher = {NULL, begin, step, end};
