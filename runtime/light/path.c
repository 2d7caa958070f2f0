// Follows rays from the lamps, and books their power.
#include <stdlib.h>

#include "light/tracer.h"

// A bundle is a grid of cells with a ray in each. It is walked in strips, so that a packet stays compact.
enum { BUNDLE_COLUMNS = 40, BUNDLE_ROWS = 25, STRIP_ROWS = 5 };
// How many of a path's last nodes are remembered, for the error of a node that it meets again.
enum { VISITS = 16 };
// A path whose strongest band has fallen below this share goes on by chance, raised to it again.
static const double ROULETTE_STRENGTH = 0.5;

typedef struct {
    struct {
        uint32_t node;
        double power;
    } at[VISITS];
    int count;
} Visits;

struct Walker {
    Tracer *tracer;
    Notepad shapes, sensors;
    // Of the bundle.
    Stream stream;
    double ledger[LEDGER_LINES];
    double start[MAX_LIGHT_CHANNELS], start_inverse[MAX_LIGHT_CHANNELS], start_total, weakest;
    // Of the path.
    Ray ray;
    const Line *lines;
    double power[MAX_LIGHT_CHANNELS], total, absorbed;
    double dither; // in [0, 1)
    double boost;  // how many paths this one stands for
    Visits shapes_met, sensors_met;
    Scattering scattering;
    double room[MAX_LIGHT_CHANNELS];
};

Walker *walker_new(Tracer *tracer) {
    Walker *walker = allocate(1, sizeof *walker);
    walker->tracer = tracer;
    walker->shapes = notepad_for(tracer->shapes), walker->sensors = notepad_for(tracer->sensors);
    return walker;
}

void walker_close(Walker *walker) {
    notepad_close(&walker->shapes);
    notepad_close(&walker->sensors);
    free(walker);
}

// Rounds up by chance, or a share of one ray among many, for one clone and bucket, could always be lost.
static int64_t fixed(const Walker *walker, double units) {
    return (int64_t)clamped(units + copysign(walker->dither, units), -0x1p62, 0x1p62);
}

// Adds to a quantity's columns, and returns the sum over the channels.
static double book(Walker *walker, int64_t *row, int quantity, const double *power, double share) {
    const Bands *bands = &walker->tracer->bands;
    const double *values = measured(bands, walker->lines, power, walker->room);
    int channels = bands->channels;
    double sum = 0, scale = share / POWER_UNIT;
    row += VALUES + quantity * channels;
    for (int i = 0; i < channels; i++) row[i] += fixed(walker, values[i] * scale), sum += values[i];
    return sum * share;
}

// The error needs the square of all that one path leaves at a node.
static void book_square(Walker *walker, int64_t *row, Visits *visits, uint32_t node, double power) {
    double before = 0;
    for (int i = 0; i < visits->count && i < VISITS; i++)
        if (visits->at[i].node == node) before += visits->at[i].power;
    int place = visits->count++ % VISITS;
    visits->at[place].node = node, visits->at[place].power = power;
    row[SQUARES] += fixed(walker, (2 * before + power) * power * walker->tracer->rays / SQUARE_UNIT);
}

double sensor_response(const Sensor *sensor) {
    double area = M_PI * sensor->radius * sensor->radius;
    return (sensor->exponent + 1) / (2 * M_PI * area) / (sensor->two_sided ? 2 : 1);
}

static void sense(void *context, const Shape *sphere) {
    Walker *walker = context;
    const Tracer *tracer = walker->tracer;
    const Sensor *sensor = &tracer->scene->sensors.at[sphere->detail];
    // A sensor with one side looks along its head.
    double cosine = -dot(walker->ray.direction, unit(widened(sensor->at.head)));
    if (cosine < 0 && !sensor->two_sided) return;
    double share = sensor_response(sensor) / tracer->sensor_scale * pow(fabs(cosine), sensor->exponent) /
                   stage_copies(tracer->sensor_stage, sphere);
    double *seen = walker->scattering.absorbed;
    for (int band = 0; band < tracer->bands.count; band++)
        seen[band] = walker->power[band] * sensor->rgb[tracer->bands.rgb_channels[walker->lines[band]]];
    int64_t *row = notepad_row(&walker->sensors, sensor->node);
    book_square(walker, row, &walker->sensors_met, sensor->node, book(walker, row, 0, seen, share));
}

