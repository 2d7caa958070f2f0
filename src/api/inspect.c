// The scene, single nodes and small graphs, described for a viewer.
#include <math.h>

#include "api/handles.h"
#include "base/guard.h"
#include "formats/color_by.h"
#include "formats/dataset_formats.h"
#include "formats/instances.h"
#include "formats/node_text.h"
#include "turtle/query.h"
#include "turtle/scene_builder.h"

enum { MAX_NEIGHBOURS = 12 };

// Runs a body that writes to `answer`.
static XylemStatus ask_for_bytes(XylemSimulation *simulation, XylemStatus (*body)(XylemSimulation *, void *),
                                 void *context, XylemBytes *bytes) {
    XylemStatus status = simulation_enter(simulation, body, context);
    *bytes = (XylemBytes){simulation->answer.at, status ? 0 : simulation->answer.count};
    return status;
}

typedef struct {
    size_t most_shapes;
    const char *color_by;
} SceneRequest;

static XylemStatus scene_body(XylemSimulation *simulation, void *context) {
    const SceneRequest *request = context;
    Vm *vm = &simulation->vm;
    Scene scene;
    if (!simulation_advance(simulation, STAGE_STARTED) || !scene_build(vm, PURPOSE_DISPLAY, &scene))
        return XYLEM_FAILED;
    if (request->color_by) color_scene_by(vm, request->color_by, &scene);
    simulation->answer.count = 0;
    pack_instances(vm, &scene, request->most_shapes, &simulation->answer);
    scene_free(&scene);
    return XYLEM_OK;
}

XylemStatus xylem_scene(XylemSimulation *simulation, size_t most_shapes, const char *color_by,
                        XylemBytes *scene) {
    return ask_for_bytes(simulation, scene_body, &(SceneRequest){most_shapes, color_by}, scene);
}

static bool is_in_graph(const Vm *vm, uint32_t word) {
    return heap_is_slot(&vm->heap, word) && page_of(&vm->heap, word)->is_node &&
           node_is_live(&vm->graph, word);
}

// Leaves the object open.
static void open_node(Text *json, const Vm *vm, Ref node) {
    Text word = {0};
    text_node(&word, vm, node);
    text_format(json, "{\"node\":%u,\"rule\":%u,\"word\":", node, graph_origin(&vm->graph, node));
    text_json(json, text_string(&word));
    vec_free(&word);
}

static void add_edge_kinds(Text *json, uint32_t bits) {
    text_add(json, "\"edge\":\"");
    for (; bits; bits &= bits - 1) {
        text_edge_kind(json, __builtin_ctz(bits));
        text_add(json, bits & (bits - 1) ? ", " : "");
    }
    text_add(json, "\"");
}

static void add_neighbours(Text *json, const Vm *vm, Ref node, Way way) {
    EdgeCursor cursor = 0;
    text_add(json, way == ALONG ? ",\"after\":[" : ",\"before\":[");
    for (int count = 0; count < MAX_NEIGHBOURS; count++) {
        Ref other = graph_neighbour(&vm->graph, node, EDGE_ANY, way, &cursor);
        if (!other) break;
        text_add(json, count ? "," : "");
        open_node(json, vm, other);
        text_add(json, ",");
        add_edge_kinds(json,
                       graph_edge(&vm->graph, way == ALONG ? node : other, way == ALONG ? other : node));
        text_add(json, "}");
    }
    text_add(json, "]");
}

static void add_fields(Text *json, const Vm *vm, Ref node) {
    const Class *class = class_of(vm, node);
    Text value = {0};
    const char *comma = "";
    text_add(json, ",\"fields\":{");
    for (const FieldInfo *field = class->fields; field && field < class->fields + class->field_count;
         field++) {
        if (field->name[0] == '$' || class_field(class, field->name) != field) continue;
        value.count = 0;
        text_field(&value, vm, node, field);
        text_format(json, "%s\"%s\":", comma, field->name);
        text_json(json, text_string(&value));
        comma = ",";
    }
    text_add(json, "}");
    vec_free(&value);
}

