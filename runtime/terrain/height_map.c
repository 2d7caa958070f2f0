#include "terrain/height_map.h"

// The broadest hills are this part of the map wide.
static const double FIRST_WAVE = 0.55;

bool height_map_open(HeightMap *map, double columns, double rows, Text *error) {
    if (!(columns >= 2 && rows >= 2) || columns != floor(columns) || rows != floor(rows))
        return refuse(error,
                      "a terrain needs whole numbers of columns and rows, at least 2 of each, not %g by %g",
                      columns, rows);
    if (columns * rows > MAX_HEIGHTS)
        return refuse(error, "%.0f by %.0f heights are more than the limit of %d", columns, rows,
                      MAX_HEIGHTS);
    map->columns = (int32_t)columns, map->rows = (int32_t)rows;
    map->heights = allocate((size_t)map->columns * map->rows, sizeof(float));
    return true;
}

static uint64_t scrambled(uint64_t bits) {
    bits = (bits ^ bits >> 31) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 29) * 0xD6E8FEB86659FD93U;
    return bits ^ bits >> 32;
}

// The plane through a lattice point, tilted at random, at an offset from that point.
static double tilt(uint64_t key, int64_t column, int64_t row, double x, double y) {
    uint64_t bits = scrambled(scrambled(key + (uint64_t)column) + (uint64_t)row);
    return ((int16_t)bits * x + (int16_t)(bits >> 16) * y) / 32768;
}

static double blend(double from, double to, double t) {
    return from + (to - from) * t * t * t * (t * (6 * t - 15) + 10);
}

static double gradient_noise(uint64_t key, double x, double y) {
    int64_t i = (int64_t)floor(x), j = (int64_t)floor(y);
    x -= (double)i, y -= (double)j;
    return blend(blend(tilt(key, i, j, x, y), tilt(key, i + 1, j, x - 1, y), x),
                 blend(tilt(key, i, j + 1, x, y - 1), tilt(key, i + 1, j + 1, x - 1, y - 1), x), y);
}

// Each octave is turned against the one before, so that the lattices do not show.
static double fractal(uint64_t key, double x, double y, int octaves, double roughness) {
    double sum = 0, height = 1;
    for (int octave = 0; octave < octaves; octave++) {
        sum += height * gradient_noise(key = scrambled(key + 1), x, y);
        double turned = 1.6 * x - 1.2 * y + 0.37;
        y = 1.2 * x + 1.6 * y + 0.71, x = turned;
        height *= roughness;
    }
    return sum;
}

void height_map_fractal(HeightMap *map, double relief, double roughness, int64_t seed) {
    double wave = FIRST_WAVE * (map->columns - 1);
    int octaves = (int)fmax(log2(wave), 1);
    float *height = map->heights, low = INFINITY, high = -INFINITY;
    for (int32_t row = 0; row < map->rows; row++)
        for (int32_t column = 0; column < map->columns; column++, height++) {
            *height =
                (float)fractal(scrambled(seed), column / wave + 0.3, row / wave + 0.6, octaves, roughness);
            low = fminf(low, *height), high = fmaxf(high, *height);
        }
    while (height-- > map->heights)
        *height = high > low ? (float)((*height - low) / (high - low) * relief) : 0;
}

// Turns a coordinate into its place within a cell, and returns that cell.
static int32_t cell_of(double *coordinate, double spacing, int32_t count) {
    double place = fmin(fmax(*coordinate / spacing, 0), count - 1);
    int32_t cell = (int32_t)fmin(place, count - 2);
    *coordinate = place - cell;
    return cell;
}

Vector height_map_sample(const HeightMap *map, double x, double y) {
    int32_t column = cell_of(&x, map->spacing, map->columns), row = cell_of(&y, map->spacing, map->rows);
    bool is_south = x >= y;
    double first = height_at_node(map, column, row), last = height_at_node(map, column + 1, row + 1);
    double corner = height_at_node(map, column + is_south, row + !is_south);
    if (isnan(first + corner + last)) return (Vector){NAN, NAN, NAN};
    double east = is_south ? corner - first : last - corner,
           north = is_south ? last - corner : corner - first;
    return (Vector){east / map->spacing, north / map->spacing, first + east * x + north * y};
}
