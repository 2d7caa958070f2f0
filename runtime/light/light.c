#include <stdlib.h>

#include "base/parallel.h"
#include "light/tracer.h"

static const int64_t MAX_RAYS = 10000000000;

struct LightResult {
    int channels;
    double rays, shape_scale, sensor_scale; // the scales turn the tracer's powers into the user's units
    Tally shapes, sensors;
    LightBalance balance;
    VEC(MisplacedLamp) misplaced;
};

static bool check_spectral(const LightSettings *settings, Text *error) {
    bool weighted = settings->mode == MEASURE_WEIGHTED;
    int channels = weighted ? settings->weight_count : settings->buckets;
    if (channels < 1 || channels > MAX_LIGHT_CHANNELS)
        return refuse(error, "the light model needs 1 to %d spectral %s, not %d", MAX_LIGHT_CHANNELS,
                      weighted ? "weight curves" : "buckets", channels);
    if (settings->shortest < settings->longest && isfinite(settings->longest - settings->shortest))
        return true;
    return refuse(error,
                  "the spectral domain must run from a shorter to a longer wavelength, not from %g to %g nm",
                  settings->shortest, settings->longest);
}

static bool check_settings(const LightSettings *settings, Text *error) {
    if (settings->rays < 1 || settings->rays > MAX_RAYS)
        return refuse(error, "the light model needs 1 to %lld rays, not %lld", (long long)MAX_RAYS,
                      (long long)settings->rays);
    if (settings->depth < 0 || settings->depth > MAX_LIGHT_DEPTH)
        return refuse(error, "the light model's depth must be 0 to %d, not %d", MAX_LIGHT_DEPTH,
                      settings->depth);
    if (!(settings->min_power >= 0))
        return refuse(error, "the light model's least power must be 0 or more, not %g", settings->min_power);
    const Tile *tile = &settings->tile;
    bool finite = isfinite(tile->low[0] + tile->low[1] + tile->size[0] + tile->size[1]);
    if ((tile->size[0] != 0 || tile->size[1] != 0) && !(is_endless(tile) && finite))
        return refuse(error, "periodic borders need a tile with a width and a depth above 0, not %g by %g",
                      tile->size[0], tile->size[1]);
    return settings->mode == MEASURE_RGB || check_spectral(settings, error);
}

static StageOptions stage_options(const LightSettings *settings) {
    return (StageOptions){.hidden_layers = settings->hidden_layers,
                          .cloning = settings->flux ? CLONES_FOUR_QUADRANTS : CLONES_ONE_QUADRANT,
                          .tile = settings->tile,
                          .threads = settings->threads};
}

static void set_up_sensors(Tracer *tracer) {
    const Scene *scene = tracer->scene;
    Scene *spheres = &tracer->sensor_spheres;
    for (size_t i = 0; tracer->settings->sensors && i < scene->sensors.count; i++) {
        const Sensor *sensor = &scene->sensors.at[i];
        if (!(sensor->exponent >= 0 && isfinite(sensor_response(sensor)))) continue;
        vec_push(&spheres->shapes, (Shape){.at = sensor->at,
                                           .size = {sensor->radius},
                                           .detail = i,
                                           .kind = SHAPE_SPHERE,
                                           .layer = sensor->layer,
                                           .cloner = sensor->cloner});
        tally_enrol(tracer->sensors, sensor->node);
        tracer->sensor_scale = greater(sensor_response(sensor), tracer->sensor_scale);
    }
    if (!spheres->shapes.count) return;
    spheres->cloners = scene->cloners;
    StageOptions options = stage_options(tracer->settings);
    tracer->sensor_stage = stage_new(spheres, &options);
}

// What directional lamps must cover.
static Box lit_box(const Tracer *tracer) {
    Box box = stage_box(tracer->stage);
    if (tracer->sensor_stage) box = box_union(box, stage_box(tracer->sensor_stage));
    if (box_is_empty(box)) box = box_grown((Box){0}, 1 / sqrt(3));
    if (!is_endless(&tracer->settings->tile)) return box;
    vec_each (shape, &tracer->scene->shapes)
        if (shape->kind == SHAPE_PLANE)
            box = box_union(box, (Box){origin_of(&shape->at), origin_of(&shape->at)});
    return box;
}

