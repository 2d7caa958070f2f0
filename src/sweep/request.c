// From the command line to a sweep that is known to be sound.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/outfile.h"
#include "base/path.h"
#include "sweep/sweep.h"

const Option result_options[] = {
    {"measure", "NAME=EXPR", "a column of the results: an XL expression on the final graph"},
    {"per-step", NULL, "a row after init() and after every step"},
    {"output", "FILE", "results (.csv), charts (.svg), a contact sheet (.png); with {run}, an export", 'o'},
    {"summary", "FILE", "a table with the mean and deviation of each setting"},
    {0},
};

const Option job_options[] = {
    {"time-limit", "SECONDS", "give up a run that takes longer"},
    {"retry", NULL, "do the runs again that have failed"},
    {"restart", NULL, "discard all earlier runs"},
    {"slurm", NULL, "submit the missing runs as a job array, and a job that merges them"},
    {"sbatch", "OPTIONS", "for those jobs, such as '--time=30 --partition=short'"},
    {"jobs", "N", "the size of that array; default 100, or as many as are allowed"},
    {"shard", "I/N", "do only the runs I, I+N, I+2N and so on, for another scheduler"},
    {"merge", NULL, "write the results of the shards"},
    {0},
};

static bool read_output(Sweep *sweep, const char *path, Text *error) {
    if (strstr(path, "{run}")) return vec_push(&sweep->exports, path), true;
    const char **slot = strstr(path, "{step}")       ? NULL
                        : has_extension(path, "csv") ? &sweep->results
                        : has_extension(path, "svg") ? &sweep->chart
                        : has_extension(path, "png") ? &sweep->sheet
                                                     : NULL;
    if (!slot)
        return refuse(error,
                      "-o %s: a sweep writes results (.csv), charts (.svg) and a contact sheet (.png); put "
                      "{run} in the name for an export of each run",
                      path);
    if (*slot)
        return refuse(error, "%s and %s would hold the same; put {run} in a name for an export of each run",
                      *slot, path);
    *slot = path;
    return true;
}

static bool read_outputs(Sweep *sweep, Text *error) {
    each_value(given, sweep->arguments, "output") if (!read_output(sweep, given->value, error)) return false;
    if (!sweep->results) return refuse(error, "a sweep needs a file for its results, such as -o results.csv");
    int stem = (int)(strrchr(sweep->results, '.') - sweep->results);
    sweep->folder = arena_format(&sweep->setup.arena, "%.*s.sweep", stem, sweep->results);
    sweep->record = arena_format(&sweep->setup.arena, "%.*s.record.json", stem, sweep->results);
    sweep->summary = option_value(sweep->arguments, "summary");
    sweep->is_per_step = option_value(sweep->arguments, "per-step");
    return true;
}

static bool check_modes(const Arguments *arguments, Text *error) {
    static const char *const RIVALS[][2] = {{"slurm", "shard"},   {"slurm", "merge"},   {"shard", "merge"},
                                            {"restart", "shard"}, {"restart", "merge"}, {"retry", "merge"}};
    for (size_t i = 0; i < COUNT_OF(RIVALS); i++)
        if (option_value(arguments, RIVALS[i][0]) && option_value(arguments, RIVALS[i][1]))
            return refuse(error, "--%s and --%s do not go together", RIVALS[i][0], RIVALS[i][1]);
    if (!option_value(arguments, "slurm") &&
        (option_value(arguments, "sbatch") || option_value(arguments, "jobs")))
        return refuse(error,
                      "--sbatch and --jobs need --slurm; on this machine, --threads sets how many run");
    const char *seed = option_value(arguments, "seed");
    return !seed || strcmp(seed, "random") != 0 ||
           refuse(error, "a sweep must repeat to be resumed: give --seed a number");
}

static bool read_job(Sweep *sweep, Text *error) {
    const char *limit = option_value(sweep->arguments, "time-limit"),
               *shard = option_value(sweep->arguments, "shard");
    char *rest = NULL;
    if (limit) sweep->time_limit = strtod(limit, &rest);
    if (limit && (*rest || !(sweep->time_limit > 0) || isinf(sweep->time_limit)))
        return refuse(error, "--time-limit needs seconds, such as 90 or 0.5, not `%s`", limit);
    int number = 1, count = 1, end = 0;
    if (shard && (sscanf(shard, "%9d/%9d%n", &number, &count, &end) != 2 || shard[end] || number < 1 ||
                  number > count))
        return refuse(error, "--shard needs I/N with I from 1 to N, such as 3/10, not `%s`", shard);
    sweep->shard = (Shard){number - 1, count};
    return read_slurm_options(sweep, error);
}

