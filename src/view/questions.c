// Requests about the plant that a page shows. It names the plant by its serial number, and is told if
// that one is gone.
#include <string.h>
#include <unistd.h>

#include "base/decode.h"
#include "view/workbench.h"

enum { MAX_LISTED_VALUES = 50, MAX_MARKS = 1000000 };

typedef struct {
    Text *json;
    VEC(XylemMark) marks;
    int64_t count;
} Findings;

static void ask(Workbench *workbench, Exchange *exchange,
                XylemStatus (*question)(const Workbench *, Plant *, Exchange *)) {
    Plant *plant = workbench->bench.plant;
    if (!plant || !plant->serial || plant->serial != (uint64_t)form_number(exchange, "serial")) {
        json_integer(&exchange->json, "isGone", true);
        return;
    }
    grower_watch(&workbench->bench, plant);
    XylemStatus status = question(workbench, plant, exchange);
    grower_unwatch(&workbench->bench, plant);
    if (status) refuse(&exchange->error, "%s", xylem_error(plant->simulation));
    // Most faults leave the plant as it was, but a limit breaks it.
    if (status && xylem_start(plant->simulation)) plant->is_spent = true, plant->serial = 0;
}

static XylemStatus node_question(const Workbench *workbench, Plant *plant, Exchange *exchange) {
    (void)workbench;
    XylemBytes node;
    XylemStatus status = xylem_describe_node(plant->simulation, form_number(exchange, "node"), &node);
    if (!status) json_name(&exchange->json, "node"), text_add(&exchange->json, node.at);
    return status;
}

static void take_finding(void *context, const XylemValue *value) {
    Findings *findings = context;
    if (value->node && findings->marks.count < MAX_MARKS)
        vec_push(&findings->marks, (XylemMark){value->node});
    if (findings->count++ >= MAX_LISTED_VALUES) return;
    json_open(findings->json, NULL, '{');
    json_string(findings->json, "text", value->text);
    json_integer(findings->json, "node", value->node);
    text_add(findings->json, "}");
}

// The values of an expression, or the nodes that a rule has made.
static XylemStatus query_question(const Workbench *workbench, Plant *plant, Exchange *exchange) {
    (void)workbench;
    XylemSimulation *simulation = plant->simulation;
    const FormField *expression = form_field(exchange, "expression");
    Findings findings = {&exchange->json};
    json_open(&exchange->json, "values", '[');
    // An expression can draw random numbers and change fields.
    plant->is_spent |= expression != NULL;
    XylemStatus status =
        expression ? xylem_evaluate(simulation, expression->value, take_finding, &findings)
                   : xylem_made_by(simulation, form_number(exchange, "rule"), take_finding, &findings);
    text_add(&exchange->json, "]");
    json_integer(&exchange->json, "count", findings.count);
    if (!status) status = xylem_locate(simulation, findings.marks.at, findings.marks.count);
    if (!status && findings.marks.count)
        text_append(&exchange->data, (const char *)findings.marks.at,
                    findings.marks.count * sizeof(XylemMark));
    vec_free(&findings.marks);
    return status;
}

static void hand_over(Exchange *exchange, const char *path) {
    size_t start = exchange->data.count;
    if (access(path, F_OK)) return;
    read_file(path, INT32_MAX, &exchange->data, &exchange->error);
    unlink(path);
    json_open(&exchange->json, NULL, '{');
    json_string(&exchange->json, "name", basename(path));
    json_integer(&exchange->json, "start", (int64_t)start);
    json_integer(&exchange->json, "end", (int64_t)exchange->data.count);
    text_add(&exchange->json, "}");
}

XylemExport export_asked(const Exchange *exchange, XylemExport options) {
    options.has_camera = form_field(exchange, "azimuth");
    options.azimuth = (double)form_number(exchange, "azimuth");
    options.elevation = (double)form_number(exchange, "elevation");
    if (*form_value(exchange, "color")) options.color_by = form_value(exchange, "color");
    return options;
}

static XylemStatus table_question(const Workbench *workbench, Plant *plant, Exchange *exchange) {
    (void)workbench;
    const char *text = (form_field(exchange, "svg") ? xylem_dataset_svg : xylem_dataset_csv)(
        plant->simulation, form_number(exchange, "dataset"));
    if (text)
        text_add(&exchange->data, text);
    else
        refuse(&exchange->error, "there is no such dataset");
    return XYLEM_OK;
}

static XylemStatus export_question(const Workbench *workbench, Plant *plant, Exchange *exchange) {
    const char *name = basename(form_value(exchange, "file")), *dot = strrchr(name, '.');
    const char *path = arena_format(&exchange->arena, "%s/%s", workbench->scratch, name);
    XylemExport options = export_asked(exchange, (XylemExport){0});
    XylemStatus status = xylem_export(plant->simulation, path, &options);
    if (status) return status;
    json_open(&exchange->json, "files", '[');
    hand_over(exchange, path);
    // An .obj has its colours beside it.
    if (dot)
        hand_over(exchange,
                  arena_format(&exchange->arena, "%s/%.*s.mtl", workbench->scratch, (int)(dot - name), name));
    text_add(&exchange->json, "]");
    return XYLEM_OK;
}

void handle_node(Workbench *workbench, Exchange *exchange) { ask(workbench, exchange, node_question); }
void handle_query(Workbench *workbench, Exchange *exchange) { ask(workbench, exchange, query_question); }
void handle_export(Workbench *workbench, Exchange *exchange) { ask(workbench, exchange, export_question); }
void handle_table(Workbench *workbench, Exchange *exchange) { ask(workbench, exchange, table_question); }
