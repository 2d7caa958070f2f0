// One run of the light model, which light.c sets up and path.c carries out.
// Here a power is in units of the total that the lamps emit.
#pragma once

#include "light/lamp.h"
#include "light/scatter.h"
#include "light/tally.h"

enum { BUNDLE = 1000 };

// The columns of a tally. From VALUES on, each quantity has one for each channel.
enum { HITS, SQUARES, VALUES };
enum { CREATED, ABSORBED, ABSORBED_SQUARES, ESCAPED, CUT_OFF, LEDGER_LINES };

// The fixed-point units. A square is first multiplied by the number of rays. They leave room for sums a
// million times the emitted power.
static const double POWER_UNIT = 0x1p-43, SQUARE_UNIT = 0x1p-46, HIT_UNIT = 0x1p-24;

typedef struct {
    const Lamp *lamp;
    Beam beam;
    Emission emission;
    double watts;
    size_t first_bundle, bundles;
    // A directional lamp's rays start about `centre`: on a disc, or on the tile.
    Vec centre;
    double radius;
} Source;

typedef struct Walker Walker;

typedef struct {
    const Scene *scene;
    const LightSettings *settings;
    Stage *stage, *sensor_stage;
    Scene sensor_spheres; // a shape for each sensor, whose detail is the sensor's index
    double sensor_scale;  // the most irradiance that a watt gives any sensor
    Bands bands;
    VEC(Source) sources;
    double watts, rays;
    Tally *shapes, *sensors;
    _Atomic int64_t ledger[LEDGER_LINES];
    Walker **walkers; // one for each thread
} Tracer;

// What a watt along the head adds to a sensor's irradiance.
double sensor_response(const Sensor *sensor);

Walker *walker_new(Tracer *tracer);
// Hands in the walker's last sums.
void walker_close(Walker *walker);

// A body for parallel_for, with the tracer as its context.
void trace_bundle(void *context, size_t bundle, int worker);