static void add_numbers(Text *json, const char *name, const double *numbers, size_t count, Kind kind) {
    text_format(json, "\"%s\":[", name);
    for (size_t i = 0; i < count; i++) {
        text_add(json, i ? "," : "");
        json_number(json, numbers[i], kind);
    }
    text_add(json, "]");
}

static void add_turtle(Text *json, const TurtleState *state, const Frame *frame) {
    static const char *const variables[VARIABLES] = {"length", "diameter",  "tropism",       "parameter",
                                                     "carbon", "heartwood", "internodeCount"};
    static const char *const axes[] = {"position", "head", "left", "up"};
    const Vector vectors[] = {frame->origin, frame->head, frame->left, frame->up};
    text_add(json, ",\"frame\":{");
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        text_add(json, i ? "," : "");
        add_numbers(json, axes[i], (double[]){vectors[i].x, vectors[i].y, vectors[i].z}, 3, KIND_FLOAT);
    }
    text_add(json, "},\"turtle\":{");
    for (int i = 0; i < VARIABLES; i++) {
        add_numbers(json, variables[i], (double[]){state->global.variables[i], state->local.variables[i]}, 2,
                    KIND_FLOAT);
        text_add(json, ",");
    }
    text_format(json, "\"order\":[%d],\"generativeDistance\":[%d]}", state->order,
                state->generative_distance);
}

static XylemStatus node_body(XylemSimulation *simulation, void *context) {
    Vm *vm = &simulation->vm;
    Ref node = *(uint32_t *)context;
    Sighting sighting;
    if (!is_in_graph(vm, node)) return misuse(simulation, "the graph has no node %u", node);
    if (!query_node(vm, node, &sighting)) return XYLEM_FAILED;
    TurtleState state = query_state(vm, node);
    Text *json = &simulation->answer;
    json->count = 0;
    open_node(json, vm, node);
    text_add(json, ",\"lineage\":[");
    for (const Class *class = class_of(vm, node); class->id != CLASS_OBJECT; class = class->super)
        text_format(json, "\"%s\"%s", class->name, class->super->id == CLASS_OBJECT ? "]" : ",");
    add_fields(json, vm, node);
    add_turtle(json, &state, &sighting.pose.frame);
    add_neighbours(json, vm, node, AGAINST);
    add_neighbours(json, vm, node, ALONG);
    text_add(json, "}");
    return XYLEM_OK;
}

XylemStatus xylem_describe_node(XylemSimulation *simulation, uint32_t node, XylemBytes *json) {
    return ask_for_bytes(simulation, node_body, &node, json);
}

static void add_edge(Text *json, const Census *census, Ref target, uint32_t bits) {
    text_format(json, "%s{\"to\":%u,", vec_last(json) == '[' ? "" : ",",
                map_get(&census->numbers, target) - 1);
    add_edge_kinds(json, bits);
    text_add(json, "}");
}

static XylemStatus graph_body(XylemSimulation *simulation, void *context) {
    const Graph *graph = &simulation->vm.graph;
    Text *json = &simulation->answer;
    if (!simulation_advance(simulation, STAGE_STARTED)) return XYLEM_FAILED;
    json->count = 0;
    if (graph->count > *(size_t *)context) return text_add(json, "null"), XYLEM_OK;
    Census census = {0};
    census_take(&census, graph, graph->root);
    vec_each (node, &census.nodes) {
        text_add(json, json->count ? "," : "[");
        open_node(json, &simulation->vm, *node);
        text_add(json, ",\"edges\":[");
        each_child (child, graph, *node) add_edge(json, &census, child, node_edge(graph, child));
        each_side_edge (edge, graph, *node) add_edge(json, &census, edge->ends[1], edge->bits);
        text_add(json, "]}");
    }
    text_add(json, "]");
    census_free(&census);
    return XYLEM_OK;
}

XylemStatus xylem_describe_graph(XylemSimulation *simulation, size_t most_nodes, XylemBytes *json) {
    return ask_for_bytes(simulation, graph_body, &most_nodes, json);
}

typedef VEC(XylemMark) Marks;

