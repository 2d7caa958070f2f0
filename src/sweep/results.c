// From the journals to the table of results, in the order of the runs, and the record beside it.
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sweep/summary.h"

// The outcomes are sorted in a file, so that memory does not grow with their number. It starts with a
// slot for each run.
typedef struct {
    int64_t offset;
    uint64_t size : 63, has_failed : 1;
} Slot;

typedef struct {
    const Sweep *sweep;
    int descriptor;
    int64_t end, found, failed;
    int failure; // errno
    Text outcome, text;
} Merge;

bool is_result_column(const char *name) {
    return !strcmp(name, "run") || !strcmp(name, "seed") || !strcmp(name, "status") || !strcmp(name, "step");
}

const char *column_name(const Variable *variable, Text *buffer) {
    const char *name = variable->parameter.name;
    bool is_taken = is_result_column(name) || !strcmp(name, "runs") || !strcmp(name, "failed");
    buffer->count = 0;
    text_format(buffer, "%s%s", is_taken ? "parameter." : "", name);
    return buffer->at;
}

void add_variable_names(const Design *design, Text *out) {
    Text buffer = {0};
    vec_each (variable, &design->variables) text_format(out, "%s,", column_name(variable, &buffer));
    vec_free(&buffer);
}

void add_variable_values(const Design *design, int64_t setting, Text *out) {
    Text buffer = {0};
    vec_each (variable, &design->variables) {
        csv_text(out, variable_text(variable, variable_level(variable, setting), &buffer));
        text_add(out, ",");
    }
    vec_free(&buffer);
}

static void check_transfer(Merge *merge, ssize_t moved, size_t size) {
    if (moved != (ssize_t)size && !merge->failure) merge->failure = moved < 0 ? errno : ENOSPC;
}

static Slot slot_of(Merge *merge, int64_t run) {
    Slot slot = {0};
    check_transfer(merge, pread(merge->descriptor, &slot, sizeof slot, run * (off_t)sizeof slot),
                   sizeof slot);
    return slot;
}

// Of a run that was done several times, a good outcome counts, or else the last.
static void sort_in(void *context, const EntryHead *head, const char *outcome) {
    Merge *merge = context;
    Slot earlier = slot_of(merge, head->run), slot = {merge->end, head->size, head->has_failed};
    if (earlier.size && !earlier.has_failed) return;
    check_transfer(merge, pwrite(merge->descriptor, outcome, head->size, merge->end), head->size);
    check_transfer(merge, pwrite(merge->descriptor, &slot, sizeof slot, head->run * (off_t)sizeof slot),
                   sizeof slot);
    merge->end += (int64_t)head->size;
    merge->found += !earlier.size;
    merge->failed += (int)slot.has_failed - (int)earlier.has_failed;
}

static bool check_sorting(const Merge *merge, Text *error) {
    return !merge->failure ||
           refuse(error, "cannot sort the runs in %s: %s", merge->sweep->folder, strerror(merge->failure));
}

static bool sort_outcomes(Merge *merge, Text *error) {
    const Sweep *sweep = merge->sweep;
    int64_t runs = sweep->design.runs;
    text_format(&merge->text, "%s/sorting-XXXXXX", sweep->folder);
    merge->descriptor = mkstemp(merge->text.at);
    merge->end = runs * (int64_t)sizeof(Slot);
    if (merge->descriptor < 0 || unlink(merge->text.at) || ftruncate(merge->descriptor, merge->end))
        merge->failure = errno;
    merge->text.count = 0;
    if (!check_sorting(merge, error) || !journals_read(sweep, (Shard){0, 1}, sort_in, merge, error) ||
        !check_sorting(merge, error))
        return false;
    return merge->found == runs ||
           refuse(error,
                  "%lld of %lld runs are missing, so %s is not written; the command that started the "
                  "sweep does only those",
                  (long long)(runs - merge->found), (long long)runs, sweep->results);
}

static void end_line(Text *text) { vec_last(text) = '\n'; }

static void add_header(const Sweep *sweep, Text *text) {
    text_add(text, sweep->is_per_step ? "run,seed,status,step," : "run,seed,status,");
    add_variable_names(&sweep->design, text);
    vec_each (measure, &sweep->measures) {
        csv_text(text, measure->name);
        text_add(text, ",");
    }
    end_line(text);
}