// Sets where the rays start, and returns the area across them.
static double place_directional(Source *source, Box box, const Tile *tile) {
    Vec direction = source->beam.axes.z, centre = box_centre(box);
    source->radius = norm(box_size(box)) / 2;
    if (is_endless(tile)) {
        source->centre = xyz(tile->low[0] + tile->size[0] / 2, tile->low[1] + tile->size[1] / 2,
                             centre.z - copysign(2 * source->radius, direction.z));
        return tile->size[0] * tile->size[1] * fabs(direction.z);
    }
    double start = source->lamp->distant ? -2 * source->radius
                                         : dot(minus(origin_of(&source->lamp->at), centre), direction);
    source->centre = along(centre, direction, start);
    return M_PI * source->radius * source->radius;
}

static void set_up_sources(Tracer *tracer) {
    const LightSettings *settings = tracer->settings;
    Box box = lit_box(tracer);
    vec_each (lamp, &tracer->scene->lamps) {
        Source source = {.lamp = lamp, .watts = lamp->power};
        if (settings->hidden_layers >> (lamp->layer & 15) & 1 || !lamp_shines(lamp) ||
            !emission_of(&tracer->bands, &lamp->color, &source.emission))
            continue;
        source.beam = beam_of(lamp);
        if (lamp->kind == LAMP_DIRECTIONAL) source.watts *= place_directional(&source, box, &settings->tile);
        if (!(source.beam.total > 0)) source.watts = 0;
        tracer->watts += source.watts;
        vec_push(&tracer->sources, source);
    }
}

// Bundles go to the lamps by their power. Returns how many there are.
static size_t share_bundles(Tracer *tracer) {
    double wanted = ceil((double)tracer->settings->rays / BUNDLE), watts = 0, due = 0;
    size_t bundles = 0;
    vec_each (source, &tracer->sources) {
        source->first_bundle = bundles;
        if (source->watts == 0) continue;
        watts += source->watts;
        double share = round(wanted * watts / tracer->watts) - due;
        due += share;
        bundles += source->bundles = (size_t)greater(share, 1);
    }
    return bundles;
}

static MisplacedLamp shapes_behind(const Tracer *tracer, const Source *source) {
    MisplacedLamp found = {.lamp_node = source->lamp->node};
    StageOptions options = stage_options(tracer->settings);
    Vec direction = source->beam.axes.z;
    Box box = stage_box(tracer->stage);
    double start = dot(source->centre, direction);
    if (!(dot(box_centre(box), direction) - dot(box_size(box), absolute(direction)) / 2 <= start))
        return found;
    vec_each (shape, &tracer->scene->shapes) {
        if (shape->kind == SHAPE_PLANE || !is_on_stage(shape, &options)) continue;
        double farthest = shape_extent(tracer->scene, shape, &source->beam.axes).high.z;
        if (isfinite(farthest) && farthest <= start && found.shapes++ == 0)
            found.first_shape_node = shape->node;
    }
    return found;
}

static void find_misplaced_lamps(const Tracer *tracer, LightResult *result) {
    if (is_endless(&tracer->settings->tile)) return;
    vec_each (source, &tracer->sources) {
        if (source->lamp->kind != LAMP_DIRECTIONAL) continue;
        MisplacedLamp found = shapes_behind(tracer, source);
        if (found.shapes) vec_push(&result->misplaced, found);
    }
}

static void trace_all(Tracer *tracer) {
    size_t bundles = share_bundles(tracer);
    tracer->rays = (double)bundles * BUNDLE;
    int workers = worker_count(tracer->settings->threads, bundles);
    tracer->walkers = allocate(workers, sizeof(Walker *));
    for (int i = 0; i < workers; i++) tracer->walkers[i] = walker_new(tracer);
    parallel_for(workers, bundles, trace_bundle, tracer);
    for (int i = 0; i < workers; i++) walker_close(tracer->walkers[i]);
    free((void *)tracer->walkers);
}

// `sum` is in the tracer's powers, and so is the error.
static double standard_error(int64_t squares, double sum, double rays) {
    return rays > 0 ? sqrt(greater(squares * SQUARE_UNIT - sum * sum, 0) / rays) : 0;
}

