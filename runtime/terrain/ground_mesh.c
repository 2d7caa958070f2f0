// The triangles of a height map, coloured by height and slope.
#include "terrain/height_map.h"

// Rock takes over within so many degrees either side of its slope.
static const double ROCK_FADE = 6;
static const int32_t TOPSOIL = 0x5C4631, SUBSOIL = 0x8A7358;

typedef struct {
    const HeightMap *map;
    const GroundStyle *style;
    Mesh *mesh;
    double low, high;
} Ground;

static Vector channels(int32_t rgb) {
    return vector_scale((Vector){rgb >> 16 & 255, rgb >> 8 & 255, rgb & 255}, 1 / 255.0);
}

static Vector faded(Vector from, Vector to, double share) {
    share = fmin(fmax(share, 0), 1);
    return vector_mix(from, 1 - share, to, share);
}

static Vector ground_color(const Ground *ground, double height, Vector normal) {
    const GroundStyle *style = ground->style;
    int32_t last = style->level_count - 1;
    double place =
        ground->high > ground->low ? (height - ground->low) / (ground->high - ground->low) * last : 0;
    int32_t level = (int32_t)place;
    Vector soil =
        faded(channels(style->levels[level]), channels(style->levels[level + (level < last)]), place - level);
    return faded(soil, channels(style->rock),
                 0.5 + (acos(normal.z) / radians(1) - style->rock_slope) / (2 * ROCK_FADE));
}

static void add_vertex(Mesh *mesh, Vector position, Vector normal, Vector color) {
    const double values[][3] = {
        {position.x, normal.x, color.x}, {position.y, normal.y, color.y}, {position.z, normal.z, color.z}};
    for (int i = 0; i < 3; i++) {
        vec_push(&mesh->positions, (float)values[i][0]);
        vec_push(&mesh->normals, (float)values[i][1]);
        vec_push(&mesh->colors, (float)values[i][2]);
    }
}

static void add_triangle(Mesh *mesh, uint32_t a, uint32_t b, uint32_t c) {
    vec_push(&mesh->triangles, a);
    vec_push(&mesh->triangles, b);
    vec_push(&mesh->triangles, c);
}

static double height_or_hole(const HeightMap *map, int32_t column, int32_t row) {
    bool is_inside = column >= 0 && row >= 0 && column < map->columns && row < map->rows;
    return is_inside ? height_at_node(map, column, row) : NAN;
}

// From both neighbours where there are two.
static double rise(const HeightMap *map, int32_t column, int32_t row, int east, int north) {
    double here = height_at_node(map, column, row);
    double ahead = height_or_hole(map, column + east, row + north) - here;
    double behind = here - height_or_hole(map, column - east, row - north);
    double mean = isnan(ahead) ? behind : isnan(behind) ? ahead : (ahead + behind) / 2;
    return isnan(mean) ? 0 : mean / map->spacing;
}

static void add_surface_node(const Ground *ground, int32_t column, int32_t row) {
    const HeightMap *map = ground->map;
    double height = height_at_node(map, column, row), shown = isnan(height) ? ground->low : height;
    Vector normal = vector_unit((Vector){-rise(map, column, row, 1, 0), -rise(map, column, row, 0, 1), 1});
    add_vertex(ground->mesh, (Vector){column * map->spacing, row * map->spacing, shown}, normal,
               ground_color(ground, shown, normal));
    if (isnan(height + height_or_hole(map, column + 1, row + 1))) return;
    uint32_t here = row * map->columns + column, above = here + map->columns;
    if (!isnan(height_at_node(map, column + 1, row))) add_triangle(ground->mesh, here, here + 1, above + 1);
    if (!isnan(height_at_node(map, column, row + 1))) add_triangle(ground->mesh, here, above + 1, above);
}

// Follows one edge of the map anticlockwise.
static void add_wall(const Ground *ground, int32_t column, int32_t row, int east, int north) {
    const HeightMap *map = ground->map;
    Vector outward = {north, -east, 0};
    bool follows = false;
    for (int32_t left = east ? map->columns : map->rows; left--; column += east, row += north) {
        Vector top = {column * map->spacing, row * map->spacing, height_at_node(map, column, row)};
        uint32_t here = ground->mesh->positions.count / 3;
        if (!isnan(top.z)) {
            add_vertex(ground->mesh, top, outward, channels(TOPSOIL));
            add_vertex(ground->mesh, (Vector){top.x, top.y, ground->low - ground->style->depth}, outward,
                       channels(SUBSOIL));
            if (follows) add_triangle(ground->mesh, here - 2, here - 1, here + 1);
            if (follows) add_triangle(ground->mesh, here - 2, here + 1, here);
        }
        follows = !isnan(top.z);
    }
}

void ground_mesh(const HeightMap *map, const GroundStyle *style, Mesh *mesh) {
    Ground ground = {map, style, mesh, INFINITY, -INFINITY};
    for (size_t i = 0; i < (size_t)map->columns * map->rows; i++)
        ground.low = fmin(ground.low, map->heights[i]), ground.high = fmax(ground.high, map->heights[i]);
    for (int32_t row = 0; row < map->rows; row++)
        for (int32_t column = 0; column < map->columns; column++) add_surface_node(&ground, column, row);
    if (!(style->depth > 0)) return;
    add_wall(&ground, 0, 0, 1, 0);
    add_wall(&ground, map->columns - 1, 0, 0, 1);
    add_wall(&ground, map->columns - 1, map->rows - 1, -1, 0);
    add_wall(&ground, 0, map->rows - 1, 0, -1);
}
