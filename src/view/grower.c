// Grows the plant that a request describes. Runs repeat, so going back in time is growing again; the last
// plant is kept only so that a further step need not start from the seed.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/decode.h"
#include "view/workbench.h"

enum { CONSOLE_BYTES = 64 << 10 };

uint64_t grower_interrupt(Grower *grower) {
    pthread_mutex_lock(&grower->lock);
    if (grower->running) xylem_cancel(grower->running);
    uint64_t epoch = ++grower->interruptions;
    pthread_mutex_unlock(&grower->lock);
    return epoch;
}

uint64_t grower_epoch(Grower *grower) {
    pthread_mutex_lock(&grower->lock);
    uint64_t epoch = grower->interruptions;
    pthread_mutex_unlock(&grower->lock);
    return epoch;
}

void grower_watch(Grower *grower, Plant *plant) {
    pthread_mutex_lock(&grower->lock);
    grower->running = plant->simulation;
    if (grower->epoch != grower->interruptions) xylem_cancel(grower->running);
    pthread_mutex_unlock(&grower->lock);
}

void grower_unwatch(Grower *grower, Plant *plant) {
    pthread_mutex_lock(&grower->lock);
    grower->running = NULL;
    // A cancellation that came too late for this request would strike the next one.
    if (plant && grower->epoch != grower->interruptions) plant->is_spent = true, plant->serial = 0;
    pthread_mutex_unlock(&grower->lock);
}

void plant_free(Plant *plant) {
    if (!plant) return;
    if (plant->simulation) xylem_finish(plant->simulation);
    xylem_free(plant->simulation);
    xylem_unload(plant->model);
    vec_free(&plant->recipe);
    vec_free(&plant->plan);
    vec_free(&plant->console);
    vec_free(&plant->parameters);
    vec_free(&plant->graph_before);
    vec_free(&plant->matches_before);
    free(plant);
}

static void print(void *context, const char *text, size_t length) {
    Plant *plant = context;
    Text *console = &plant->console;
    text_append(console, text, length);
    if (console->count < 2 * CONSOLE_BYTES) return;
    memmove(console->at, console->at + console->count - CONSOLE_BYTES, CONSOLE_BYTES + 1);
    console->count = CONSOLE_BYTES;
    plant->is_clipped = true;
}

static void notice(void *context, const char *line) {
    print(context, line, strlen(line));
    print(context, "\n", 1);
}

static Text recipe_of(const Exchange *exchange) {
    static const char *const parts[] = {"model", "text", "seed", "set"};
    Text recipe = {0};
    vec_each (field, &exchange->form)
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            if (!strcmp(field->name, parts[i])) {
                text_format(&recipe, "%s %zu ", field->name, field->length);
                text_append(&recipe, field->value, field->length);
            }
    return recipe;
}

static Plant *sow(const Workbench *workbench, Exchange *exchange, const char *path, const char *outputs) {
    const FormField *text = form_field(exchange, "text");
    Plant *plant = allocate(1, sizeof *plant);
    plant->recipe = recipe_of(exchange);
    plant->model = text ? xylem_load_text(path, text->value, text->length) : xylem_load(path);
    XylemOptions options = workbench->setup.options;
    if (form_field(exchange, "seed")) options.seed = form_number(exchange, "seed");
    options.working_folder = arena_format(&exchange->arena, "%s/xylem-output", outputs);
    options.context = plant;
    options.print = print;
    options.notice = notice;
    plant->simulation = xylem_new(plant->model, &options);
    return plant;
}

// A setting that does not fit is reported with its parameter and left out.
static const char *apply_setting(Plant *plant, Exchange *exchange, const char *name) {
    size_t length = strlen(name);
    vec_each (field, &exchange->form)
        if (!strcmp(field->name, "set") && !strncmp(field->value, name, length) &&
            field->value[length] == '=' && xylem_set(plant->simulation, name, field->value + length + 1))
            return arena_format(&exchange->arena, "%s", xylem_error(plant->simulation));
    return NULL;
}

static XylemStatus germinate(Plant *plant, Exchange *exchange) {
    XylemParameter parameter;
    VEC(const char *) refusals = {0};
    while (xylem_parameter(plant->model, refusals.count, &parameter))
        vec_push(&refusals, apply_setting(plant, exchange, parameter.name));
    for (size_t i = 0; i < refusals.count && xylem_parameter(plant->model, i, &parameter); i++)
        describe_parameter(&plant->parameters, plant->simulation, &parameter, refusals.at[i]);
    vec_free(&refusals);
    return xylem_start(plant->simulation);
}

// An edit may have renamed the method; then the default one stands in.
static const char *method_called(const XylemModel *model, const char *name, size_t length) {
    const char *method;
    for (size_t i = 0; (method = xylem_method(model, i)); i++)
        if (!strncmp(method, name, length) && !method[length]) return method;
    return xylem_method(model, 0);
}

// `plan` has a method's name for each step. With `heeds_stop`, stop() skips that method's further steps.
static XylemStatus take_steps(Plant *plant, const char *plan, bool heeds_stop) {
    const char *stopped = NULL;
    XylemStatus status = XYLEM_OK;
    while (*plan && !status) {
        size_t length = strcspn(plan, ",");
        const char *method = method_called(plant->model, plan, length);
        plan += length + (plan[length] == ',');
        if (!method || method == stopped) continue;
        if (plant->page && !page_add(plant->page, plant->simulation, false)) return XYLEM_FAILED;
        if (!*plan || heeds_stop) remember_plant(plant);
        status = xylem_step(plant->simulation, method);
        text_format(&plant->plan, "%s,", method);
        stopped = heeds_stop && xylem_has_stopped(plant->simulation) ? method : NULL;
    }
    return status;
}

