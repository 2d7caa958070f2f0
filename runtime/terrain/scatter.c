// Poisson-disk sampling, by Bridson's method: new points are tried in a ring round one that is still open.
#include <stdlib.h>

#include "terrain/height_map.h"

enum { TRIES = 24 };
// About so many points fall on a square with the spacing as its side.
static const double DENSITY = 0.65;

typedef struct {
    double width, depth, spacing, cell;
    int64_t columns, rows;
    uint32_t *cells; // 1 + the index of the one point that fits into each
    Spots all;
    VEC(uint32_t) open;
} Scatter;

static bool try_spot(Scatter *scatter, double x, double y) {
    if (x < 0 || y < 0 || x > scatter->width || y > scatter->depth) return false;
    int64_t column = (int64_t)(x / scatter->cell), row = (int64_t)(y / scatter->cell);
    for (int64_t j = row < 2 ? 0 : row - 2; j <= row + 2 && j < scatter->rows; j++)
        for (int64_t i = column < 2 ? 0 : column - 2; i <= column + 2 && i < scatter->columns; i++) {
            uint32_t number = scatter->cells[j * scatter->columns + i];
            if (!number) continue;
            Vector gap = vector_sub(scatter->all.at[number - 1], (Vector){x, y, 0});
            if (vector_dot(gap, gap) < scatter->spacing * scatter->spacing) return false;
        }
    vec_push(&scatter->open, scatter->all.count);
    vec_push(&scatter->all, (Vector){x, y, 0});
    scatter->cells[row * scatter->columns + column] = scatter->all.count;
    return true;
}

static bool try_around(Scatter *scatter, Vector centre, Random *random) {
    for (int i = 0; i < TRIES; i++) {
        double angle = 2 * M_PI * random_float(random),
               reach = scatter->spacing * (1.0 + random_float(random));
        if (try_spot(scatter, centre.x + reach * cos(angle), centre.y + reach * sin(angle))) return true;
    }
    return false;
}

bool scatter_spots(const HeightMap *map, double spacing, Random *random, Spots *spots, Text *error) {
    Scatter scatter = {map->spacing * (map->columns - 1), map->spacing * (map->rows - 1), spacing,
                       spacing / M_SQRT2};
    if (!(spacing > 0)) return refuse(error, "the spacing must be above 0, not %g", spacing);
    double expected = DENSITY * (scatter.width / spacing + 1) * (scatter.depth / spacing + 1);
    if (expected > MAX_SCATTERED)
        return refuse(error, "a spacing of %g would give about %.2g points, and the limit is %d", spacing,
                      expected, MAX_SCATTERED);
    scatter.columns = (int64_t)(scatter.width / scatter.cell) + 1;
    scatter.rows = (int64_t)(scatter.depth / scatter.cell) + 1;
    scatter.cells = allocate(scatter.columns * scatter.rows, sizeof(uint32_t));
    double x = scatter.width * random_double(random);
    try_spot(&scatter, x, scatter.depth * random_double(random));
    while (scatter.open.count) {
        int32_t pick = random_below(random, (int32_t)scatter.open.count);
        if (try_around(&scatter, scatter.all.at[scatter.open.at[pick]], random)) continue;
        uint32_t last = vec_pop(&scatter.open);
        scatter.open.at[pick] = last;
    }
    // Shuffled, so that the first few are spread over the whole map too.
    while (scatter.all.count) {
        int32_t pick = random_below(random, (int32_t)scatter.all.count);
        Vector spot = scatter.all.at[pick], last = vec_pop(&scatter.all);
        scatter.all.at[pick] = last;
        spot.z = height_map_sample(map, spot.x, spot.y).z;
        if (!isnan(spot.z)) vec_push(spots, spot);
    }
    free(scatter.cells);
    vec_free(&scatter.all);
    vec_free(&scatter.open);
    return true;
}
