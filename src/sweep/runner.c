// Does the runs on all threads, while one more watches the clock and the user.
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "base/clock.h"
#include "base/guard.h"
#include "base/parallel.h"
#include "base/path.h"
#include "sweep/journal.h"

enum { TICK_NANOSECONDS = 20000000, CACHE_LINE = 64, LEAST_MEGABYTES = 2 };

typedef struct Runner Runner;

typedef struct {
    Runner *runner;
    int64_t run;
    Text folder, rows, cells, name, error;
    double *numbers; // of the measures
    FILE *printed;
    int print_failure; // errno
    // The watcher shares these.
    pthread_mutex_t lock;
    XylemSimulation *simulation;
    double start;
    char apart[CACHE_LINE];
} Worker;

struct Runner {
    const Sweep *sweep;
    Journal *journal;
    XylemOptions options;
    Worker *workers;
    int worker_count;
    size_t turns;
    int64_t total; // of the runs to do
    atomic_llong done, failed;
    atomic_llong noticed; // 1 + the only run whose notices are shown, or 0
    atomic_bool is_stopping;
    pthread_mutex_t lock; // for the rest, and the standard error
    pthread_cond_t wakeup;
    bool is_over;
    Progress progress;
};

static atomic_bool is_interrupted;

static void interrupt(int number) { (void)number, is_interrupted = true; }

XylemOptions shared_options(const Sweep *sweep, int workers) {
    XylemOptions options = sweep->setup.options;
    options.threads = worker_count(options.threads, SIZE_MAX) / workers;
    // Each simulation reserves its address space at the start, so where that is limited it gets a share.
    struct rlimit space;
    size_t share = getrlimit(RLIMIT_AS, &space) ? SIZE_MAX : space.rlim_cur / 2 / (size_t)workers >> 20;
    if (share < options.max_megabytes)
        options.max_megabytes = share > LEAST_MEGABYTES ? share : LEAST_MEGABYTES;
    return options;
}

XylemSimulation *sweep_simulation(const Sweep *sweep, int64_t run, XylemOptions options) {
    const Design *design = &sweep->design;
    options.seed = design_seed(design, run);
    XylemSimulation *simulation = xylem_new(sweep->model, &options);
    if (!simulation) return NULL;
    // These values have been tried, and exhausted memory fails the next call too.
    vec_each (setting, &sweep->settings.list) xylem_set(simulation, setting->name, setting->value);
    Text buffer = {0};
    vec_each (variable, &design->variables)
        xylem_set(simulation, variable->parameter.name,
                  variable_text(variable, variable_level(variable, run / design->replicates), &buffer));
    vec_free(&buffer);
    return simulation;
}

static void tell(Worker *worker, const char *what, const char *message) {
    Runner *runner = worker->runner;
    pthread_mutex_lock(&runner->lock);
    progress_hide(&runner->progress);
    fprintf(stderr, "run %lld%s%s%s", (long long)worker->run + 1, what, message,
            *message && message[strlen(message) - 1] == '\n' ? "" : "\n");
    pthread_mutex_unlock(&runner->lock);
}

static void notice(void *context, const char *line) {
    Worker *worker = context;
    long long shown = 0;
    if (atomic_compare_exchange_strong(&worker->runner->noticed, &shown, worker->run + 1) ||
        shown == worker->run + 1)
        tell(worker, ": ", line);
}

static const char *printed_path(Worker *worker) {
    worker->name.count = 0;
    text_format(&worker->name, "%s/printed.txt", worker->folder.at);
    return worker->name.at;
}

static void print(void *context, const char *text, size_t length) {
    Worker *worker = context;
    if (worker->print_failure) return;
    if (!worker->printed) {
        folder_make_for(printed_path(worker));
        worker->printed = fopen(worker->name.at, "we");
    }
    if (!worker->printed || fwrite(text, 1, length, worker->printed) < length) worker->print_failure = errno;
}

static XylemStatus close_printed(Worker *worker, XylemStatus status) {
    if (worker->printed && fclose(worker->printed) && !worker->print_failure) worker->print_failure = errno;
    if (!status && worker->print_failure) {
        refuse(&worker->error, "error: cannot write %s: %s", printed_path(worker),
               strerror(worker->print_failure));
        status = XYLEM_FAILED;
    }
    worker->printed = NULL;
    worker->print_failure = 0;
    return status;
}