static void book_hit(Walker *walker, const Hit *hit) {
    const Tracer *tracer = walker->tracer;
    const Scattering *scattering = &walker->scattering;
    double share = hit->shape->cloner ? 1 / stage_copies(tracer->stage, hit->shape) : 1, absorbed = 0;
    int64_t *row = notepad_row(&walker->shapes, hit->shape->node);
    row[HITS] += fixed(walker, walker->boost * share / HIT_UNIT);
    book_square(walker, row, &walker->shapes_met, hit->shape->node,
                book(walker, row, LIGHT_ABSORBED, scattering->absorbed, share));
    book(walker, row, LIGHT_RECEIVED, walker->power, share);
    book(walker, row, LIGHT_REFLECTED, scattering->reflected, share);
    if (scattering->lobe_totals[LOBE_STRAIGHT] + scattering->lobe_totals[LOBE_TRANSLUCENT] > 0)
        book(walker, row, LIGHT_TRANSMITTED, scattering->transmitted, share);
    for (int band = 0; band < tracer->bands.count; band++) absorbed += scattering->absorbed[band];
    walker->absorbed += absorbed;
    walker->ledger[CREATED] += absorbed + scattering->total - walker->total;
    walker->total = scattering->total;
}

// Draws the ray that carries on all that the hit gave off. Returns false if the path ends by chance.
static bool rebound(Walker *walker, const Hit *hit) {
    const Scattering *scattering = &walker->scattering;
    int bands = walker->tracer->bands.count;
    Lobe lobe = draw_lobe(scattering, &walker->stream);
    double gain = scattering->total / scattering->lobe_totals[lobe], strength = 0;
    for (int band = 0; band < bands; band++)
        strength = greater(scattering->lobes[lobe][band] * walker->start_inverse[band], strength);
    double chance = lesser(strength * gain / ROULETTE_STRENGTH, 1);
    if (stream_uniform(&walker->stream) >= chance) return false;
    for (int band = 0; band < bands; band++)
        walker->power[band] = scattering->lobes[lobe][band] * (gain / chance);
    walker->boost /= chance;
    walker->ledger[ESCAPED] -= walker->total / chance - walker->total;
    walker->total /= chance;
    walker->ray = ray_from(hit, draw_direction(lobe, hit, walker->ray.direction, &walker->stream));
    return true;
}

// Returns the line of the ledger that gets the power that is left.
static int walk(Walker *walker, Hit *hit) {
    const Tracer *tracer = walker->tracer;
    for (int depth = 0;; depth++) {
        walker->ray.reach = hit->distance;
        if (tracer->sensor_stage) stage_cross(tracer->sensor_stage, &walker->ray, sense, walker);
        if (!hit->shape) return isinf(hit->distance) ? ESCAPED : CUT_OFF;
        scatter(&tracer->bands, walker->lines, hit, walker->power, &walker->scattering);
        book_hit(walker, hit);
        if (depth == tracer->settings->depth || !(walker->total > walker->weakest * walker->boost))
            return CUT_OFF;
        if (!rebound(walker, hit)) return ESCAPED;
        stage_trace(tracer->stage, &walker->ray, 1, hit);
    }
}

static void trace_path(Walker *walker, const Source *source, const Ray *ray, Hit *hit) {
    int bands = walker->tracer->bands.count;
    walker->ray = *ray;
    uint64_t bits = stream_bits(&walker->stream);
    walker->lines = source->emission.lines + bits % PHASES * bands;
    walker->dither = (uint32_t)(bits >> 32) * 0x1p-32;
    for (int band = 0; band < bands; band++) walker->power[band] = walker->start[band];
    walker->total = walker->start_total, walker->absorbed = 0, walker->boost = 1;
    walker->shapes_met.count = walker->sensors_met.count = 0;
    int fate = walk(walker, hit);
    walker->ledger[fate] += walker->total;
    walker->ledger[ABSORBED] += walker->absorbed;
    walker->ledger[ABSORBED_SQUARES] += walker->absorbed * walker->absorbed;
}

