// The contact sheet. Its plants are grown again, once for the common scale and once for the picture, so that
// no run has to keep its shapes.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/outfile.h"
#include "base/parallel.h"
#include "base/path.h"
#include "render/lettering.h"
#include "scene/image.h"
#include "scene/png.h"
#include "sweep/journal.h"

enum { MOST_TILES = 64, MOST_COLUMNS = 12, TILE_WIDTH = 300, TILE_HEIGHT = 360, GUTTER = 6, LETTERING = 16 };
enum { CAPTION = 2 * LETTERING + 8 };

static const float INK[3] = {0.12F, 0.14F, 0.17F};

typedef struct {
    int64_t run;
    bool has_failed;
    XylemBox box;
    Texture *sheet;
    int left, top;
} Tile;

typedef struct {
    const Sweep *sweep;
    XylemOptions options;
    XylemExport export;
    Tile tiles[MOST_TILES];
    int count, columns;
    bool has_frame; // after the first pass
    XylemBox frame;
    Texture picture;
} Sheet;

// A row shows the values of the last parameter, if they fit.
static int column_count(const Design *design, int count) {
    bool is_grid = design->variables.count && vec_last(&design->variables).stands_alone;
    int64_t last = is_grid ? vec_last(&design->variables).count : 1;
    if (count == design->settings && last > 1 && last <= MOST_COLUMNS) {
        int columns = (int)last;
        while (count / columns > columns) columns += (int)last;
        return columns;
    }
    return (int)fmin(ceil(sqrt(count * 1.5)), count);
}

// The first replicate of each setting, or all of a single one. Too many are thinned out evenly.
static void lay_out(Sheet *sheet, const Sweep *sweep) {
    const Design *design = &sweep->design;
    int64_t step = design->settings > 1 ? design->replicates : 1, all = design->runs / step;
    *sheet = (Sheet){sweep, .export = sweep->setup.export, .count = all < MOST_TILES ? (int)all : MOST_TILES};
    if (!sheet->export.width) sheet->export.width = TILE_WIDTH, sheet->export.height = TILE_HEIGHT;
    sheet->columns = column_count(design, sheet->count);
    int width = sheet->export.width + GUTTER, height = sheet->export.height + CAPTION + GUTTER;
    for (int i = 0; i < sheet->count; i++)
        sheet->tiles[i] =
            (Tile){(i ? i * (all - 1) / (sheet->count - 1) : 0) * step, .sheet = &sheet->picture,
                   .left = GUTTER + i % sheet->columns * width, .top = GUTTER + i / sheet->columns * height};
    sheet->picture.width = GUTTER + sheet->columns * width;
    sheet->picture.height = GUTTER + (sheet->count + sheet->columns - 1) / sheet->columns * height;
}

bool check_sheet(const Sweep *sweep, Text *error) {
    Sheet sheet;
    lay_out(&sheet, sweep);
    return (uint64_t)sheet.picture.width * sheet.picture.height <= MAX_IMAGE_PIXELS ||
           refuse(error, "%s would have %ux%u pixels, more than %d in all; --size is that of one plant",
                  sweep->sheet, sheet.picture.width, sheet.picture.height, MAX_IMAGE_PIXELS);
}

static void paste(void *context, const XylemArray *array) {
    const Tile *tile = context;
    if (strcmp(array->name, "pixels") != 0) return;
    size_t row = array->shape[1] * 4;
    for (size_t y = 0; y < array->shape[0]; y++)
        memcpy(tile->sheet->rgba + 4 * ((tile->top + y) * tile->sheet->width + tile->left),
               (const uint8_t *)array->data + y * row, row);
}