// A model that is being opened takes the steps that it asks for, unless the request insists on its own.
static const char *plan_for(const Plant *plant, Exchange *exchange) {
    int own = xylem_own_steps(plant->model);
    if (own < 0 || !form_field(exchange, "guessed")) return form_value(exchange, "plan");
    return memset(arena_allocate(&exchange->arena, (size_t)own + 1), ',', own);
}

static XylemStatus advance(Plant *plant, Exchange *exchange, bool is_new) {
    XylemStatus status = is_new ? germinate(plant, exchange) : XYLEM_OK;
    if (!status)
        status =
            take_steps(plant, plan_for(plant, exchange) + plant->plan.count, form_field(exchange, "opens"));
    return status == XYLEM_EXITED ? XYLEM_OK : status;
}

static bool can_go_on(Plant *plant, const Exchange *exchange) {
    if (!plant || plant->is_spent || form_field(exchange, "opens")) return false;
    Text recipe = recipe_of(exchange);
    bool is_same = recipe.count == plant->recipe.count && !memcmp(recipe.at, plant->recipe.at, recipe.count);
    vec_free(&recipe);
    return is_same && !strncmp(form_value(exchange, "plan"), text_string(&plant->plan), plant->plan.count);
}

static void describe_failure(Text *json, const Plant *plant, XylemStatus status) {
    json_open(json, "failure", '{');
    json_integer(json, "isStop", status == XYLEM_CANCELLED);
    json_string(json, "message", xylem_error(plant->simulation));
    json_place(json, "place", xylem_error_place(plant->simulation));
    text_add(json, "}");
}

static bool show(Grower *grower, Plant *plant, Exchange *exchange) {
    Text *json = &exchange->json;
    const char *color_by = form_value(exchange, "color");
    size_t most_shapes = form_field(exchange, "shapes") ? (size_t)form_number(exchange, "shapes") : SIZE_MAX;
    XylemBytes scene;
    bool is_new = plant != grower->plant;
    plant->serial = ++grower->serial;
    grower_watch(grower, plant);
    XylemStatus status = advance(plant, exchange, is_new);
    if (!status) status = xylem_scene(plant->simulation, most_shapes, *color_by ? color_by : NULL, &scene);
    if (!status) text_append(&exchange->data, scene.at, scene.size);
    status ? describe_failure(json, plant, status) : describe_plant(json, plant);
    grower_unwatch(grower, plant);
    json_name(json, "parameters");
    text_format(json, "[%s]", text_string(&plant->parameters));
    json_string(json, "plan", text_string(&plant->plan));
    describe_output(json, plant);
    return !status;
}

void handle_grow(Workbench *workbench, Exchange *exchange) {
    Grower *grower = &workbench->bench;
    const char *path = model_path(workbench, exchange);
    if (!path) return;
    Plant *kept = grower->plant;
    Plant *plant = can_go_on(kept, exchange) ? kept : sow(workbench, exchange, path, workbench->folder);
    if (plant->model) describe_model(&exchange->json, plant->model);
    if (plant->model && !form_field(exchange, "text")) describe_sources(&exchange->json, plant->model);
    if (plant->simulation && show(grower, plant, exchange)) {
        grower->plant = plant;
        if (plant != kept) plant_free(kept);
    } else {
        if (plant == kept) grower->plant = NULL;
        plant_free(plant);
    }
}

// Grows a plant beside the one that is kept, and makes a picture of it or else fills its page.
static void portray(Grower *grower, Plant *plant, Exchange *exchange, const char *picture) {
    if (plant->simulation) {
        XylemExport options = export_asked(exchange, (XylemExport){.width = 600, 450, 2});
        GrowthPage *page = plant->page;
        grower_watch(grower, plant);
        if (advance(plant, exchange, true) || (page ? !page_add(page, plant->simulation, true)
                                                    : xylem_export(plant->simulation, picture, &options)))
            refuse(&exchange->error, "%s",
                   page && page->error.count ? page->error.at : xylem_error(plant->simulation));
        grower_unwatch(grower, plant);
    } else {
        refuse(&exchange->error, "%s", xylem_messages(plant->model));
    }
    plant_free(plant);
}

void handle_page(Workbench *workbench, Exchange *exchange) {
    const char *path = model_path(workbench, exchange);
    if (!path) return;
    GrowthPage page = {.color_by = export_asked(exchange, (XylemExport){0}).color_by};
    for (const char *at = form_value(exchange, "plan"); *at; at++) page.planned += *at == ',';
    Plant *plant = sow(workbench, exchange, path, workbench->scratch);
    plant->page = &page;
    portray(&workbench->bench, plant, exchange, NULL);
    if (!exchange->error.count) page_html(&page, path, &exchange->data);
    page_free(&page);
}

void handle_picture(Workbench *workbench, Exchange *exchange) {
    const char *path = model_path(workbench, exchange);
    if (!path) return;
    if (form_value(exchange, "model")[0] != '@') {
        refuse(&exchange->error, "only the bundled models have pictures");
        return;
    }
    const char *picture = arena_format(&exchange->arena, "%s.png", path);
    if (access(picture, F_OK))
        portray(&workbench->gallery, sow(workbench, exchange, path, workbench->scratch), exchange, picture);
    if (!exchange->error.count) read_file(picture, INT32_MAX, &exchange->data, &exchange->error);
}
