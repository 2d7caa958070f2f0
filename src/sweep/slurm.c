// Submits the shards that have missing runs as a job array, and a job that merges after it.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/decode.h"
#include "base/outfile.h"
#include "sweep/journal.h"

enum { DEFAULT_JOBS = 100, COMMAND_NOT_FOUND = 127, JOBS_SIZE_LIMIT = 4096 };

static void add_word(Text *text, const char *word) {
    bool is_plain = *word;
    for (const char *at = word; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("-_./:,=+@", *at);
    text_add(text, is_plain ? " " : " '");
    for (; *word; word++) text_append(text, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    text_add(text, is_plain ? "" : "'");
}

void text_sweep_words(Text *text, const Arguments *arguments) {
    static const char *const LEFT_OUT[] = {"slurm", "sbatch",  "jobs",  "shard",
                                           "merge", "restart", "retry", "threads"};
    const char *model = arguments->operands.at[0];
    Text word = {0};
    text_format(&word, "%s%s", *model == '-' ? "./" : "", model);
    text_add(text, " sweep");
    add_word(text, word.at);
    vec_free(&word);
    vec_each (given, &arguments->options) {
        bool is_kept = true;
        for (size_t i = 0; i < COUNT_OF(LEFT_OUT); i++)
            is_kept &= strcmp(given->option->name, LEFT_OUT[i]) != 0;
        if (is_kept) text_format(text, " --%s", given->option->name);
        if (is_kept && given->option->value) add_word(text, given->value);
    }
}

// Runs one of Slurm's programs, whose own errors go to the user.
static bool ask(const char *command, Text *answer, Text *error) {
    fflush(NULL);
    FILE *pipe = popen(command, "re");
    char block[4096];
    answer->count = 0;
    text_string(answer);
    for (size_t size; pipe && (size = fread(block, 1, sizeof block, pipe));) text_append(answer, block, size);
    int status = pipe ? pclose(pipe) : -1, length = (int)strcspn(command, " ");
    if (WIFEXITED(status) && WEXITSTATUS(status) == COMMAND_NOT_FOUND)
        return refuse(error, "there is no %.*s here: use --slurm on a login node of the cluster", length,
                      command);
    return !status || refuse(error, "%.*s has failed", length, command);
}

bool check_no_jobs(const Sweep *sweep, Text *error) {
    Text path = {0}, submitted = {0}, queue = {0};
    text_format(&path, "%s/slurm/jobs", sweep->folder);
    long long ids[2] = {0};
    // A folder that has been copied off the cluster has no jobs.
    const char *command = "squeue --noheader --me --format=%F || test $? = 127";
    bool is_idle = access(path.at, F_OK) ||
                   (read_file(path.at, JOBS_SIZE_LIMIT, &submitted, error) && ask(command, &queue, error));
    sscanf(text_string(&submitted), "%lld %lld", &ids[0], &ids[1]);
    char *at = queue.at;
    for (long long id; is_idle && at && (id = strtoll(at, &at, 10));)
        if (id == ids[0] || id == ids[1])
            is_idle =
                refuse(error, "job %lld is still at work on %s: wait for it, or end it with `scancel %s`", id,
                       sweep->folder, submitted.at);
    vec_free(&path);
    vec_free(&submitted);
    vec_free(&queue);
    return is_idle;
}

typedef struct {
    const Sweep *sweep;
    int64_t jobs, tasks, missing;
    Text indices, answer;
    Text error;
} Submission;

static void lower_to_setting(Submission *submission, const char *name) {
    const char *at = strstr(submission->answer.at, name);
    long long limit;
    if (at && sscanf(at + strlen(name), " = %lld", &limit) == 1 && limit < submission->jobs)
        submission->jobs = limit;
}

// An array's indices must be below MaxArraySize, and their number at most max_array_tasks.
static bool fit_array(Submission *submission) {
    if (!ask("scontrol show config", &submission->answer, &submission->error)) return false;
    lower_to_setting(submission, "\nMaxArraySize");
    lower_to_setting(submission, "max_array_tasks");
    if (submission->jobs > submission->sweep->design.runs) submission->jobs = submission->sweep->design.runs;
    return submission->jobs > 0 ||
           refuse(&submission->error,
                  "this cluster has no job arrays: submit jobs with --shard I/N, then --merge");
}

static void list_needed_tasks(Submission *submission, const Ledger *ledger) {
    bool *is_needed = allocate((size_t)submission->jobs + 1, sizeof(bool));
    for (int64_t run = 0; run < submission->sweep->design.runs; run++)
        if (!has_bit(ledger->done, run)) is_needed[run % submission->jobs] = true, submission->missing++;
    for (long long task = 0; task < submission->jobs; task++) {
        submission->tasks += is_needed[task];
        if (is_needed[task] && (!task || !is_needed[task - 1]))
            text_format(&submission->indices, "%s%lld", submission->indices.count ? "," : "", task);
        else if (is_needed[task] && !is_needed[task + 1])
            text_format(&submission->indices, "-%lld", task);
    }
    free(is_needed);
}

// The user's options come last and stay as they were typed: sbatch reads their quotes, and no shell does.
static bool write_script(Submission *submission, const char *path, const char *name, const char *ending) {
    const Arguments *arguments = submission->sweep->arguments;
    Text script = {0};
    text_format(&script, "#!/bin/sh\n#SBATCH --job-name=xylem-%s\n", name);
    each_value(given, arguments, "sbatch") text_format(&script, "#SBATCH %s\n", given->value);
    char *folder = realpath(".", NULL), *program = realpath("/proc/self/exe", NULL);
    const char *threads = option_value(arguments, "threads");
    text_add(&script, "cd");
    add_word(&script, folder ? folder : ".");
    text_add(&script, " &&\nexec");
    add_word(&script, program ? program : "xylem");
    text_sweep_words(&script, arguments);
    text_format(&script, " --threads \"%s\" %s\n", threads ? threads : "${SLURM_CPUS_PER_TASK:-1}", ending);
    folder_make_for(path);
    bool is_written = write_file(path, script.at, script.count, &submission->error);
    free(folder);
    free(program);
    vec_free(&script);
    return is_written;
}

// Returns the job's id, or 0.
static long long submit(Submission *submission, const char *name, const char *option, const char *ending) {
    const char *folder = submission->sweep->folder;
    Text path = {0}, log = {0}, command = {0};
    text_format(&path, "%s%s/slurm/%s.sh", *folder == '-' ? "./" : "", folder, name);
    text_add(&log, "--output=");
    for (const char *at = folder; *at; at++) text_format(&log, *at == '%' ? "%%%c" : "%c", *at);
    text_format(&log, "/slurm/%s-%%j.log", name);
    text_add(&command, "sbatch --parsable");
    add_word(&command, option);
    add_word(&command, log.at);
    add_word(&command, path.at);
    bool is_submitted = write_script(submission, path.at, name, ending) &&
                        ask(command.at, &submission->answer, &submission->error);
    long long id = is_submitted ? strtoll(submission->answer.at, NULL, 10) : 0;
    if (is_submitted && !id) refuse(&submission->error, "sbatch has not named a job");
    vec_free(&path);
    vec_free(&log);
    vec_free(&command);
    return id;
}

static bool submit_jobs(Submission *submission) {
    const Sweep *sweep = submission->sweep;
    Arena arena = {0};
    const char *shard =
        arena_format(&arena, "--shard \"$((SLURM_ARRAY_TASK_ID + 1))/%lld\"%s", (long long)submission->jobs,
                     option_value(sweep->arguments, "retry") ? " --retry" : "");
    long long array =
        submit(submission, "runs", arena_format(&arena, "--array=%s", submission->indices.at), shard);
    long long merge = array ? submit(submission, "merge",
                                     arena_format(&arena, "--dependency=afterany:%lld", array), "--merge")
                            : 0;
    const char *ids = arena_format(&arena, merge ? "%lld %lld" : "%lld", array, merge);
    bool is_noted = array && write_file(arena_format(&arena, "%s/slurm/jobs", sweep->folder), ids,
                                        strlen(ids), &submission->error);
    if (array)
        fprintf(stderr, "job %lld is submitted (runs: %lld, tasks: %lld), with logs in %s/slurm\n", array,
                (long long)submission->missing, (long long)submission->tasks, sweep->folder);
    if (merge) fprintf(stderr, "job %lld then writes %s\n", merge, sweep->results);
    arena_free(&arena);
    return is_noted && merge;
}

bool read_slurm_options(Sweep *sweep, Text *error) {
    each_value(given, sweep->arguments, "sbatch") {
        const char *text = given->value;
        if (text[strspn(text, " ")] != '-' || strpbrk(text, "\r\n"))
            return refuse(error, "--sbatch needs options on one line, such as '--time=30 --mem=2G', not `%s`",
                          text);
    }
    sweep->jobs = DEFAULT_JOBS;
    return option_integer(sweep->arguments, "jobs", 1, MAX_RUNS, &sweep->jobs);
}

int submit_to_slurm(const Sweep *sweep) {
    Submission submission = {sweep, sweep->jobs};
    Ledger ledger = {0};
    int status = EXIT_ERROR;
    if (check_no_jobs(sweep, &submission.error) && fit_array(&submission) &&
        ledger_read(sweep, sweep->shard, &ledger, &submission.error)) {
        list_needed_tasks(&submission, &ledger);
        if (!submission.missing) fputs("no run is missing, so nothing is submitted\n", stderr);
        status = !submission.missing ? sweep_merge(sweep) : submit_jobs(&submission) ? EXIT_DONE : EXIT_ERROR;
    }
    ledger_free(&ledger);
    vec_free(&submission.indices);
    vec_free(&submission.answer);
    return sweep_report(status, &submission.error);
}
