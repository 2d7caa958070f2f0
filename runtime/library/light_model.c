// LightModel, FluxLightModel and Daylight: the tracer as a model sees it.
#include <stdlib.h>
#include <string.h>

#include "library/arguments.h"
#include "light/daylight.h"
#include "light/light.h"
#include "scene/checksum.h"
#include "turtle/scene_builder.h"

// The fields of LightModelBase and Daylight in prelude/light_model.xl.
typedef struct {
    Long4 rays, seed;
    Double4 min_power, tile_low[2], tile_size[2], shortest, longest;
    int32_t depth, hidden_layers, mode, buckets, has_sensors, is_flux;
    Ref weights, daylight;
    Ref lit; // the nodes that have results: while this keeps them, no other node gets their references
} LightModel;

typedef struct {
    Ref suns;
    Double4 diffuse;
} Sky;

typedef struct {
    Double4 toward[3], direct;
} Sun;

// The last trace of a light model.
typedef struct {
    LightResult *result;
    uint64_t version, pass;
    uint64_t checksum; // of the scene and the settings
    bool has_warned;
} Trace;

static void release_trace(void *data) {
    light_free(((Trace *)data)->result);
    free(data);
}

static const LightResult *result_of(const Vm *vm, Ref model) {
    const Trace *trace = vm_attached(vm, model);
    return trace ? trace->result : NULL;
}

static size_t sun_count(const Vm *vm, const Sky *sky) {
    return (size_t)length_of(vm, sky->suns) * sizeof(double) / sizeof(Sun);
}

static void add_sky(const Vm *vm, const LightModel *model, Scene *scene) {
    const Sky *sky = &AT(vm, Sky, model->daylight, 0);
    // Daylight belongs to no layer, so it takes one that is visible.
    Lamp white = {.color = {{1, 1, 1}}, .layer = __builtin_ctz(~model->hidden_layers)};
    for (size_t i = 0; i < sun_count(vm, sky); i++) {
        const Sun *sun = &ELEMENTS(vm, Sun, sky->suns)[i];
        add_daylight(scene, &(Daylight){xyz(sun->toward[0], sun->toward[1], sun->toward[2]), sun->direct},
                     &white);
    }
    add_daylight(scene, &(Daylight){.diffuse = sky->diffuse}, &white);
}

// The curves go into the scene, which frees them.
static void add_weights(const Vm *vm, Ref tables, Scene *scene, LightSettings *settings) {
    settings->weight_count = length_of(vm, tables);
    for (int i = 0; i < settings->weight_count; i++) {
        Ref table = ELEMENTS(vm, Ref, tables)[i];
        Spectrum curve = {0};
        for (int32_t at = 0; table && at < length_of(vm, table); at += 2) {
            vec_push(&curve.wavelengths, ELEMENTS(vm, float, table)[at]);
            vec_push(&curve.values, ELEMENTS(vm, float, table)[at + 1]);
        }
        vec_push(&scene->spectra, curve);
    }
    if (settings->weight_count) settings->weights = &vec_last(&scene->spectra) + 1 - settings->weight_count;
}

static LightSettings settings_of(const Vm *vm, const LightModel *model) {
    return (LightSettings){
        .rays = model->rays,
        .depth = model->depth,
        .min_power = model->min_power,
        .seed = model->seed,
        .threads = vm->host.threads,
        .hidden_layers = model->hidden_layers,
        .sensors = model->has_sensors,
        .flux = model->is_flux,
        .tile = {{model->tile_low[0], model->tile_low[1]}, {model->tile_size[0], model->tile_size[1]}},
        .mode = model->mode,
        .buckets = model->buckets,
        .shortest = model->shortest,
        .longest = model->longest,
        .is_cancelled = vm_is_cancelled,
        .context = vm,
    };
}

