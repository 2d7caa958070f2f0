// A ray carries a power in each of several bands: red, green and blue, or parts of the spectrum.
// Within each part it has one wavelength, drawn by its lamp's spectrum, so wide parts add no bias.
#pragma once

#include "light/light.h"

// How many sets of wavelengths each lamp has.
enum { PHASES = 64 };

// A wavelength, as an index into the tables of a Bands.
typedef uint16_t Line;

typedef struct {
    const Scene *scene;
    const LightSettings *settings;
    int count, channels, lines;
    uint8_t *rgb_channels; // for each line
    float *spectra;        // for each spectrum of the scene and line
    float *weights;        // for each channel and line, within 1 of 0; null unless they are measured
    double weight_scale;
} Bands;

typedef struct {
    double *shares; // of the lamp's power, for each band
    Line *lines;    // for each phase and band
} Emission;

Bands bands_of(const Scene *scene, const LightSettings *settings);
void bands_free(Bands *bands);

// Returns false, and nothing to free, if the lamp is dark in all bands.
bool emission_of(const Bands *bands, const Color *color, Emission *emission);
void emission_free(Emission *emission);

static inline double color_at(const Bands *bands, const Color *color, Line line) {
    double value = color->spectrum && bands->spectra
                       ? bands->spectra[(size_t)(color->spectrum - 1) * bands->lines + line]
                       : color->rgb[bands->rgb_channels[line]];
    return greater(value, 0);
}

// Sums a value for each band into one for each channel. Returns either `values` or `room`.
const double *measured(const Bands *bands, const Line *lines, const double *values, double *room);