// Maps the unit square to the unit disc, keeping cells compact (Shirley and Chiu, 1997).
static Vec on_disc(double u, double v) {
    double x = 2 * u - 1, y = 2 * v - 1;
    bool wide = fabs(x) > fabs(y);
    double radius = wide ? x : y;
    float angle = radius == 0 ? 0 : (float)(M_PI / 4 * (wide ? y : x) / radius);
    double major = radius * cosf(angle), minor = radius * sinf(angle);
    return wide ? xyz(major, minor, 0) : xyz(minor, major, 0);
}

static Ray emit(const Source *source, const Tile *tile, double u, double v) {
    if (source->lamp->kind != LAMP_DIRECTIONAL)
        return (Ray){origin_of(&source->lamp->at), beam_direction(&source->beam, u, v), INFINITY};
    Vec offset = is_endless(tile) ? xyz((u - 0.5) * tile->size[0], (v - 0.5) * tile->size[1], 0)
                                  : combined(&source->beam.axes, times(on_disc(u, v), source->radius));
    return (Ray){plus(source->centre, offset), source->beam.axes.z, INFINITY};
}

// The bundles share the unit square in rows, in rectangles of equal area.
static Box patch_of(size_t bundle, size_t bundles) {
    size_t rows = (size_t)sqrt(bundles), row = ((bundle + 1) * rows - 1) / bundles;
    double first = floor((double)(bundles * row) / rows), end = floor((double)(bundles * (row + 1)) / rows);
    return (Box){xyz((bundle - first) / (end - first), first / bundles, 0),
                 xyz((bundle + 1 - first) / (end - first), end / bundles, 0)};
}

static const Source *start_bundle(Walker *walker, size_t bundle) {
    const Tracer *tracer = walker->tracer;
    const Source *source = tracer->sources.at;
    while (bundle >= source->first_bundle + source->bundles) source++;
    double rays = (double)source->bundles * BUNDLE;
    walker->stream = stream_for(tracer->settings->seed, bundle);
    walker->start_total = source->watts / tracer->watts / rays;
    walker->weakest = tracer->settings->min_power / tracer->watts / rays;
    for (int band = 0; band < tracer->bands.count; band++) {
        walker->start[band] = walker->start_total * source->emission.shares[band];
        walker->start_inverse[band] = walker->start[band] > 0 ? 1 / walker->start[band] : 0;
    }
    return source;
}

void trace_bundle(void *context, size_t bundle, int worker) {
    Tracer *tracer = context;
    if (light_is_cancelled(tracer->settings)) return;
    Walker *walker = tracer->walkers[worker];
    const Source *source = start_bundle(walker, bundle);
    Box patch = patch_of(bundle - source->first_bundle, source->bundles);
    double width = box_size(patch).x / BUNDLE_COLUMNS, height = box_size(patch).y / BUNDLE_ROWS;
    for (int first = 0; first < BUNDLE; first += PACKET) {
        int count = BUNDLE - first < PACKET ? BUNDLE - first : PACKET;
        Ray rays[PACKET];
        Hit hits[PACKET];
        for (int i = 0; i < count; i++) {
            int step = (first + i) / STRIP_ROWS,
                row = step / BUNDLE_COLUMNS * STRIP_ROWS + (first + i) % STRIP_ROWS;
            double u = patch.low.x + width * (step % BUNDLE_COLUMNS + stream_uniform(&walker->stream));
            double v = patch.low.y + height * (row + stream_uniform(&walker->stream));
            rays[i] = emit(source, &tracer->settings->tile, u, v);
        }
        stage_trace(tracer->stage, rays, count, hits);
        for (int i = 0; i < count; i++) trace_path(walker, source, &rays[i], &hits[i]);
    }
    for (int line = 0; line < LEDGER_LINES; line++) {
        tracer->ledger[line] +=
            fixed(walker, walker->ledger[line] *
                              (line == ABSORBED_SQUARES ? tracer->rays / SQUARE_UNIT : 1 / POWER_UNIT));
        walker->ledger[line] = 0;
    }
}
