// Where a point or spot lamp sends its light.
#pragma once

#include "light/space.h"

// The directions are cut into rings about the head, and the rings into sectors.
typedef struct {
    const Lamp *lamp;
    Axes axes;
    int rings, sectors;
    double *cosines;     // rings + 1 borders
    double *ring_sums;   // rings + 1, rising from 0 to 1
    double *sector_sums; // sectors + 1 for each ring, likewise
    double total;        // the relative intensity over the whole sphere; 0 if the lamp is dark
} Beam;

// Whether the lamp has a place, a colour and a power.
bool lamp_shines(const Lamp *lamp);

Beam beam_of(const Lamp *lamp);
void beam_free(Beam *beam);

// The share of the power for each steradian.
double beam_intensity(const Beam *beam, Vec direction);

// Maps the unit square to directions, as densely as the lamp shines there.
Vec beam_direction(const Beam *beam, double u, double v);
