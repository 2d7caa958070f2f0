// Height maps from grey pictures and from ESRI ASCII grids.
#include <ctype.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numeral.h"
#include "scene/image.h"
#include "terrain/height_map.h"

bool height_map_from_image(const Text *bytes, double width, double relief, HeightMap *map, Text *error) {
    GreyImage image;
    if (!decode_grey_image(bytes->at, bytes->count, &image, error)) return false;
    bool is_open = height_map_open(map, image.width, image.height, error);
    map->spacing = width / (image.width - 1.0);
    for (size_t row = 0; is_open && row < image.height; row++)
        for (size_t column = 0; column < image.width; column++)
            map->heights[row * image.width + column] =
                (float)(image.levels[(image.height - 1 - row) * image.width + column] * relief / UINT16_MAX);
    free(image.levels);
    return is_open;
}

typedef enum { NCOLS, NROWS, CELLSIZE, XLLCORNER, YLLCORNER, XLLCENTER, YLLCENTER, NODATA, KEYS } Key;

static const char *const KEY_NAMES[KEYS] = {"ncols",     "nrows",     "cellsize",  "xllcorner",
                                            "yllcorner", "xllcenter", "yllcenter", "NODATA_value"};

typedef struct {
    const char *word; // of `length` bytes; none at the end
    int length, line;
    double header[KEYS];
    bool has[KEYS];
    Text *error;
} Grid;

static void next_word(Grid *grid) {
    const char *at = grid->word + grid->length;
    int line = grid->line;
    for (size_t blank; (blank = *at == '\n' ? 1 : blank_length(at)); at += blank) line += *at == '\n';
    if (*at) grid->line = line;
    grid->word = at, grid->length = (int)word_length(at, "");
}

static bool is_word(const Grid *grid, const char *word) {
    return (size_t)grid->length == strlen(word) && !strncasecmp(grid->word, word, grid->length);
}

static bool read_number(Grid *grid, double *value) {
    *value = NAN;
    if (is_word(grid, "nan") || read_numeral(grid->word, grid->length, value)) return true;
    return refuse(grid->error, "`%.*s` is not a number", shown(grid->length), grid->word);
}

static bool read_header(Grid *grid) {
    for (next_word(grid); isalpha((unsigned char)*grid->word) && !is_word(grid, "nan"); next_word(grid)) {
        Key key = 0;
        while (key < KEYS && !is_word(grid, KEY_NAMES[key])) key++;
        if (key == KEYS)
            return refuse(
                grid->error,
                "`%.*s` does not belong in the header of an ESRI ASCII grid, which has ncols, nrows, "
                "xllcorner, yllcorner, cellsize and NODATA_value",
                shown(grid->length), grid->word);
        if (grid->has[key]) return refuse(grid->error, "%s is given twice", KEY_NAMES[key]);
        next_word(grid);
        if (!read_number(grid, &grid->header[key])) return false;
        grid->has[key] = true;
    }
    for (Key key = 0; key <= CELLSIZE; key++)
        if (!grid->has[key]) return refuse(grid->error, "the grid's header lacks %s", KEY_NAMES[key]);
    return grid->header[CELLSIZE] > 0 || refuse(grid->error, "cellsize must be above 0");
}

static bool read_heights(Grid *grid, HeightMap *map) {
    size_t count = (size_t)map->columns * map->rows, known = 0;
    for (size_t i = 0; i < count; i++, next_word(grid)) {
        double height;
        if (!grid->length)
            return refuse(grid->error, "the grid ends after %zu of its %d by %d heights", i, map->columns,
                          map->rows);
        if (!read_number(grid, &height)) return false;
        if (height == grid->header[NODATA]) height = NAN;
        if (fabs(height) > FLT_MAX) return refuse(grid->error, "the height %g is too large", height);
        known += !isnan(height);
        map->heights[(map->rows - 1 - i / map->columns) * map->columns + i % map->columns] = (float)height;
    }
    if (grid->length)
        return refuse(grid->error, "the grid has more than its %d by %d heights", map->columns, map->rows);
    return known || refuse(grid->error, "all heights of the grid are NODATA");
}

bool height_map_from_grid(const char *text, HeightMap *map, int *line, Text *error) {
    Grid grid = {text, .line = 1, .header[NODATA] = -9999, .error = error};
    const double *header = grid.header;
    bool is_read = read_header(&grid) && height_map_open(map, header[NCOLS], header[NROWS], error) &&
                   read_heights(&grid, map);
    map->spacing = header[CELLSIZE];
    map->easting = grid.has[XLLCENTER] ? header[XLLCENTER] : header[XLLCORNER] + map->spacing / 2;
    map->northing = grid.has[YLLCENTER] ? header[YLLCENTER] : header[YLLCORNER] + map->spacing / 2;
    *line = grid.line;
    return is_read;
}
