#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/command.h"

enum { BAR_WIDTH = 24 };
static const double FIRST_DELAY = 0.5, INTERVAL = 0.1; // seconds

Progress progress_start(void) {
    double start = steady_seconds();
    return (Progress){start, isatty(STDERR_FILENO) ? start + FIRST_DELAY - INTERVAL : INFINITY};
}

void progress_show(Progress *progress, int64_t done, int64_t total, bool is_steady, const char *detail) {
    if (isinf(progress->shown) || total <= 0 || steady_seconds() < progress->shown + INTERVAL) return;
    progress->shown = steady_seconds();
    progress->is_drawn = true;
    fflush(stdout);
    Text line = {0};
    for (int i = 0; i < BAR_WIDTH; i++) text_add(&line, i < done * BAR_WIDTH / total ? "#" : ".");
    text_format(&line, "] %lld/%lld  %s", (long long)done, (long long)total, detail);
    long left = is_steady && done
                    ? lround((progress->shown - progress->start) * (double)(total - done) / (double)done)
                    : -1;
    if (left >= 0) text_format(&line, "  %ld:%02ld:%02ld left", left / 3600, left / 60 % 60, left % 60);
    fprintf(stderr, "\r[%s\033[K", line.at);
    vec_free(&line);
}

void progress_hide(Progress *progress) {
    if (progress->is_drawn) fputs("\r\033[K", stderr);
    progress->is_drawn = false;
}
