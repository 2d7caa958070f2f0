// xylem run
#include <string.h>

#include "base/path.h"
#include "cli/command.h"

enum { RULE_TEXT_WIDTH = 48 };

static const Watcher *const WATCHERS[] = {&trace_watcher, &data_watcher, &page_watcher};

typedef struct {
    const Arguments *arguments;
    Setup setup;
    XylemSimulation *simulation;
    Progress progress;
    int64_t planned;
    Watch watches[COUNT_OF(WATCHERS)];
    size_t watching;
    int verdict; // the exit status of a watcher that has failed
} Run;

static void print(void *context, const char *text, size_t length) {
    Run *run = context;
    progress_hide(&run->progress);
    // Nobody reads on after a closed pipe.
    if (fwrite(text, 1, length, stdout) < length) xylem_cancel(run->simulation);
}

static void notice(void *context, const char *line) {
    progress_hide(&((Run *)context)->progress);
    fflush(stdout);
    fprintf(stderr, "%s\n", line);
}

static void print_value(void *context, const XylemValue *value) {
    print(context, value->text, strlen(value->text));
    print(context, "\n", 1);
}

typedef XylemStatus Export(XylemSimulation *simulation, const char *path, const XylemExport *options);

static bool is_watched(const char *path) {
    for (size_t i = 0; i < COUNT_OF(WATCHERS); i++)
        if (WATCHERS[i]->extension && has_extension(path, WATCHERS[i]->extension)) return true;
    return false;
}

// Either the outputs that are written after every step, or the others.
static XylemStatus each_output(Run *run, Export *export, bool per_step, int64_t step) {
    XylemStatus status = XYLEM_OK;
    each_value(given, run->arguments, "output") {
        if (status || is_watched(given->value) || !strstr(given->value, "{step}") == per_step) continue;
        Text path = {0};
        fill_name(&path, given->value, "step", step, run->planned);
        fflush(stdout);
        status = export(run->simulation, path.at, &run->setup.export);
        vec_free(&path);
    }
    return status;
}

static XylemStatus after_step(void *context, XylemSimulation *simulation, int64_t step, int64_t planned) {
    Run *run = context;
    char detail[32];
    snprintf(detail, sizeof detail, "%zu nodes", xylem_node_count(simulation));
    // The words of --trace show the progress, and a bar would stand in their way.
    if (!option_value(run->arguments, "trace")) progress_show(&run->progress, step, planned, false, detail);
    for (size_t i = 0; i < run->watching && !run->verdict; i++)
        run->verdict = WATCHERS[i]->step(&run->watches[i], step);
    return run->verdict ? XYLEM_FAILED : each_output(run, xylem_export, true, step);
}

static void print_statistics(XylemSimulation *simulation) {
    fflush(stdout);
    fprintf(stderr, "%12s %12s %9s  rule\n", "matches", "nodes made", "seconds");
    XylemRule rule;
    for (size_t i = 1; xylem_rule(simulation, i, &rule); i++) {
        int length = (int)strlen(rule.text), shown = length < RULE_TEXT_WIDTH ? length : RULE_TEXT_WIDTH;
        while ((rule.text[shown] & 0xC0) == 0x80) shown--;
        fprintf(stderr, "%12llu %12llu %9.3f  %s:%d  %.*s%s\n", (unsigned long long)rule.matches,
                (unsigned long long)rule.nodes, rule.seconds, basename(rule.place.path), rule.place.line,
                shown, rule.text, shown < length ? "..." : "");
    }
    if (xylem_rule(simulation, 0, &rule))
        fprintf(stderr, "%35.3f  derivations, other code and output\n", rule.seconds);
    fprintf(stderr, "%zu nodes after %lld steps\n", xylem_node_count(simulation),
            (long long)xylem_steps_done(simulation));
}

// All that can be found wrong before a long run.
static XylemStatus check_request(Run *run, const char *plan) {
    XylemStatus status = apply_settings(run->arguments, run->simulation);
    if (!status) status = xylem_check_plan(run->simulation, plan, &run->planned);
    each_value(given, run->arguments, "eval") if (!status) status =
        xylem_check_expression(run->simulation, given->value);
    if (!status) status = each_output(run, xylem_check_export, true, 0);
    return status ? status : each_output(run, xylem_check_export, false, 0);
}

static XylemStatus simulate(Run *run, XylemModel *model, const char *plan) {
    XylemStatus status = check_request(run, plan);
    for (; !status && run->watching < COUNT_OF(WATCHERS); run->watching++) {
        run->watches[run->watching] =
            (Watch){run->arguments, &run->setup, model, run->simulation, run->planned};
        if ((run->verdict = WATCHERS[run->watching]->begin(&run->watches[run->watching])))
            status = XYLEM_FAILED;
    }
    if (!status) status = xylem_run(run->simulation, plan);
    progress_hide(&run->progress);
    if (status == XYLEM_EXITED) status = XYLEM_OK;
    each_value(given, run->arguments, "eval") if (!status) status =
        xylem_evaluate(run->simulation, given->value, print_value, run);
    if (!status) status = each_output(run, xylem_export, false, 0);
    if (!status) status = xylem_finish(run->simulation);
    if (!status && option_value(run->arguments, "stats")) print_statistics(run->simulation);
    return status;
}

static int run_model(const Arguments *arguments) {
    Run run = {arguments, .progress = progress_start()};
    int status = setup_read(arguments, &run.setup) ? EXIT_ERROR : EXIT_USAGE;
    XylemModel *model = status == EXIT_USAGE ? NULL : load_model(arguments->operands.at[0]);
    if (model) {
        protect_inputs(arguments, model);
        XylemOptions *options = &run.setup.options;
        options->context = &run;
        options->print = print;
        options->notice = notice;
        options->after_step = after_step;
        options->times_rules = option_value(arguments, "stats");
        run.simulation = xylem_new(model, options);
        XylemStatus result =
            run.simulation ? simulate(&run, model, plan_of(arguments, model, &run.setup)) : XYLEM_FAILED;
        status = run.verdict ? run.verdict : ferror(stdout) ? EXIT_ERROR : conclude(run.simulation, result);
        for (size_t i = 0; i < run.watching; i++) {
            int ending = WATCHERS[i]->end(&run.watches[i], !status);
            if (!status) status = ending;
        }
    }
    xylem_free(run.simulation);
    xylem_unload(model);
    setup_free(&run.setup);
    return status;
}

static const Option run_options[] = {
    {"output", "FILE", "write the result; with {step} in the name, after every step", 'o'},
    {"eval", "EXPR", "print an XL expression or query on the final graph", 'e'},
    {"trace", NULL, "print the word after every step"},
    {"stats", NULL, "print matches, nodes and time for each rule"},
    {0},
};

const Command run_command = {"run",
                             "MODEL",
                             "Grow a model, and save it as a picture, a 3D model or a graph",
                             "  xylem run Spruce.rgg --steps 12 -o spruce.png -o spruce.glb\n"
                             "  xylem run Spruce.rgg --seed 7 --set whorl_angle=60 -o 'frame{step}.png'\n"
                             "  xylem run Tree.rgg --steps grow:8,prune --eval 'count((* F *))'\n",
                             1,
                             1,
                             {run_options, simulation_options, data_options, export_options},
                             run_model};