// A held node is not reused in place, so its replacement does not inherit its result.
static void hold_lit_nodes(Vm *vm, Ref model, const Scene *scene) {
    size_t count = scene->shapes.count + scene->sensors.count;
    Ref lit = heap_new_array(&vm->heap, vm->classes[CLASS_SCRATCH], count), *next = ELEMENTS(vm, Ref, lit);
    vec_each (shape, &scene->shapes) node_hold(&vm->graph, *next++ = shape->node);
    vec_each (sensor, &scene->sensors) node_hold(&vm->graph, *next++ = sensor->node);
    vm_store(vm, model, offsetof(LightModel, lit), lit);
}

static const Lamp *lamp_of_node(const Scene *scene, Ref node) {
    const Lamp *lamp = scene->lamps.at;
    while (lamp->node != node) lamp++;
    return lamp;
}

// Returns whether there was anything to say.
static bool warn_of_lamps(Vm *vm, const LightModel *model, const Scene *scene, const LightResult *result) {
    if (!scene->lamps.count && !model->daylight) {
        vm_notice(vm, "warning: the light model finds no lamp, so all its results are 0; a lamp that a rule "
                      "has just made needs a derive() first");
        return true;
    }
    size_t count;
    const MisplacedLamp *found = light_misplaced_lamps(result, &count);
    if (!count) return false;
    const double *origin = lamp_of_node(scene, found->lamp_node)->at.origin;
    Text others = {0};
    if (count > 1) text_format(&others, " (the same holds for %zu more)", count - 1);
    vm_notice(
        vm,
        "warning: the lamp %s at (%.4g, %.4g, %.4g) has %zu %s behind it, such as a %s, which its light "
        "does not reach: move it back against its direction%s",
        class_of(vm, found->lamp_node)->name, origin[0], origin[1], origin[2], found->shapes,
        found->shapes == 1 ? "shape" : "shapes", class_of(vm, found->first_shape_node)->name,
        text_string(&others));
    vec_free(&others);
    return true;
}

// Tells one pass of a rule over its matches from all others. It is 0 outside the rules.
static uint64_t rule_pass(const Vm *vm) { return vm->graph.rule ? vm->rewriter.counted.matches + 1 : 0; }

static void trace_scene(Vm *vm, Ref owner, const Scene *scene, const LightSettings *settings,
                        uint64_t checksum) {
    Text error = {0};
    LightResult *result = light_compute(scene, settings, &error);
    if (!result) {
        raise_text(vm, vm_is_cancelled(vm) ? FAULT_CANCELLED : FAULT_ILLEGAL_ARGUMENT, &error);
        return;
    }
    const Trace *last = vm_attached(vm, owner);
    Trace *trace = allocate(1, sizeof *trace);
    *trace = (Trace){result, vm->graph.version, rule_pass(vm), checksum,
                     (last && last->has_warned) ||
                         warn_of_lamps(vm, &AT(vm, LightModel, owner, 0), scene, result)};
    vm_attach(vm, owner, trace, release_trace,
              scene->shapes.count * LIGHT_SENSED * light_channels(result) * sizeof(int64_t));
    hold_lit_nodes(vm, owner, scene);
}

// Lamps, shaders and the fields that instantiation rules read can change without the graph, so only the scene
// tells whether a trace is due. A rule that calls this for each match pays for one scene.
static void compute(Vm *vm, Value *frame) {
    Ref owner = frame[0].r;
    const LightModel *model = &AT(vm, LightModel, owner, 0);
    Trace *last = frame[1].i ? NULL : vm_attached(vm, owner);
    bool is_same_graph = last && last->version == vm->graph.version;
    if (is_same_graph && last->pass && last->pass == rule_pass(vm)) return;
    Scene scene;
    vec_push(&vm->pinned, owner);
    bool is_built = scene_build(vm, model->is_flux ? PURPOSE_FLUX : PURPOSE_LIGHT, &scene);
    vm->pinned.count--;
    if (!is_built) return;
    LightSettings settings = settings_of(vm, model);
    if (model->daylight) add_sky(vm, model, &scene);
    if (model->weights) add_weights(vm, model->weights, &scene, &settings);
    uint64_t checksum = checksum_add(scene_checksum(&scene), model, offsetof(LightModel, weights));
    // An instantiation rule may have traced meanwhile.
    last = is_same_graph ? vm_attached(vm, owner) : NULL;
    if (last && last->checksum == checksum)
        last->version = vm->graph.version, last->pass = rule_pass(vm);
    else
        trace_scene(vm, owner, &scene, &settings, checksum);
    scene_free(&scene);
}