static void visit_tile(void *context, size_t index, int worker) {
    (void)worker;
    Sheet *sheet = context;
    Tile *tile = &sheet->tiles[index];
    if (tile->has_failed) return;
    Text folder = {0};
    text_format(&folder, "%s/scratch-%zu", sheet->sweep->folder, index);
    remove_folder(folder.at);
    XylemOptions options = sheet->options;
    options.working_folder = folder.at;
    XylemSimulation *simulation = sweep_simulation(sheet->sweep, tile->run, options);
    XylemStatus status = simulation ? xylem_run(simulation, sheet->sweep->plan) : XYLEM_FAILED;
    if (status == XYLEM_OK || status == XYLEM_EXITED)
        status = sheet->has_frame ? xylem_picture(simulation, &sheet->export, &sheet->frame, paste, tile)
                                  : xylem_bounds(simulation, &tile->box);
    tile->has_failed = status;
    xylem_free(simulation);
    remove_folder(folder.at);
    vec_free(&folder);
}

static void find_frame(Sheet *sheet) {
    for (const Tile *tile = sheet->tiles; tile < sheet->tiles + sheet->count; tile++) {
        if (tile->has_failed || tile->box.low[0] > tile->box.high[0]) continue;
        if (!sheet->has_frame) sheet->frame = tile->box;
        sheet->has_frame = true;
        for (int i = 0; i < 3; i++) {
            sheet->frame.low[i] = fmin(sheet->frame.low[i], tile->box.low[i]);
            sheet->frame.high[i] = fmax(sheet->frame.high[i], tile->box.high[i]);
        }
    }
    sheet->has_frame = true;
}

// Shrinks the text to fit below the tile.
static void write_line(Sheet *sheet, const Font *font, const Tile *tile, int line, const char *text) {
    double size = LETTERING * fmin(1, (sheet->export.width - 4) / fmax(text_width(font, text, LETTERING), 1));
    draw_text(&sheet->picture, font, text, tile->left + 2,
              tile->top + sheet->export.height + LETTERING * line + 1, size, INK);
}

static void write_caption(Sheet *sheet, const Font *font, const Tile *tile) {
    const Design *design = &sheet->sweep->design;
    Text text = {0}, buffer = {0};
    vec_each (variable, &design->variables) {
        int64_t level = variable_level(variable, tile->run / design->replicates);
        text_format(&text, "%s%s = ", text.count ? ", " : "", variable->parameter.name);
        // A sample's digits would crowd the line.
        if (variable->numbers)
            text_format(&text, "%.5g", variable->numbers[level]);
        else
            text_add(&text, variable_text(variable, level, &buffer));
    }
    write_line(sheet, font, tile, 1, text_string(&text));
    int line = text.count ? 2 : 1;
    text.count = 0;
    text_format(&text, "run %lld, seed %lld%s", (long long)tile->run + 1,
                (long long)design_seed(design, tile->run), tile->has_failed ? ": failed" : "");
    write_line(sheet, font, tile, line, text.at);
    vec_free(&text);
    vec_free(&buffer);
}

bool write_sheet(const Sweep *sweep, Text *error) {
    Sheet sheet;
    lay_out(&sheet, sweep);
    Ledger ledger;
    bool is_known = ledger_read(sweep, (Shard){0, 1}, &ledger, error);
    for (Tile *tile = sheet.tiles; tile < sheet.tiles + sheet.count; tile++)
        tile->has_failed = !has_bit(ledger.done, tile->run) || has_bit(ledger.failed, tile->run);
    ledger_free(&ledger);
    if (!is_known) return false;
    int workers = worker_count(sweep->setup.options.threads, (size_t)sheet.count);
    sheet.options = shared_options(sweep, workers);
    size_t size = (size_t)sheet.picture.width * sheet.picture.height * 4;
    sheet.picture.rgba = memset(allocate(size, 1), 255, size);
    parallel_for(workers, (size_t)sheet.count, visit_tile, &sheet);
    find_frame(&sheet);
    parallel_for(workers, (size_t)sheet.count, visit_tile, &sheet);
    Font *font = font_open();
    for (int i = 0; i < sheet.count; i++) write_caption(&sheet, font, &sheet.tiles[i]);
    font_close(font);
    Text png = {0};
    encode_png(&sheet.picture, &png);
    bool is_written = write_file(sweep->sheet, png.at, png.count, error);
    free(sheet.picture.rgba);
    vec_free(&png);
    return is_written;
}
