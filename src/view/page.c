#include "cli/command.h"

static int begin(Watch *watch) {
    return option_value(watch->arguments, "page") ? usage_error("--page is not built yet") : EXIT_DONE;
}

static int step(Watch *watch, int64_t number) { return (void)watch, (void)number, EXIT_DONE; }

static int end(Watch *watch, bool is_done) { return (void)watch, (void)is_done, EXIT_DONE; }

const Watcher page_watcher = {NULL, begin, step, end};