bool sweep_spares_inputs(const Sweep *sweep, Text *error) {
    const char *paths[] = {sweep->summary, sweep->results, sweep->record, sweep->chart, sweep->sheet};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && !check_not_input(sweep->model, paths[i], error)) return false;
    return true;
}

static int check_outputs(const Sweep *sweep, Text *error) {
    if (!sweep_spares_inputs(sweep, error)) return EXIT_USAGE;
    const char *paths[] = {sweep->summary, sweep->results, sweep->record, sweep->chart, sweep->sheet};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (!paths[i]) continue;
        if (i && sweep->summary && is_same_file(paths[i], sweep->summary))
            return usage_error("the summary needs a file of its own, not %s", paths[i]);
        if (!outfile_check(paths[i], error)) return EXIT_ERROR;
    }
    return EXIT_DONE;
}

static bool check_columns(const Sweep *sweep, Text *error) {
    Text buffer = {0};
    const char *taken = NULL;
    vec_each (measure, &sweep->measures) {
        if (is_result_column(measure->name)) taken = measure->name;
        vec_each (variable, &sweep->design.variables)
            if (!strcmp(column_name(variable, &buffer), measure->name)) taken = measure->name;
    }
    vec_free(&buffer);
    if (taken)
        return refuse(error, "the results have a column %s already: give the measure another name", taken);
    if (sweep->chart && (!sweep->measures.count || !sweep->design.variables.count))
        return refuse(error, "%s would show each --measure against each varied parameter, so it needs both",
                      sweep->chart);
    return true;
}

const char *export_name(const Sweep *sweep, const char *pattern, int64_t run, int64_t step, Text *name) {
    Text partial = {0};
    fill_name(&partial, pattern, "run", run + 1, sweep->design.runs);
    name->count = 0;
    fill_name(name, partial.at, "step", step, sweep->planned);
    vec_free(&partial);
    return name->at;
}

static XylemStatus check_model(Sweep *sweep, XylemSimulation *probe) {
    sweep->plan = plan_of(sweep->arguments, sweep->model, &sweep->setup);
    XylemStatus status = settings_read(sweep->arguments, probe, &sweep->settings);
    if (!status) status = xylem_check_plan(probe, sweep->plan, &sweep->planned);
    return status ? status : measures_check(&sweep->measures, probe);
}

static XylemStatus check_exports(const Sweep *sweep, XylemSimulation *probe) {
    const XylemExport *options = &sweep->setup.export;
    XylemStatus status = sweep->sheet ? xylem_check_export(probe, sweep->sheet, options) : XYLEM_OK;
    Text name = {0};
    vec_each (pattern, &sweep->exports)
        if (!status) status = xylem_check_export(probe, export_name(sweep, *pattern, 0, 0, &name), options);
    vec_free(&name);
    return status;
}

static int check_sweep(Sweep *sweep, XylemSimulation *probe, Text *error) {
    int status = conclude(probe, probe ? check_model(sweep, probe) : XYLEM_FAILED);
    if (status) return status;
    if (!design_read(sweep->arguments, sweep->setup.options.seed, probe, &sweep->design, error) ||
        !check_columns(sweep, error) || (sweep->sheet && !check_sheet(sweep, error)))
        return EXIT_USAGE;
    status = check_outputs(sweep, error);
    return status ? status : conclude(probe, check_exports(sweep, probe));
}

static int read_request(Sweep *sweep, Text *error) {
    const Arguments *arguments = sweep->arguments;
    if (!check_modes(arguments, error) || !setup_read(arguments, &sweep->setup) ||
        !read_outputs(sweep, error) || !read_job(sweep, error) ||
        !measures_read(arguments, &sweep->setup.arena, &sweep->measures))
        return EXIT_USAGE;
    if (!(sweep->model = load_model(arguments->operands.at[0]))) return EXIT_ERROR;
    protect_inputs(arguments, sweep->model);
    XylemSimulation *probe = xylem_new(sweep->model, &sweep->setup.options);
    int status = check_sweep(sweep, probe, error);
    xylem_free(probe);
    return status ? status : folder_claim(sweep, error) ? EXIT_DONE : EXIT_ERROR;
}

int sweep_read(const Arguments *arguments, Sweep *sweep) {
    *sweep = (Sweep){arguments};
    Text error = {0};
    return sweep_report(read_request(sweep, &error), &error);
}

void sweep_free(Sweep *sweep) {
    vec_free(&sweep->exports);
    vec_free(&sweep->measures);
    design_free(&sweep->design);
    settings_free(&sweep->settings);
    xylem_unload(sweep->model);
    setup_free(&sweep->setup);
}