// `row` is null for a run that has measured nothing.
static void add_line(const Sweep *sweep, int64_t run, const char *status, const OutcomeRow *row, Text *text) {
    text_format(text, "%lld,%lld,", (long long)run + 1, (long long)design_seed(&sweep->design, run));
    csv_text(text, status);
    if (sweep->is_per_step) text_format(text, row ? ",%lld" : ",", row ? (long long)row->step : 0);
    text_add(text, ",");
    add_variable_values(&sweep->design, run / sweep->design.replicates, text);
    text_add(text, row ? row->cells : "");
    for (size_t i = 0; !row && i < sweep->measures.count; i++) text_add(text, ",");
    end_line(text);
}

static void add_run(Merge *merge, int64_t run, Summary *summary) {
    const Sweep *sweep = merge->sweep;
    Slot slot = slot_of(merge, run);
    size_t size = slot.size;
    vec_reserve(&merge->outcome, size);
    check_transfer(merge, pread(merge->descriptor, merge->outcome.at, size, slot.offset), size);
    if (merge->failure) return;
    const char *status = merge->outcome.at, *at = status + strlen(status) + 1, *end = status + size;
    summary_add(summary, run, slot.has_failed ? NULL : at, end);
    if (at == end) add_line(sweep, run, status, NULL, &merge->text);
    while (at < end) {
        OutcomeRow row = outcome_next_row(&at, sweep->measures.count);
        add_line(sweep, run, status, &row, &merge->text);
    }
}

static bool write_tables(Merge *merge, Text *error) {
    const Sweep *sweep = merge->sweep;
    OutFile file;
    Summary summary;
    if (!outfile_open(&file, sweep->results, error)) return false;
    if (!summary_begin(&summary, sweep, error)) return outfile_discard(&file), false;
    add_header(sweep, &merge->text);
    for (int64_t run = 0; run < sweep->design.runs && !merge->failure; run++) {
        add_run(merge, run, &summary);
        outfile_drain(&file, &merge->text);
    }
    if (merge->failure) outfile_discard(&file);
    return summary_end(&summary, check_sorting(merge, error) && outfile_commit(&file, error), error);
}

static bool write_record(const Merge *merge, Text *error) {
    const Sweep *sweep = merge->sweep;
    Text record = {0}, command = {0};
    text_format(&record, "{\n  \"version\": \"%s\",\n  \"model\": [", xylem_version());
    for (size_t i = 0; xylem_source(sweep->model, i); i++) {
        text_add(&record, i ? ", " : "");
        text_json(&record, xylem_source(sweep->model, i));
    }
    text_format(&record, "],\n  \"model_sha256\": \"%s\",\n  \"command\": ", sweep->model_hash);
    text_add(&command, "xylem");
    text_sweep_words(&command, sweep->arguments);
    text_json(&record, command.at);
    text_format(&record, ",\n  \"runs\": %lld,\n  \"failed\": %lld\n}\n", (long long)sweep->design.runs,
                (long long)merge->failed);
    bool is_written = write_file(sweep->record, record.at, record.count, error);
    vec_free(&record);
    vec_free(&command);
    return is_written;
}

int sweep_merge(const Sweep *sweep) {
    Merge merge = {sweep};
    Text error = {0};
    if (!sweep_spares_inputs(sweep, &error)) return sweep_report(EXIT_USAGE, &error);
    bool is_written =
        sort_outcomes(&merge, &error) && write_tables(&merge, &error) && write_record(&merge, &error);
    if (merge.descriptor >= 0) close(merge.descriptor);
    vec_free(&merge.outcome);
    vec_free(&merge.text);
    if (is_written) {
        long long runs = sweep->design.runs;
        fprintf(stderr, "%lld run%s in %s", runs, runs == 1 ? " is" : "s are", sweep->results);
        if (merge.failed)
            fprintf(stderr, "; %lld failed: the column `status` says why, and --retry does them again",
                    (long long)merge.failed);
        fputs("\n", stderr);
    }
    is_written = is_written && (!sweep->sheet || write_sheet(sweep, &error));
    return sweep_report(is_written && !merge.failed ? EXIT_DONE : EXIT_ERROR, &error);
}
