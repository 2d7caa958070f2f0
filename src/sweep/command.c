// xylem sweep
#include "sweep/journal.h"

int sweep_report(int status, Text *error) {
    if (error->count) fprintf(stderr, "error: %s\n", error->at);
    vec_free(error);
    return status;
}

static int run_shard(const Sweep *sweep) {
    Journal journal;
    Text error = {0};
    bool is_shard = option_value(sweep->arguments, "shard");
    if (!is_shard && !check_no_jobs(sweep, &error)) return sweep_report(EXIT_ERROR, &error);
    int status = journal_open(sweep, &journal, &error) ? sweep_run(sweep, &journal) : EXIT_ERROR;
    if (!journal_close(&journal, &error)) status = EXIT_ERROR;
    if (status || !is_shard) return sweep_report(status, &error);
    fprintf(stderr, "shard %s is done", option_value(sweep->arguments, "shard"));
    if (journal.failed) fprintf(stderr, "; %lld of its runs failed", (long long)journal.failed);
    fputs("\n", stderr);
    return journal.failed ? EXIT_ERROR : EXIT_DONE;
}

static int carry_out(const Sweep *sweep) {
    if (option_value(sweep->arguments, "slurm")) return submit_to_slurm(sweep);
    int status = option_value(sweep->arguments, "merge") ? EXIT_DONE : run_shard(sweep);
    return status || option_value(sweep->arguments, "shard") ? status : sweep_merge(sweep);
}

static int sweep_model(const Arguments *arguments) {
    Sweep sweep;
    int status = sweep_read(arguments, &sweep);
    if (!status) status = carry_out(&sweep);
    sweep_free(&sweep);
    return status;
}

const Command sweep_command = {
    "sweep",
    "MODEL",
    "Run a model over many parameter values and seeds, on all processors or a cluster",
    "  xylem sweep Spruce.rgg --steps 10 --vary ang=30:60:5 --vary x3=40,50 --replicates 20 \\\n"
    "      --measure 'units=count((* GU *))' -o results.csv -o charts.svg -o plants.png\n"
    "  xylem sweep Spruce.rgg --table design.csv -o results.csv -o 'plant{run}.glb'\n"
    "  xylem sweep Spruce.rgg --vary ang=30:60 --latin 5000 -o results.csv --slurm --sbatch=--time=30\n",
    1,
    1,
    {design_options, result_options, job_options, simulation_options, export_options},
    sweep_model};
