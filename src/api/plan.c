// Plans of steps, such as `grow:10,prune`.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "api/handles.h"
#include "base/suggestion.h"

typedef struct {
    Method *method;
    int64_t count;
} Entry;

typedef struct {
    const char *text;
    VEC(Entry) entries;
    int64_t total;
} Plan;

static XylemStatus find_method(XylemSimulation *simulation, const char *name, Method **found) {
    const XylemModel *model = simulation->model;
    Suggestion suggestion = {.wanted = name};
    Text all = {0};
    vec_each (method, &model->runnable) {
        if (!name || !strcmp((*method)->name, name)) return vec_free(&all), *found = *method, XYLEM_OK;
        suggest(&suggestion, (*method)->name);
        text_format(&all, "%s%s", all.count ? ", " : "", (*method)->name);
    }
    if (!all.count)
        return misuse(simulation, "%s has no method to run: declare one such as `public void run()`",
                      model->path);
    misuse(simulation, "no method %s to run; %s %s%s", name, suggestion.best ? "did you mean" : "there is",
           suggestion.best ? suggestion.best : all.at, suggestion.best ? "?" : "");
    vec_free(&all);
    return XYLEM_MISUSED;
}

static char *trimmed(char *text) {
    text += strspn(text, " \t");
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);) *--end = '\0';
    return text;
}

static XylemStatus read_entry(XylemSimulation *simulation, Plan *plan, char *text) {
    char *count = text, *name = isdigit((unsigned char)*text) ? NULL : trimmed(strsep(&count, ":")),
         *end = NULL;
    Entry entry = {.count = 1};
    if (count) entry.count = strtoll(count = trimmed(count), &end, 10);
    if ((name && !isalpha((unsigned char)*name) && *name != '_' && *name != '$' && !(*name & 0x80)) ||
        (count && (!isdigit((unsigned char)*count) || *end || entry.count > INT32_MAX)))
        return misuse(simulation,
                      "`%s` is no plan of steps: write a count such as 10, or a list such as grow:10,prune",
                      plan->text);
    if (!entry.count && !name) return XYLEM_OK;
    XylemStatus status = find_method(simulation, name, &entry.method);
    vec_push(&plan->entries, entry);
    plan->total += entry.count;
    return status;
}

static XylemStatus read_plan(XylemSimulation *simulation, void *context) {
    Plan *plan = context;
    char *copy = copy_string(plan->text);
    XylemStatus status = XYLEM_OK;
    for (char *rest = copy; rest && !status;)
        status = read_entry(simulation, plan, trimmed(strsep(&rest, ",")));
    free(copy);
    return status;
}

XylemStatus xylem_check_plan(XylemSimulation *simulation, const char *text, int64_t *steps) {
    Plan plan = {text};
    XylemStatus status = simulation_enter(simulation, read_plan, &plan);
    if (steps) *steps = plan.total;
    vec_free(&plan.entries);
    return status;
}

static XylemStatus announce(XylemSimulation *simulation, int64_t planned) {
    const XylemOptions *options = &simulation->options;
    return options->after_step ? options->after_step(options->context, simulation, simulation->steps, planned)
                               : XYLEM_OK;
}

XylemStatus xylem_run(XylemSimulation *simulation, const char *text) {
    Plan plan = {text};
    XylemStatus status = simulation_enter(simulation, read_plan, &plan);
    int64_t planned = simulation->steps + plan.total;
    if (!status && simulation->stage < STAGE_STARTED && !(status = xylem_start(simulation)))
        status = announce(simulation, planned);
    vec_each (entry, &plan.entries)
        for (int64_t left = entry->count; left > 0 && !status; left--) {
            status = simulation_step(simulation, entry->method);
            if (simulation->vm.is_stopped) planned -= left - 1, left = 1;
            if (!status) status = announce(simulation, planned);
        }
    vec_free(&plan.entries);
    return status;
}

typedef struct {
    const char *name;
    Method *method;
} Lookup;

static XylemStatus look_up(XylemSimulation *simulation, void *context) {
    return find_method(simulation, ((Lookup *)context)->name, &((Lookup *)context)->method);
}

XylemStatus xylem_step(XylemSimulation *simulation, const char *method) {
    Lookup lookup = {method};
    XylemStatus status = simulation_enter(simulation, look_up, &lookup);
    return status ? status : simulation_step(simulation, lookup.method);
}
