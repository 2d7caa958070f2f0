#include "light/bands.h"

#include <stdlib.h>

#include "light/spectrum.h"

enum { WEIGHTED_BANDS = 16, LINES = 4096 };

static double wavelength_of(const Bands *bands, int line) {
    const LightSettings *settings = bands->settings;
    return settings->shortest + (settings->longest - settings->shortest) * (line + 0.5) / bands->lines;
}

static float *tabulate(const Bands *bands, const Spectrum *spectra, size_t count) {
    float *table = allocate(count * bands->lines, sizeof *table), *value = table;
    for (size_t i = 0; i < count; i++)
        for (int line = 0; line < bands->lines; line++)
            *value++ = spectrum_at(&spectra[i], wavelength_of(bands, line));
    return table;
}

// Sums are kept in fixed point, so the weights' own unit must not matter.
static void add_weights(Bands *bands) {
    bands->channels = bands->settings->weight_count;
    bands->weights = tabulate(bands, bands->settings->weights, bands->channels);
    double largest = 0;
    for (int i = 0; i < bands->channels * bands->lines; i++)
        largest = greater(fabsf(bands->weights[i]), largest);
    if (largest > 0) bands->weight_scale = largest;
    for (int i = 0; i < bands->channels * bands->lines; i++) bands->weights[i] /= bands->weight_scale;
}

Bands bands_of(const Scene *scene, const LightSettings *settings) {
    Bands bands = {scene, settings, .count = 3, .channels = 3, .lines = 3, .weight_scale = 1};
    bool spectral = settings->mode != MEASURE_RGB;
    if (spectral) {
        bands.count = bands.channels = settings->mode == MEASURE_BUCKETS ? settings->buckets : WEIGHTED_BANDS;
        bands.lines = LINES / bands.count * bands.count;
        bands.spectra = tabulate(&bands, scene->spectra.at, scene->spectra.count);
    }
    if (settings->mode == MEASURE_WEIGHTED) add_weights(&bands);
    bands.rgb_channels = allocate(bands.lines, 1);
    for (int line = 0; line < bands.lines; line++)
        bands.rgb_channels[line] = spectral ? channel_at(wavelength_of(&bands, line)) : line;
    return bands;
}

void bands_free(Bands *bands) {
    free(bands->rgb_channels);
    free(bands->spectra);
    free(bands->weights);
}

// Picks lines that each stand for an equal part of the band's power, and returns that power.
static double pick_lines(const Bands *bands, const Color *color, int band, Line *lines) {
    int width = bands->lines / bands->count, line = band * width, last = line + width - 1;
    double total = 0, sum = color_at(bands, color, line);
    for (int i = line; i <= last; i++) total += color_at(bands, color, i);
    for (int phase = 0; phase < PHASES; phase++) {
        while (line < last && sum < total * (phase + 0.5) / PHASES) sum += color_at(bands, color, ++line);
        lines[phase * bands->count + band] = line;
    }
    return total;
}

bool emission_of(const Bands *bands, const Color *color, Emission *emission) {
    Color shown = *color;
    if (color->spectrum && bands->settings->flux)
        spectrum_rgb(&bands->scene->spectra.at[color->spectrum - 1], shown.rgb);
    *emission =
        (Emission){allocate(bands->count, sizeof(double)), allocate(PHASES * bands->count, sizeof(Line))};
    double total = 0;
    for (int band = 0; band < bands->count; band++)
        total += emission->shares[band] = pick_lines(bands, &shown, band, emission->lines);
    for (int band = 0; band < bands->count; band++) emission->shares[band] /= total;
    if (total > 0 && isfinite(total)) return true;
    emission_free(emission);
    return false;
}

void emission_free(Emission *emission) {
    free(emission->shares);
    free(emission->lines);
}

const double *measured(const Bands *bands, const Line *lines, const double *values, double *room) {
    if (!bands->weights) return values;
    for (int channel = 0; channel < bands->channels; channel++) {
        const float *weights = bands->weights + channel * bands->lines;
        room[channel] = 0;
        for (int band = 0; band < bands->count; band++) room[channel] += weights[lines[band]] * values[band];
    }
    return room;
}