static void sum_up(const Tracer *tracer, LightResult *result) {
    const _Atomic int64_t *ledger = tracer->ledger;
    double watts = tracer->watts, absorbed = ledger[ABSORBED] * POWER_UNIT;
    result->rays = tracer->rays;
    result->shape_scale = watts * tracer->bands.weight_scale;
    result->sensor_scale = result->shape_scale * tracer->sensor_scale;
    result->balance = (LightBalance){
        .emitted = watts,
        .created = watts * ledger[CREATED] * POWER_UNIT,
        .absorbed = watts * absorbed,
        .absorbed_error = watts * standard_error(ledger[ABSORBED_SQUARES], absorbed, tracer->rays),
        .escaped = watts * ledger[ESCAPED] * POWER_UNIT,
        .cut_off = watts * ledger[CUT_OFF] * POWER_UNIT,
    };
}

static void tracer_free(Tracer *tracer) {
    vec_each (source, &tracer->sources) {
        beam_free(&source->beam);
        emission_free(&source->emission);
    }
    vec_free(&tracer->sources);
    bands_free(&tracer->bands);
    stage_free(tracer->stage);
    stage_free(tracer->sensor_stage);
    vec_free(&tracer->sensor_spheres.shapes);
}

LightResult *light_compute(const Scene *scene, const LightSettings *settings, Text *error) {
    if (!check_settings(settings, error)) return NULL;
    StageOptions options = stage_options(settings);
    Tracer tracer = {scene, settings, stage_new(scene, &options), .bands = bands_of(scene, settings)};
    LightResult *result = allocate(1, sizeof *result);
    result->channels = tracer.bands.channels;
    tracer.shapes = &result->shapes, tracer.sensors = &result->sensors;
    vec_each (shape, &scene->shapes) tally_enrol(tracer.shapes, shape->node);
    set_up_sensors(&tracer);
    tally_open(tracer.shapes, VALUES + LIGHT_SENSED * result->channels);
    tally_open(tracer.sensors, VALUES + result->channels);
    set_up_sources(&tracer);
    find_misplaced_lamps(&tracer, result);
    trace_all(&tracer);
    sum_up(&tracer, result);
    tracer_free(&tracer);
    if (!light_is_cancelled(settings)) return result;
    light_free(result);
    refuse(error, "the light model was cancelled");
    return NULL;
}

void light_free(LightResult *result) {
    if (!result) return;
    tally_free(&result->shapes);
    tally_free(&result->sensors);
    vec_free(&result->misplaced);
    free(result);
}

int light_channels(const LightResult *result) { return result->channels; }

static const Tally *tally_of(const LightResult *result, LightQuantity quantity) {
    return quantity == LIGHT_SENSED ? &result->sensors : &result->shapes;
}

static double scale_of(const LightResult *result, LightQuantity quantity) {
    return quantity == LIGHT_SENSED ? result->sensor_scale : result->shape_scale;
}

double light_of_node(const LightResult *result, uint32_t node, LightQuantity quantity, double *values) {
    size_t first = VALUES + (quantity == LIGHT_SENSED ? 0 : quantity * result->channels);
    double sum = 0;
    for (int i = 0; i < result->channels; i++) {
        double value =
            tally_sum(tally_of(result, quantity), node, first + i) * POWER_UNIT * scale_of(result, quantity);
        if (values) values[i] = value;
        sum += value;
    }
    return sum;
}

double light_error(const LightResult *result, uint32_t node, LightQuantity quantity) {
    double scale = scale_of(result, quantity);
    if (scale == 0) return 0;
    return scale * standard_error(tally_sum(tally_of(result, quantity), node, SQUARES),
                                  light_of_node(result, node, quantity, NULL) / scale, result->rays);
}

int64_t light_hits(const LightResult *result, uint32_t node) {
    return llround(tally_sum(&result->shapes, node, HITS) * HIT_UNIT);
}

LightBalance light_balance(const LightResult *result) { return result->balance; }

const MisplacedLamp *light_misplaced_lamps(const LightResult *result, size_t *count) {
    *count = result->misplaced.count;
    return result->misplaced.at;
}