static bool is_node_given(Vm *vm, Ref node) {
    if (!node) vm_raise(vm, FAULT_NULL_POINTER, "the light model is asked about a node that is null");
    return node != 0;
}

static void read_three(Vm *vm, Value *frame) {
    if (!is_node_given(vm, frame[1].r)) return;
    const LightResult *result = result_of(vm, frame[0].r);
    double values[MAX_LIGHT_CHANNELS];
    if (result) light_of_node(result, frame[1].r, frame[2].i, values);
    for (int i = 0; result && i < 3 && i < light_channels(result); i++)
        AT(vm, Double4, frame[3].r, i * sizeof(double)) = values[i];
    frame[0] = frame[3];
}

static int planned_channels(const Vm *vm, const LightModel *model) {
    int count = model->mode == MEASURE_RGB       ? 3
                : model->mode == MEASURE_BUCKETS ? model->buckets
                : model->weights                 ? length_of(vm, model->weights)
                                                 : 0;
    return count < 0 || count > MAX_LIGHT_CHANNELS ? 0 : count;
}

static void read_all(Vm *vm, Value *frame) {
    if (!is_node_given(vm, frame[1].r)) return;
    const LightResult *result = result_of(vm, frame[0].r);
    int count = result ? light_channels(result) : planned_channels(vm, &AT(vm, LightModel, frame[0].r, 0));
    frame[0].r = heap_new_array(&vm->heap, class_of(vm, frame[3].r), count);
    if (!result) return;
    double values[MAX_LIGHT_CHANNELS];
    light_of_node(result, frame[1].r, frame[2].i, values);
    memcpy(ELEMENTS(vm, char, frame[0].r), values, count * sizeof(double));
}

static void read_error(Vm *vm, Value *frame) {
    const LightResult *result = result_of(vm, frame[0].r);
    if (is_node_given(vm, frame[1].r)) frame[0].d = result ? light_error(result, frame[1].r, frame[2].i) : 0;
}

static void read_hits(Vm *vm, Value *frame) {
    const LightResult *result = result_of(vm, frame[0].r);
    if (!is_node_given(vm, frame[1].r)) return;
    int64_t hits = result ? light_hits(result, frame[1].r) : 0;
    frame[0].i = hits < INT32_MAX ? (int32_t)hits : INT32_MAX;
}

static void read_balance(Vm *vm, Value *frame) {
    const LightResult *result = result_of(vm, frame[0].r);
    LightBalance balance = result ? light_balance(result) : (LightBalance){0};
    memcpy(&AT(vm, char, frame[1].r, 0), &balance, sizeof balance);
    frame[0] = frame[1];
}

static void add_sun(Vm *vm, Value *frame) {
    double latitude = frame[2].d, day = frame[3].d, hour = frame[4].d;
    if (!(fabs(latitude) <= 90 && isfinite(day + hour))) {
        vm_raise(vm, FAULT_ILLEGAL_ARGUMENT,
                 "Daylight needs a latitude from -90 to 90, a day and an hour, not %g, %g and %g", latitude,
                 day, hour);
        return;
    }
    Daylight daylight = daylight_at(latitude, day, hour);
    Sky *sky = &AT(vm, Sky, frame[0].r, 0);
    Vec toward = daylight.toward_sun;
    ELEMENTS(vm, Sun, sky->suns)[frame[1].i] = (Sun){{toward.x, toward.y, toward.z}, daylight.direct};
    sky->diffuse += daylight.diffuse;
}

const Native light_model_natives[] = {
    {"LightModelBase.$compute", compute},
    {"LightModelBase.$readThree", read_three},
    {"LightModelBase.$readAll", read_all},
    {"LightModelBase.$error", read_error},
    {"LightModelBase.getHitCount", read_hits},
    {"LightModelBase.$balance", read_balance},
    {"Daylight.$add", add_sun},
    {0},
};
