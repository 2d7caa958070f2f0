#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

#include "base/guard.h"
#include "base/suggestion.h"
#include "cli/command.h"

const Command *const commands[] = {
    &new_command,     &run_command,   &check_command, &params_command,
    &convert_command, &sweep_command, &view_command,  NULL,
};

typedef struct {
    char **words;
    int status;
} Invocation;

static bool asks_for_help(const char *word) { return !strcmp(word, "--help") || !strcmp(word, "-h"); }

static int report_command(const char *word) {
    Suggestion suggestion = {.wanted = word};
    for (const Command *const *command = commands; *command; command++)
        suggest(&suggestion, (*command)->name);
    if (suggestion.best) return usage_error("no command %s; did you mean %s?", word, suggestion.best);
    return strchr(word, '.') ? usage_error("say what to do with it, as in `xylem run %s`", word)
                             : usage_error("no command %s; `xylem --help` lists them", word);
}

static int dispatch(char **words) {
    if (!words[1]) return print_overview(stderr), EXIT_USAGE;
    if (!strcmp(words[1], "--version")) return printf("xylem %s\n", xylem_version()), EXIT_DONE;
    bool wants_help = asks_for_help(words[1]) || !strcmp(words[1], "help");
    const char *name = words[1 + wants_help];
    if (!name) return print_overview(stdout), EXIT_DONE;
    const Command *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0) command++;
    if (!*command) return report_command(name);
    for (char **word = words + 2; *word; word++) wants_help |= asks_for_help(*word);
    if (wants_help) return print_help(*command, stdout), EXIT_DONE;
    Arguments arguments = {.words = words};
    int status = parse_arguments(*command, words + 2, &arguments) ? (*command)->run(&arguments) : EXIT_USAGE;
    vec_free(&arguments.options);
    vec_free(&arguments.operands);
    return status;
}

static void invoke(void *context) {
    ((Invocation *)context)->status = dispatch(((Invocation *)context)->words);
}

// Each of malloc's arenas reserves 64 MB of address space, and it would make one for each thread.
static void limit_arenas(void) {
    enum { SPACE_PER_ARENA = 1 << 30 };
    struct rlimit space;
    if (!getrlimit(RLIMIT_AS, &space) && space.rlim_cur / SPACE_PER_ARENA < INT16_MAX)
        mallopt(M_ARENA_MAX, 1 + (int)(space.rlim_cur / SPACE_PER_ARENA));
}

int main(int count, char **words) {
    if (count < 1) return EXIT_USAGE;
    // A closed pipe and a file too large are then errors like any other.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    limit_arenas();
    Invocation invocation = {words, EXIT_ERROR};
    char failure[FAILURE_SIZE];
    if (!guarded(invoke, &invocation, failure)) fprintf(stderr, "error: %s\n", failure);
    if (!fflush(stdout) && !ferror(stdout)) return invocation.status;
    if (errno != EPIPE) fprintf(stderr, "error: cannot write to the standard output: %s\n", strerror(errno));
    return EXIT_ERROR;
}
