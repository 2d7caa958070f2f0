// libFuzzer's entry points. XYLEM_FUZZ names the target.
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/decode.h"
#include "base/outfile.h"
#include "fuzz.h"

enum { MAX_NODES = 3000, MAX_MEGABYTES = 32, MAX_RECORD = 1 << 22, OPEN_FOLDERS = 16 };

static const struct {
    const char *name;
    Target *run;
} TARGETS[] = {{"xl", fuzz_xl},           {"library", fuzz_xl},
               {"lsys", fuzz_lsys},       {"assignment", fuzz_assignment},
               {"dtd", fuzz_dtd},         {"mtg", fuzz_mtg},
               {"grid", fuzz_grid},       {"table", fuzz_table},
               {"project", fuzz_project}, {"archive", fuzz_archive},
               {"model", fuzz_model},     {"native", fuzz_native}};

static Target *target;
static char scratch[PATH_MAX];
static XylemSimulation *volatile running;

void report_finding(const char *what, const char *detail) {
    fprintf(stderr, "ERROR: %s\n%s\n", what, detail);
    abort();
}

void save_input(const char *path, const char *bytes, size_t size) {
    Text error = {0};
    if (!write_file(path, bytes, size, &error)) report_finding("the scratch folder is unusable", error.at);
}

static void cancel_run(int signal_number) {
    (void)signal_number;
    if (running) xylem_cancel(running); // NOLINT(bugprone-signal-handler): it is made for this
}

static void set_timer(int milliseconds) {
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000}},
              NULL);
}

static void keep_print(void *record, const char *text, size_t length) {
    if (((Text *)record)->count < MAX_RECORD) text_append(record, text, length);
}

static XylemStatus run_trial(const XylemModel *model, XylemSimulation *simulation, Trial trial) {
    XylemStatus status = trial.plan ? xylem_run(simulation, trial.plan) : xylem_start(simulation);
    for (size_t i = 0; !status && !trial.plan && xylem_method(model, i); i++)
        status = xylem_step(simulation, xylem_method(model, i));
    if (!status) status = xylem_export(simulation, trial.output, NULL);
    return status ? status : xylem_finish(simulation);
}

bool try_model(XylemModel *model, Trial trial, Text *record) {
    XylemOptions options = {
        XYLEM_DEFAULT_SEED, 1, MAX_NODES, MAX_MEGABYTES, .is_plain = trial.is_plain, .context = record,
        .print = keep_print};
    XylemSimulation *simulation = running = xylem_new(model, &options);
    bool is_whole = true;
    if (simulation) {
        set_timer(trial.milliseconds);
        XylemStatus status = run_trial(model, simulation, trial);
        set_timer(0);
        const char *error = xylem_error(simulation);
        if (status == XYLEM_FAILED && !*error) report_finding("a failure has no message", "");
        is_whole = status != XYLEM_CANCELLED && !strstr(error, "--max-");
        text_add(record, error);
        if (!status) read_file(trial.output, SIZE_MAX / 2, record, record);
    } else if (!*xylem_messages(model)) {
        report_finding("a refusal has no message", "");
    }
    running = NULL;
    xylem_free(simulation);
    xylem_unload(model);
    return is_whole;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind;
    return place->level ? remove(path) : 0;
}

static void remove_scratch(void) { rmdir(scratch); }

// The folder is made in the current one, and becomes it: give libFuzzer absolute paths.
int LLVMFuzzerInitialize(int *count, char ***words) { // NOLINT(readability-non-const-parameter)
    (void)count, (void)words;
    const char *name = getenv("XYLEM_FUZZ");
    for (size_t i = 0; name && i < COUNT_OF(TARGETS); i++)
        if (!strcmp(TARGETS[i].name, name)) target = TARGETS[i].run;
    if (!target) report_finding("XYLEM_FUZZ must name a target", "such as xl");
    char folder[] = "scratch-XXXXXX", cache[PATH_MAX + 16];
    if (!mkdtemp(folder) || !realpath(folder, scratch) || chdir(scratch))
        report_finding("cannot make a scratch folder", folder);
    atexit(remove_scratch);
    // Models cannot write to a hidden folder.
    snprintf(cache, sizeof cache, "%s/.cache", scratch);
    setenv("XDG_CACHE_HOME", cache, true);
    setenv("XYLEM_NATIVE", "never", true);
    signal(SIGPROF, cancel_run);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    target((const char *)bytes, size);
    nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return 0;
}
