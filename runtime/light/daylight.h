// The sun and the sky for a place and a time. The x axis points east, y north and z up.
#pragma once

#include "light/space.h"

enum { SKY_LAMPS = 72 };

typedef struct {
    Vec toward_sun;
    double direct;  // W/m2 across the beam
    double diffuse; // W/m2 on level ground
} Daylight;

// A clear day, over all wavelengths. The latitude is in degrees north, day 1 is 1 January, and the sun is
// highest at hour 12. A caller who has measured powers overwrites ours.
Daylight daylight_at(double latitude, double day, double hour);

// Adds a distant lamp for the sun, if it is up, and SKY_LAMPS for the standard overcast sky. Each is a
// copy of `model` in colour, node and layer.
void add_daylight(Scene *scene, const Daylight *daylight, const Lamp *model);
