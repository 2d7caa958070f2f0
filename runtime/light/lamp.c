#include "light/lamp.h"

#include <stdlib.h>

enum { RINGS = 720, SECTORS = 360 };

bool lamp_shines(const Lamp *lamp) {
    const float *rgb = lamp->color.rgb;
    return lamp->kind != LAMP_AMBIENT && lamp->power > 0 && isfinite(lamp->power) &&
           (lamp->color.spectrum || rgb[0] + rgb[1] + rgb[2] > 0) &&
           shape_is_placed(&(Shape){.at = lamp->at});
}

static bool is_tabulated(const Lamp *lamp) { return lamp->intensities && lamp->rows && lamp->columns; }

// Row j stands at the azimuth 2 pi j / rows - pi, and column i at the polar angle pi i / columns.
static double tabulated(const Lamp *lamp, double cosine, double turn) {
    double row = lesser(fmod(turn + 1.5, 1) * lamp->rows, lamp->rows - 1);
    double column = lesser(acos(clamped(cosine, -1, 1)) / M_PI * lamp->columns, lamp->columns - 1), sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        size_t j = (size_t)row + corner / 2, i = (size_t)column + corner % 2;
        double weight = (1 - fabs(row - j)) * (1 - fabs(column - i));
        if (weight > 0) sum += weight * greater(lamp->intensities[j * lamp->columns + i], 0);
    }
    return sum;
}

static double widest_angle(const Lamp *lamp) {
    return lamp->kind == LAMP_SPOT ? clamped(lamp->outer_angle, 1e-6, M_PI) : M_PI;
}

static double relative_intensity(const Lamp *lamp, double cosine, double turn) {
    if (lamp->kind != LAMP_SPOT) return is_tabulated(lamp) ? tabulated(lamp, cosine, turn) : 1;
    double outer = cos(widest_angle(lamp)), inner = cos((double)lamp->inner_angle);
    return inner > outer ? smooth_step(outer, inner, cosine) : cosine >= outer;
}

// Turns the weights in sums[1..count] into running shares, and returns their total.
static double accumulate(double *sums, int count) {
    for (int i = 0; i < count; i++) sums[i + 1] += sums[i];
    double total = sums[count];
    for (int i = 1; i <= count; i++) sums[i] = total > 0 ? sums[i] / total : (double)i / count;
    return total;
}

Beam beam_of(const Lamp *lamp) {
    Vec head = unit(widened(lamp->at.head));
    Beam beam = {lamp, axes_around(head), 1, 1};
    if (lamp->kind == LAMP_SPOT) beam.rings = RINGS;
    if (lamp->kind == LAMP_POINT && is_tabulated(lamp)) {
        beam.rings = RINGS, beam.sectors = SECTORS;
        beam.axes.y = unit(cross(head, widened(lamp->at.left)));
        beam.axes.x = cross(beam.axes.y, head);
    }
    size_t borders = beam.rings + 1;
    beam.cosines = allocate(borders * (beam.sectors + 3), sizeof(double));
    beam.ring_sums = beam.cosines + borders, beam.sector_sums = beam.ring_sums + borders;
    for (int i = 0; i <= beam.rings; i++) beam.cosines[i] = cos(widest_angle(lamp) * i / beam.rings);
    for (int i = 0; i < beam.rings; i++) {
        double *sums = beam.sector_sums + i * (beam.sectors + 1), *cosines = beam.cosines + i;
        for (int j = 0; j < beam.sectors; j++)
            sums[j + 1] = relative_intensity(lamp, (cosines[0] + cosines[1]) / 2, (j + 0.5) / beam.sectors);
        beam.ring_sums[i + 1] =
            accumulate(sums, beam.sectors) / beam.sectors * 2 * M_PI * (cosines[0] - cosines[1]);
    }
    beam.total = accumulate(beam.ring_sums, beam.rings);
    return beam;
}

void beam_free(Beam *beam) { free(beam->cosines); }

double beam_intensity(const Beam *beam, Vec direction) {
    Vec local = projected(&beam->axes, direction);
    double turn = beam->sectors > 1 ? atan2(local.y, local.x) / (2 * M_PI) : 0;
    return beam->total > 0 ? relative_intensity(beam->lamp, local.z, turn) / beam->total : 0;
}

// The interval that holds `*share`, which becomes the place within it.
static int find_interval(const double *sums, int count, double *share) {
    int low = 0;
    for (int high = count; high - low > 1;) {
        int middle = (low + high) / 2;
        if (sums[middle] <= *share)
            low = middle;
        else
            high = middle;
    }
    *share = clamped((*share - sums[low]) / (sums[low + 1] - sums[low]), 0, 1);
    return low;
}

Vec beam_direction(const Beam *beam, double u, double v) {
    int ring = find_interval(beam->ring_sums, beam->rings, &u);
    int sector = find_interval(beam->sector_sums + ring * (beam->sectors + 1), beam->sectors, &v);
    const double *cosines = beam->cosines + ring;
    return polar(&beam->axes, cosines[0] + u * (cosines[1] - cosines[0]), (sector + v) / beam->sectors);
}
