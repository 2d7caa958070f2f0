#include "sweep/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_header(Summary *summary) {
    const Sweep *sweep = summary->sweep;
    Text *text = &summary->text, name = {0};
    add_variable_names(&sweep->design, text);
    text_add(text, sweep->is_per_step ? "step,runs,failed" : "runs,failed");
    vec_each (measure, &sweep->measures)
        for (int i = 0; i < 2; i++, name.count = 0) {
            text_format(&name, "%s_%s", measure->name, i ? "sd" : "mean");
            text_add(text, ",");
            csv_text(text, name.at);
        }
    text_add(text, "\n");
    vec_free(&name);
}

bool summary_begin(Summary *summary, const Sweep *sweep, Text *error) {
    *summary = (Summary){sweep};
    if (sweep->summary && !outfile_open(&summary->file, sweep->summary, error)) return false;
    summary->last = allocate(sweep->measures.count + 1, sizeof(Moments));
    add_header(summary);
    return true;
}

// Welford's way, which keeps its digits where the deviation is small beside the mean.
static void add_numbers(Moments *moments, const char *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        double number;
        memcpy(&number, numbers + i * sizeof number, sizeof number);
        long double difference = number - moments[i].mean;
        moments[i].mean += difference / (long double)++moments[i].count;
        moments[i].squares += difference * (number - moments[i].mean);
    }
    moments[count].count++;
}

static Estimate estimate_of(Moments moments) {
    return (Estimate){moments.count ? (double)moments.mean : NAN,
                      moments.count > 1 ? (double)sqrtl(moments.squares / (long double)(moments.count - 1))
                                        : NAN};
}

static void add_cell(Text *text, double number) {
    text_add(text, ",");
    if (!isnan(number)) csv_number(text, number);
}

// A negative step is none.
static void add_line(Summary *summary, int64_t setting, int64_t step, const Moments *moments) {
    const Sweep *sweep = summary->sweep;
    Text *text = &summary->text;
    add_variable_values(&sweep->design, setting, text);
    if (step >= 0) text_format(text, "%lld", (long long)step);
    text_format(text, "%s%lld,%lld", sweep->is_per_step ? "," : "",
                (long long)moments[sweep->measures.count].count, (long long)summary->failed);
    for (size_t i = 0; i < sweep->measures.count; i++) {
        add_cell(text, estimate_of(moments[i]).mean);
        add_cell(text, estimate_of(moments[i]).deviation);
    }
    text_add(text, "\n");
    outfile_drain(&summary->file, text);
}

static void end_setting(Summary *summary, int64_t setting) {
    const Sweep *sweep = summary->sweep;
    size_t width = sweep->measures.count + 1;
    for (size_t step = 0; step < summary->by_step.count / width; step++)
        add_line(summary, setting, (int64_t)step, summary->by_step.at + step * width);
    if (sweep->summary && !summary->by_step.count) add_line(summary, setting, -1, summary->last);
    for (size_t i = 0; sweep->chart && i < sweep->measures.count; i++)
        vec_push(&summary->estimates, estimate_of(summary->last[i]));
    memset(summary->last, 0, width * sizeof(Moments));
    summary->by_step.count = 0;
    summary->failed = 0;
}

void summary_add(Summary *summary, int64_t run, const char *rows, const char *end) {
    const Sweep *sweep = summary->sweep;
    size_t count = sweep->measures.count, width = count + 1;
    summary->failed += !rows;
    while (rows && rows < end) {
        OutcomeRow row = outcome_next_row(&rows, count);
        if (rows == end) add_numbers(summary->last, row.numbers, count);
        if (!sweep->is_per_step || !sweep->summary) continue;
        while (summary->by_step.count < ((size_t)row.step + 1) * width)
            vec_push(&summary->by_step, (Moments){0});
        add_numbers(summary->by_step.at + (size_t)row.step * width, row.numbers, count);
    }
    if ((run + 1) % sweep->design.replicates == 0) end_setting(summary, run / sweep->design.replicates);
}

bool summary_end(Summary *summary, bool is_whole, Text *error) {
    const Sweep *sweep = summary->sweep;
    if (sweep->summary && !is_whole) outfile_discard(&summary->file);
    is_whole = is_whole && (!sweep->summary || outfile_commit(&summary->file, error)) &&
               (!sweep->chart || write_sweep_charts(sweep, summary->estimates.at, error));
    vec_free(&summary->text);
    vec_free(&summary->by_step);
    vec_free(&summary->estimates);
    free(summary->last);
    return is_whole;
}
