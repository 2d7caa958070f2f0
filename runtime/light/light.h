// The light model: traces rays from a scene's lamps and sums, for each node, what becomes of their power.
// Lengths are in metres and powers in watts. A seed gives the same bits on any number of threads.
#pragma once

#include "base/text.h"
#include "light/stage.h"

enum { MAX_LIGHT_CHANNELS = 512, MAX_LIGHT_DEPTH = 10000 };

typedef enum {
    MEASURE_RGB,      // three channels
    MEASURE_BUCKETS,  // a channel for each equal part of the spectral domain
    MEASURE_WEIGHTED, // a channel for each weight curve
} MeasureMode;

typedef struct {
    int64_t rays;     // rounded up to bundles of 1000, and to a bundle for each lamp
    int depth;        // a path ends after depth + 1 hits
    double min_power; // or when it is this weak, had it started with all of its lamp's power
    uint64_t seed;
    int threads;            // 0 is one for each processor
    uint16_t hidden_layers; // a bit for each
    bool sensors;
    bool flux; // as FluxLightModel: clones fill four quadrants, and a lamp's spectrum counts in RGB too
    Tile tile; // periodic borders
    MeasureMode mode;
    int buckets;
    double shortest, longest; // the spectral domain in nm
    const Spectrum *weights;
    int weight_count;
    bool (*is_cancelled)(const void *context); // may be null; any thread calls it
    const void *context;
} LightSettings;

static inline bool light_is_cancelled(const LightSettings *settings) {
    return settings->is_cancelled && settings->is_cancelled(settings->context);
}

// emitted + created = absorbed + escaped + cut_off, over all wavelengths and clones, for one tile.
typedef struct {
    double emitted;
    double created; // by materials that give off more than they receive, such as a translucent RGBAShader
    double absorbed, absorbed_error;
    double escaped; // all the rest: it also takes up the noise of ending weak paths at random
    double cut_off; // by depth and min_power
} LightBalance;

// A directional lamp that has shapes wholly behind the plane where its rays start.
typedef struct {
    uint32_t lamp_node, first_shape_node;
    size_t shapes;
} MisplacedLamp;

typedef enum {
    LIGHT_ABSORBED,
    LIGHT_RECEIVED,
    LIGHT_REFLECTED,
    LIGHT_TRANSMITTED,
    LIGHT_SENSED, // by a sensor, in W/m2
} LightQuantity;

// It does not refer to the scene, which may be freed.
typedef struct LightResult LightResult;

// Returns null if a setting is out of range or the run was cancelled.
LightResult *light_compute(const Scene *scene, const LightSettings *settings, Text *error);
void light_free(LightResult *result);

int light_channels(const LightResult *result);

// Fills a value for each channel, and returns their sum; `values` may be null. A cloned node gets the
// mean over its copies, and a node without a shape gets zeros.
double light_of_node(const LightResult *result, uint32_t node, LightQuantity quantity, double *values);

// The standard error of that sum, for LIGHT_ABSORBED or LIGHT_SENSED. It is that of independent rays, so
// with ours, which are spread evenly, it errs on the safe side.
double light_error(const LightResult *result, uint32_t node, LightQuantity quantity);

// How many rays would have hit the node had no weak path been ended at random.
int64_t light_hits(const LightResult *result, uint32_t node);

LightBalance light_balance(const LightResult *result);

const MisplacedLamp *light_misplaced_lamps(const LightResult *result, size_t *count);