static XylemStatus take_row(Worker *worker, XylemSimulation *simulation) {
    const Measures *measures = &worker->runner->sweep->measures;
    worker->cells.count = 0;
    for (size_t i = 0; i < measures->count; i++) {
        XylemStatus status =
            measure_take(&measures->at[i], simulation, &worker->cells, &worker->numbers[i], &worker->error);
        if (status) return status;
        text_add(&worker->cells, ",");
    }
    outcome_add_row(&worker->rows, xylem_steps_done(simulation), worker->numbers, measures->count,
                    text_string(&worker->cells));
    return XYLEM_OK;
}

// What is wanted either after every step, or at the end.
static XylemStatus observe(Worker *worker, XylemSimulation *simulation, bool is_step) {
    const Sweep *sweep = worker->runner->sweep;
    XylemStatus status = sweep->is_per_step == is_step ? take_row(worker, simulation) : XYLEM_OK;
    vec_each (pattern, &sweep->exports) {
        if (status || !strstr(*pattern, "{step}") == is_step) continue;
        Text name = {0};
        export_name(sweep, *pattern, worker->run, xylem_steps_done(simulation), &name);
        status = xylem_export(simulation, name.at, &sweep->setup.export);
        vec_free(&name);
    }
    return status;
}

static XylemStatus after_step(void *context, XylemSimulation *simulation, int64_t step, int64_t planned) {
    (void)step, (void)planned;
    return observe(context, simulation, true);
}

static void show_to_watcher(Worker *worker, XylemSimulation *simulation) {
    pthread_mutex_lock(&worker->lock);
    worker->simulation = simulation;
    worker->start = steady_seconds();
    pthread_mutex_unlock(&worker->lock);
}

static XylemStatus grow(Worker *worker, XylemSimulation *simulation) {
    XylemStatus status = xylem_run(simulation, worker->runner->sweep->plan);
    // The step in which the model exits is its last.
    if (status == XYLEM_EXITED) status = observe(worker, simulation, true);
    if (!status) status = observe(worker, simulation, false);
    return status ? status : xylem_finish(simulation);
}

static XylemStatus simulate(Worker *worker) {
    const Sweep *sweep = worker->runner->sweep;
    worker->folder.count = worker->error.count = 0;
    text_format(&worker->folder, "%s/runs/", sweep->folder);
    fill_name(&worker->folder, "{run}", "run", worker->run + 1, sweep->design.runs);
    // A run that was cut off may have left files that this one would append to.
    remove_folder(worker->folder.at);
    XylemOptions options = worker->runner->options;
    options.context = worker;
    options.working_folder = worker->folder.at;
    XylemSimulation *simulation = sweep_simulation(sweep, worker->run, options);
    show_to_watcher(worker, simulation);
    XylemStatus status = simulation ? grow(worker, simulation) : XYLEM_FAILED;
    show_to_watcher(worker, NULL);
    if (status && !worker->error.count) text_add(&worker->error, xylem_error(simulation));
    xylem_free(simulation);
    return close_printed(worker, status);
}

static const char *describe_failure(Worker *worker, XylemStatus status) {
    Runner *runner = worker->runner;
    if (status == XYLEM_CANCELLED) {
        worker->error.count = worker->rows.count = 0; // how far it came depends on the machine
        text_format(&worker->error, "error: it took more than its %g s; --time-limit sets that limit",
                    runner->sweep->time_limit);
    }
    if (!runner->failed++) tell(worker, " has failed, and the others go on:\n", text_string(&worker->error));
    worker->cells.count = 0;
    text_add(&worker->cells, status == XYLEM_CANCELLED ? "timeout: " : "failed: ");
    text_cause(&worker->cells, text_string(&worker->error));
    return worker->cells.at;
}

