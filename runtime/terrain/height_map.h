// Heights on a square grid. The surface between them is two triangles a cell, cut from its south-west
// corner to its north-east one.
#pragma once

#include "base/random.h"
#include "base/text.h"
#include "scene/scene.h"
#include "turtle/frame.h"

enum { MAX_HEIGHTS = 4097 * 4097, MAX_SCATTERED = 5000000 };

// The first height lies at x = y = 0, and the rows run from south to north. NaN is a hole.
typedef struct {
    int32_t columns, rows;
    double spacing;
    double easting, northing; // of the first height, in the coordinates of its file
    float *heights;
} HeightMap;

static inline float height_at_node(const HeightMap *map, int32_t column, int32_t row) {
    return map->heights[(size_t)row * map->columns + column];
}

// height_map.c

// Checks the counts and allocates the heights, which the caller frees.
bool height_map_open(HeightMap *map, double columns, double rows, Text *error);
// Fills the map with hills from 0 to `relief`. Each finer octave is `roughness` times as high.
void height_map_fractal(HeightMap *map, double relief, double roughness, int64_t seed);
// The height, and the surface's rise along x and y. All are NaN over a hole. Beyond the edge, the edge's.
Vector height_map_sample(const HeightMap *map, double x, double y);

// map_files.c. Both allocate the heights, and name the cause but not the file.

// Black is 0 and white is `relief`; the picture's top is north.
bool height_map_from_image(const Text *bytes, double width, double relief, HeightMap *map, Text *error);
// An ESRI ASCII grid, as decoded text. `line` is that of an error.
bool height_map_from_grid(const char *text, HeightMap *map, int *line, Text *error);

// ground_mesh.c

// Colours are 0xRRGGBB.
typedef struct {
    const int32_t *levels; // from the lowest ground to the highest
    int32_t level_count;
    int32_t rock;
    double rock_slope; // degrees
    double depth;      // of the walls below the lowest ground; 0 for none
} GroundStyle;

void ground_mesh(const HeightMap *map, const GroundStyle *style, Mesh *mesh);

// scatter.c

typedef VEC(Vector) Spots;

// Fills the surface with points, no two of which are nearer than `spacing` as seen from above.
bool scatter_spots(const HeightMap *map, double spacing, Random *random, Spots *spots, Text *error);
