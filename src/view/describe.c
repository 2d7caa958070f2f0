// What the page is told about a model and its plant.
#include <string.h>

#include "view/workbench.h"

enum { MAX_DRAWN_NODES = 400, MAX_CHARTS = 16, MAX_PLOTTED_CELLS = 100000 };

void describe_model(Text *json, const XylemModel *model) {
    XylemDiagnostic diagnostic;
    json_open(json, "diagnostics", '[');
    for (size_t i = 0; xylem_diagnostic(model, i, &diagnostic); i++) {
        json_open(json, NULL, '{');
        json_place(json, "place", diagnostic.place);
        json_string(json, "message", diagnostic.message);
        json_integer(json, "isWarning", diagnostic.is_warning);
        text_add(json, "}");
    }
    text_add(json, "]");
    if (!xylem_is_valid(model)) return;
    json_open(json, "methods", '[');
    for (size_t i = 0; xylem_method(model, i); i++) json_string(json, NULL, xylem_method(model, i));
    text_add(json, "]");
}

void describe_sources(Text *json, XylemModel *model) {
    const char *path, *text;
    json_open(json, "sources", '[');
    for (size_t i = 0; xylem_source_text(model, i, &path, &text); i++) {
        json_open(json, NULL, '{');
        json_string(json, "file", basename(path));
        json_string(json, "text", text);
        text_add(json, "}");
    }
    text_add(json, "]");
}

void describe_parameter(Text *json, XylemSimulation *simulation, const XylemParameter *parameter,
                        const char *refusal) {
    json_open(json, NULL, '{');
    json_string(json, "name", parameter->name);
    json_string(json, "type", parameter->type);
    json_string(json, "comment", parameter->comment);
    json_integer(json, "isConstant", parameter->is_constant);
    json_place(json, "place", parameter->place);
    json_string(json, "value", xylem_get(simulation, parameter->name));
    json_string(json, "refusal", refusal);
    text_add(json, "}");
}

static void describe_datasets(Text *json, XylemSimulation *simulation) {
    XylemDataset dataset;
    json_open(json, "datasets", '[');
    for (size_t i = 0; i < MAX_CHARTS && xylem_dataset(simulation, i, &dataset); i++) {
        json_open(json, NULL, '{');
        json_string(json, "name", dataset.name);
        json_string(json, "title", dataset.title);
        json_integer(json, "rows", (int64_t)dataset.rows);
        const char *chart =
            dataset.rows * dataset.columns <= MAX_PLOTTED_CELLS ? xylem_dataset_json(simulation, i) : NULL;
        if (chart) json_name(json, "chart"), text_add(json, chart);
        text_add(json, "}");
    }
    text_add(json, "]");
}

void describe_output(Text *json, Plant *plant) {
    describe_datasets(json, plant->simulation);
    vec_each (byte, &plant->console)
        if (!*byte) *byte = ' ';
    const char *text = text_string(&plant->console), *line_end = strchr(text, '\n');
    json_string(json, "console", plant->is_clipped && line_end ? line_end + 1 : text);
    json_integer(json, "isClipped", plant->is_clipped);
}

static void add_graph(Text *json, XylemSimulation *simulation) {
    XylemBytes graph;
    text_add(json, xylem_describe_graph(simulation, MAX_DRAWN_NODES, &graph) ? "null" : graph.at);
}

void remember_plant(Plant *plant) {
    XylemRule rule;
    plant->matches_before.count = plant->graph_before.count = 0;
    for (size_t i = 0; xylem_rule(plant->simulation, i, &rule); i++)
        vec_push(&plant->matches_before, rule.matches);
    add_graph(&plant->graph_before, plant->simulation);
}

static void describe_rules(Text *json, const Plant *plant) {
    XylemRule rule;
    json_open(json, "rules", '[');
    for (size_t i = 1; xylem_rule(plant->simulation, i, &rule); i++) {
        uint64_t before = i < plant->matches_before.count ? plant->matches_before.at[i] : 0;
        json_open(json, NULL, '{');
        json_integer(json, "rule", (int64_t)i);
        json_place(json, "place", rule.place);
        json_place(json, "end", rule.end);
        json_string(json, "text", rule.text);
        json_integer(json, "matches", (int64_t)(rule.matches - before));
        json_integer(json, "total", (int64_t)rule.matches);
        text_add(json, "}");
    }
    text_add(json, "]");
}

void describe_plant(Text *json, Plant *plant) {
    json_open(json, "plant", '{');
    json_integer(json, "serial", (int64_t)plant->serial);
    json_integer(json, "nodes", (int64_t)xylem_node_count(plant->simulation));
    json_integer(json, "hasStopped", xylem_has_stopped(plant->simulation));
    describe_rules(json, plant);
    json_name(json, "before");
    text_add(json, plant->graph_before.count ? plant->graph_before.at : "null");
    json_name(json, "after");
    add_graph(json, plant->simulation);
    text_add(json, "}");
}