static void take_turn(void *context, size_t turn, int index) {
    Runner *runner = context;
    Worker *worker = &runner->workers[index];
    worker->run = runner->sweep->shard.index + (int64_t)turn * runner->sweep->shard.count;
    if (is_interrupted || runner->is_stopping || has_bit(runner->journal->earlier.done, worker->run)) return;
    XylemStatus status = simulate(worker);
    if (status && (is_interrupted || runner->is_stopping)) return;
    const char *failure = status ? describe_failure(worker, status) : NULL;
    if (journal_add(runner->journal, worker->run, failure, &worker->rows))
        runner->done++;
    else
        runner->is_stopping = true;
}

static void cancel_if_due(Runner *runner, Worker *worker) {
    double limit = runner->sweep->time_limit;
    pthread_mutex_lock(&worker->lock);
    if (worker->simulation &&
        (is_interrupted || runner->is_stopping || (limit && steady_seconds() - worker->start > limit)))
        xylem_cancel(worker->simulation);
    pthread_mutex_unlock(&worker->lock);
}

static void *watch(void *context) {
    Runner *runner = context;
    pthread_mutex_lock(&runner->lock);
    while (!runner->is_over) {
        for (int i = 0; i < runner->worker_count; i++) cancel_if_due(runner, &runner->workers[i]);
        char detail[48] = "runs";
        if (runner->failed) snprintf(detail, sizeof detail, "runs, %lld failed", (long long)runner->failed);
        progress_show(&runner->progress, runner->done, runner->total, true, detail);
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += TICK_NANOSECONDS;
        if (until.tv_nsec >= 1000000000) until.tv_nsec -= 1000000000, until.tv_sec++;
        pthread_cond_timedwait(&runner->wakeup, &runner->lock, &until);
    }
    progress_hide(&runner->progress);
    pthread_mutex_unlock(&runner->lock);
    return NULL;
}

static void take_turns(void *context) {
    Runner *runner = context;
    parallel_for(runner->worker_count, runner->turns, take_turn, runner);
}

// A second signal ends the process at once, which loses nothing either.
static void catch_signals(void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void run_watched(Runner *runner) {
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, watch, runner)) fail("cannot start a thread");
    catch_signals(interrupt);
    char failure[FAILURE_SIZE];
    bool is_done = guarded(take_turns, runner, failure);
    catch_signals(SIG_DFL);
    pthread_mutex_lock(&runner->lock);
    runner->is_over = true;
    pthread_cond_signal(&runner->wakeup);
    pthread_mutex_unlock(&runner->lock);
    pthread_join(watcher, NULL);
    if (!is_done) fail("%s", failure);
}

static void free_worker(Worker *worker) {
    Text *texts[] = {&worker->folder, &worker->rows, &worker->cells, &worker->name, &worker->error};
    for (size_t i = 0; i < COUNT_OF(texts); i++) vec_free(texts[i]);
    free(worker->numbers);
}

int sweep_run(const Sweep *sweep, Journal *journal) {
    Shard shard = sweep->shard;
    Runner runner = {sweep,
                     journal,
                     .total = journal->missing,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .wakeup = PTHREAD_COND_INITIALIZER,
                     .progress = progress_start()};
    runner.turns = (size_t)((sweep->design.runs - shard.index + shard.count - 1) / shard.count);
    if (runner.total < (int64_t)runner.turns)
        fprintf(stderr, "%lld of %zu runs were done before; --restart discards them\n",
                (long long)runner.turns - runner.total, runner.turns);
    runner.worker_count = worker_count(sweep->setup.options.threads, (size_t)runner.total);
    runner.options = shared_options(sweep, runner.worker_count);
    runner.options.print = print;
    runner.options.notice = notice;
    runner.options.after_step = after_step;
    runner.workers = allocate((size_t)runner.worker_count, sizeof(Worker));
    for (int i = 0; i < runner.worker_count; i++)
        runner.workers[i] = (Worker){&runner, .numbers = allocate(sweep->measures.count + 1, sizeof(double)),
                                     .lock = PTHREAD_MUTEX_INITIALIZER};
    run_watched(&runner);
    for (int i = 0; i < runner.worker_count; i++) free_worker(&runner.workers[i]);
    free(runner.workers);
    if (!is_interrupted) return EXIT_DONE;
    fprintf(stderr, "interrupted with %lld runs left; the same command does those\n",
            (long long)journal->missing);
    return EXIT_INTERRUPTED;
}