static XylemStatus locate_body(XylemSimulation *simulation, void *context) {
    vec_each (mark, (Marks *)context) {
        Vector at = {NAN, NAN, NAN};
        if (is_in_graph(&simulation->vm, mark->node) && !query_location(&simulation->vm, mark->node, &at))
            return XYLEM_FAILED;
        *mark = (XylemMark){mark->node, {at.x, at.y, at.z}};
    }
    return XYLEM_OK;
}

XylemStatus xylem_locate(XylemSimulation *simulation, XylemMark *marks, size_t count) {
    return simulation_enter(simulation, locate_body, &(Marks){marks, count});
}

static XylemStatus made_body(XylemSimulation *simulation, void *context) {
    const Graph *graph = &simulation->vm.graph;
    for (uint32_t id = 0; id < graph->extent_count; id++)
        vec_each (run, &graph->extents[id].runs) {
            if (run->rule != *(size_t *)context) continue;
            for (Ref node = run->start; node < run->end; node += page_of(graph->heap, run->start)->size)
                if (node_is_live(graph, node))
                    simulation->take(simulation->taker, &(XylemValue){"", NAN, node});
        }
    return XYLEM_OK;
}

XylemStatus xylem_made_by(XylemSimulation *simulation, size_t rule,
                          void (*take)(void *context, const XylemValue *value), void *context) {
    simulation->take = take;
    simulation->taker = context;
    return simulation_enter(simulation, made_body, &rule);
}

static void add_text(Text *json, const char *before, const char *text) {
    text_add(json, before);
    text_json(json, text ? text : "");
}

static void chart_json(const Chart *chart, Text *json) {
    static const char *const kinds[] = {"area", "stacked area", "bar", "stacked bar", "line",
                                        "pie",  "scatter",      "xy",  "histogram"};
    add_text(json, "{\"kind\":", chart->kind < COUNT_OF(kinds) ? kinds[chart->kind] : NULL);
    add_text(json, ",\"xLabel\":", chart->x_label);
    add_text(json, ",\"yLabel\":", chart->y_label);
    text_format(json, ",\"hasLog\":%d,\"categories\":[", chart->x_log || chart->y_log);
    for (size_t i = 0; i < chart->category_count; i++) add_text(json, i ? "," : "", chart->categories[i]);
    text_add(json, "],\"series\":[");
    for (size_t i = 0; i < chart->series_count; i++) {
        const ChartSeries *series = &chart->series[i];
        add_text(json, i ? ",{\"name\":" : "{\"name\":", series->name);
        text_add(json, ",");
        add_numbers(json, "x", series->x, chart->kind > CHART_PIE ? series->count : 0, KIND_DOUBLE);
        text_add(json, ",");
        add_numbers(json, "y", series->y, series->count, KIND_DOUBLE);
        text_add(json, "}");
    }
    text_add(json, "]}");
}

typedef struct {
    XylemSimulation *simulation;
    size_t index;
} DatasetRequest;

static void write_dataset(void *context) {
    XylemSimulation *simulation = ((DatasetRequest *)context)->simulation;
    const Dataset *dataset = dataset_at(&simulation->vm, ((DatasetRequest *)context)->index);
    if (dataset) dataset_chart(&simulation->vm, dataset, chart_json, &simulation->answer);
}

const char *xylem_dataset_json(XylemSimulation *simulation, size_t index) {
    simulation->answer.count = 0;
    bool is_whole = guarded(write_dataset, &(DatasetRequest){simulation, index}, (char[FAILURE_SIZE]){0});
    return is_whole && simulation->answer.count ? simulation->answer.at : NULL;
}

bool xylem_source_text(XylemModel *model, size_t index, const char **path, const char **text) {
    pthread_rwlock_rdlock(&model->lock);
    const Type *file = index < model->checker.files.count ? model->checker.files.at[index] : NULL;
    const Source *source = file ? sources_place(&model->sources, file->declaration->pos).source : NULL;
    pthread_rwlock_unlock(&model->lock);
    if (source) *path = source->path, *text = source->text;
    return source;
}

bool xylem_has_stopped(const XylemSimulation *simulation) { return simulation->vm.is_stopped; }
