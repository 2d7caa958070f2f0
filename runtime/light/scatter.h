// What a surface does with the light that hits it.
#pragma once

#include "light/bands.h"
#include "light/stream.h"

typedef enum { LOBE_DIFFUSE, LOBE_GLOSSY, LOBE_STRAIGHT, LOBE_TRANSLUCENT, LOBES } Lobe;

// Powers are for each band.
typedef struct {
    double absorbed[MAX_LIGHT_CHANNELS], reflected[MAX_LIGHT_CHANNELS], transmitted[MAX_LIGHT_CHANNELS];
    double lobes[LOBES][MAX_LIGHT_CHANNELS];
    double lobe_totals[LOBES], total;
} Scattering;

void scatter(const Bands *bands, const Line *lines, const Hit *hit, const double *power, Scattering *out);

// Draws a lobe by its power. The total must be above 0.
Lobe draw_lobe(const Scattering *scattering, Stream *stream);

Vec draw_direction(Lobe lobe, const Hit *hit, Vec incoming, Stream *stream);
