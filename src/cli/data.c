// --data and --measure: a model's tables and charts as files, and expressions recorded after every step.
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/csv.h"
#include "base/outfile.h"
#include "cli/measure.h"
#include "formats/chart.h"

enum { LONGEST_STEM = 200 };

static const char MEASURES[] = "measures";

typedef VEC(double) Numbers;

typedef struct {
    XylemModel *model;
    const char *folder; // null without --data
    Measures measures;
    Text table; // of the measures
    Numbers steps, *values;
    VEC(const char *) stems; // of the files that are written
    Arena arena;
    Text error;
} Recorder;

static int report(Recorder *recorder) {
    fflush(stdout);
    fprintf(stderr, "error: %s\n", text_string(&recorder->error));
    return EXIT_ERROR;
}

static const char *path_in_folder(Recorder *recorder, const char *stem, const char *extension) {
    return arena_format(&recorder->arena, "%s/%s.%s", recorder->folder, stem, extension);
}

static bool make_folder(Recorder *recorder) {
    char *path = arena_format(&recorder->arena, "%s/", recorder->folder);
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(path, ACCESSPERMS) && errno != EEXIST)
            return refuse(&recorder->error, "cannot make the folder %s: %s", path, strerror(errno));
        *slash = '/';
    }
    return outfile_check(path_in_folder(recorder, MEASURES, "csv"), &recorder->error);
}

static int begin(Watch *watch) {
    Recorder *recorder = watch->state = allocate(1, sizeof *recorder);
    recorder->model = watch->model;
    recorder->folder = option_value(watch->arguments, "data");
    if (recorder->folder && !*recorder->folder) return usage_error("--data needs the name of a folder");
    if (!measures_read(watch->arguments, &recorder->arena, &recorder->measures)) return EXIT_USAGE;
    XylemStatus status = measures_check(&recorder->measures, watch->simulation);
    if (status) return conclude(watch->simulation, status);
    recorder->values = allocate(recorder->measures.count, sizeof(Numbers));
    text_add(&recorder->table, "step");
    vec_each (measure, &recorder->measures) {
        text_add(&recorder->table, ",");
        csv_text(&recorder->table, measure->name);
    }
    text_add(&recorder->table, "\n");
    return !recorder->folder || make_folder(recorder) ? EXIT_DONE : report(recorder);
}

static int step(Watch *watch, int64_t number) {
    Recorder *recorder = watch->state;
    if (!recorder->measures.count) return EXIT_DONE;
    size_t start = recorder->table.count;
    text_format(&recorder->table, "%lld", (long long)number);
    for (size_t i = 0; i < recorder->measures.count; i++) {
        double value;
        text_add(&recorder->table, ",");
        XylemStatus status = measure_take(&recorder->measures.at[i], watch->simulation, &recorder->table,
                                          &value, &recorder->error);
        vec_push(&recorder->values[i], value);
        if (!status) continue;
        recorder->table.count = start;
        fflush(stdout);
        fputs(recorder->error.at, stderr);
        return status == XYLEM_CANCELLED ? EXIT_INTERRUPTED : EXIT_ERROR;
    }
    text_add(&recorder->table, "\n");
    vec_push(&recorder->steps, (double)number);
    return EXIT_DONE;
}

static bool is_taken(const Recorder *recorder, const char *stem) {
    vec_each (taken, &recorder->stems)
        if (!strcasecmp(*taken, stem)) return true;
    return false;
}

// A name that any system takes for a plain file in the folder, and that no earlier table has.
static const char *claim_stem(Recorder *recorder, const char *name) {
    size_t length = strnlen(name, LONGEST_STEM);
    while ((name[length] & 0xC0) == 0x80) length--;
    char *plain = length ? arena_string(&recorder->arena, name, length) : arena_format(&recorder->arena, "_");
    for (char *c = plain; *c; c++)
        if (iscntrl((unsigned char)*c) || strchr(c == plain ? ".-/\\:*?\"<>|" : "/\\:*?\"<>|", *c)) *c = '_';
    const char *stem = plain;
    for (int i = 2; is_taken(recorder, stem); i++) stem = arena_format(&recorder->arena, "%s-%d", plain, i);
    vec_push(&recorder->stems, stem);
    return stem;
}

static bool save_text(Recorder *recorder, const char *stem, const char *extension, const char *text) {
    const char *path = path_in_folder(recorder, stem, extension);
    if (!check_not_input(recorder->model, path, &recorder->error)) return false;
    return text ? write_file(path, text, strlen(text), &recorder->error)
                : refuse(&recorder->error, "cannot write %s: out of memory", path);
}

// Measures have units of their own, so each gets its own chart.
static bool save_measures(Recorder *recorder) {
    if (!recorder->steps.count) return true;
    bool is_saved = save_text(recorder, claim_stem(recorder, MEASURES), "csv", text_string(&recorder->table));
    for (size_t i = 0; is_saved && i < recorder->measures.count; i++) {
        const char *name = recorder->measures.at[i].name;
        const char *stem = claim_stem(recorder, arena_format(&recorder->arena, "%s-%s", MEASURES, name));
        ChartSeries series = {NULL, recorder->steps.count, recorder->values[i].at, recorder->steps.at};
        Chart chart = {CHART_XY, name, "step", .series = &series, .series_count = 1};
        const char *path = path_in_folder(recorder, stem, "svg");
        is_saved = check_not_input(recorder->model, path, &recorder->error) &&
                   write_chart(&chart, path, &recorder->error);
    }
    return is_saved;
}

static bool save_datasets(Recorder *recorder, XylemSimulation *simulation) {
    XylemDataset dataset;
    for (size_t i = 0; xylem_dataset(simulation, i, &dataset); i++) {
        const char *stem = claim_stem(recorder, dataset.name);
        if (!save_text(recorder, stem, "csv", xylem_dataset_csv(simulation, i)) ||
            (dataset.has_chart && !save_text(recorder, stem, "svg", xylem_dataset_svg(simulation, i))))
            return false;
    }
    return true;
}

// What a run has recorded before it failed is saved too: it may show why.
static int save(Recorder *recorder, XylemSimulation *simulation, bool is_done) {
    if (!recorder->folder) {
        if (recorder->steps.count) fputs(text_string(&recorder->table), stdout);
        return EXIT_DONE;
    }
    if (!is_done && !xylem_steps_done(simulation)) return EXIT_DONE;
    recorder->error.count = 0;
    if (!save_measures(recorder) || !save_datasets(recorder, simulation)) return report(recorder);
    if (is_done && !recorder->stems.count)
        fprintf(stderr,
                "warning: %s gets no files, since the model made no dataset and there is no --measure\n",
                recorder->folder);
    return EXIT_DONE;
}

static int end(Watch *watch, bool is_done) {
    Recorder *recorder = watch->state;
    int status = save(recorder, watch->simulation, is_done);
    for (size_t i = 0; recorder->values && i < recorder->measures.count; i++) vec_free(&recorder->values[i]);
    free(recorder->values);
    vec_free(&recorder->measures);
    vec_free(&recorder->table);
    vec_free(&recorder->steps);
    vec_free(&recorder->stems);
    vec_free(&recorder->error);
    arena_free(&recorder->arena);
    free(recorder);
    return status;
}

const Watcher data_watcher = {NULL, begin, step, end};

const Option data_options[] = {
    {"data", "DIR", "save each dataset there as CSV, and each chart as SVG"},
    {"measure", "NAME=EXPR", "record an XL expression after every step; printed, or saved with --data"},
    {0},
};
