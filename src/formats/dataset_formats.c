#include "formats/dataset_formats.h"

#include <math.h>
#include <stdlib.h>

#include "base/csv.h"

enum { CHART_KIND_MASK = 31, CHART_X_LOG = 32, CHART_Y_LOG = 64 };

// A column of points takes a column of the file for each coordinate, unless all share their x.
typedef struct {
    const Vm *vm;
    const Dataset *dataset;
    int *widths; // by column: the most numbers in a cell, and at least 1
    bool has_row_keys, shares_x;
    Text *csv, word;
    bool is_row_begun;
} Sheet;

// The x of the row's first point, or NaN. Returns whether all its points have that.
static bool common_x(const Sheet *sheet, size_t row, double *x) {
    *x = NAN;
    for (int column = 0; column < sheet->dataset->column_count; column++) {
        Datacell cell = dataset_cell(sheet->vm, sheet->dataset, row, column);
        if (cell.dimension < 2) continue;
        if (cell.dimension > 2 || isnan(cell.value[0]) || (!isnan(*x) && cell.value[0] != *x)) return false;
        *x = cell.value[0];
    }
    return true;
}

static void lay_out(Sheet *sheet) {
    const Dataset *dataset = sheet->dataset;
    sheet->widths = allocate(dataset->column_count, sizeof(int));
    for (int column = 0; column < dataset->column_count; column++) {
        int *width = &sheet->widths[column];
        *width = 1;
        for (int row = 0; row < dataset->row_count; row++) {
            int dimension = dataset_cell(sheet->vm, dataset, row, column).dimension;
            if (dimension > *width) *width = dimension;
        }
        sheet->shares_x |= *width > 1;
    }
    for (int row = 0; sheet->shares_x && row < dataset->row_count; row++)
        sheet->shares_x = common_x(sheet, row, &(double){0});
    for (int column = 0; sheet->shares_x && column < dataset->column_count; column++)
        sheet->widths[column] = 1;
}

static void begin_cell(Sheet *sheet) {
    if (sheet->is_row_begun) text_add(sheet->csv, ",");
    sheet->is_row_begun = true;
}

// Writes what has been gathered in `word`.
static void put_word(Sheet *sheet) {
    begin_cell(sheet);
    if (sheet->word.count) csv_text(sheet->csv, sheet->word.at);
    sheet->word.count = 0;
}

static void put_number(Sheet *sheet, bool is_present, double number) {
    begin_cell(sheet);
    if (is_present) csv_number(sheet->csv, number);
}

static void end_row(Sheet *sheet) {
    if (sheet->is_row_begun) text_add(sheet->csv, "\n");
    sheet->is_row_begun = false;
}

static void put_label(Sheet *sheet, Ref label, const char *otherwise) {
    if (label)
        vm_text(sheet->vm, label, &sheet->word);
    else
        text_add(&sheet->word, otherwise);
    put_word(sheet);
}

static void put_header(Sheet *sheet) {
    const Dataset *dataset = sheet->dataset;
    if (sheet->has_row_keys) put_label(sheet, sheet->shares_x ? 0 : dataset->x_label, "row");
    if (sheet->shares_x) put_label(sheet, dataset->x_label, "x");
    for (int column = 0; column < dataset->column_count; column++) {
        for (int i = 0; i < sheet->widths[column]; i++) {
            dataset_column_key(sheet->vm, dataset, column, &sheet->word);
            if (sheet->widths[column] > 1) text_format(&sheet->word, ".%c", "xyz"[i % 3]);
            put_word(sheet);
        }
    }
    end_row(sheet);
}

static void put_row(Sheet *sheet, size_t row) {
    if (sheet->has_row_keys) {
        dataset_row_key(sheet->vm, sheet->dataset, row, &sheet->word);
        put_word(sheet);
    }
    double x;
    if (sheet->shares_x && common_x(sheet, row, &x)) put_number(sheet, !isnan(x), x);
    for (int column = 0; column < sheet->dataset->column_count; column++) {
        Datacell cell = dataset_cell(sheet->vm, sheet->dataset, row, column);
        int width = sheet->widths[column];
        if (cell.text) put_label(sheet, cell.text, NULL);
        for (int i = cell.text != 0; i < width; i++)
            put_number(sheet, cell.dimension, cell.value[width > 1 ? i : 1]);
    }
    end_row(sheet);
}

void dataset_csv(const Vm *vm, const Dataset *dataset, Text *csv) {
    Sheet sheet = {vm, dataset, .has_row_keys = dataset_has_row_keys(vm, dataset), .csv = csv};
    lay_out(&sheet);
    put_header(&sheet);
    for (int row = 0; row < dataset->row_count; row++) put_row(&sheet, row);
    free(sheet.widths);
    vec_free(&sheet.word);
}

typedef struct {
    const Vm *vm;
    const Dataset *dataset;
    Arena arena;
    Text word;
} Plot;

static const char *keep_word(Plot *plot) {
    const char *kept = arena_string(&plot->arena, text_string(&plot->word), plot->word.count);
    plot->word.count = 0;
    return kept;
}

static const char *label_of(Plot *plot, Ref string) {
    if (!string) return NULL;
    vm_text(plot->vm, string, &plot->word);
    return keep_word(plot);
}

static const char *key_of(Plot *plot, bool of_row, size_t index) {
    (of_row ? dataset_row_key : dataset_column_key)(plot->vm, plot->dataset, index, &plot->word);
    return keep_word(plot);
}

// Points stand where their x says, so a series of them passes over empty cells.
static ChartSeries series_of(Plot *plot, size_t index, size_t length, bool has_points) {
    bool is_row = plot->dataset->series_in_rows;
    double *x = arena_allocate(&plot->arena, 2 * length * sizeof(double)), *y = x + length;
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        Datacell cell = dataset_cell(plot->vm, plot->dataset, is_row ? index : i, is_row ? i : index);
        if (has_points && !cell.dimension) continue;
        x[count] = cell.dimension > 1 ? cell.value[0] : (double)i + 1;
        y[count++] = cell.dimension ? cell.value[1] : NAN;
    }
    return (ChartSeries){key_of(plot, is_row, index), count, y, x};
}

void dataset_chart(const Vm *vm, const Dataset *dataset, void (*write)(const Chart *chart, Text *out),
                   Text *out) {
    Plot plot = {vm, dataset};
    int type = dataset->chart < 0 ? CHART_XY : dataset->chart;
    Chart chart = {type & CHART_KIND_MASK, .x_log = type & CHART_X_LOG, .y_log = type & CHART_Y_LOG};
    chart.title = label_of(&plot, dataset->title ? dataset->title : dataset->name);
    chart.x_label = label_of(&plot, dataset->x_label);
    chart.y_label = label_of(&plot, dataset->y_label);
    bool in_rows = dataset->series_in_rows, has_points = chart.kind > CHART_PIE;
    size_t count = in_rows ? dataset->row_count : dataset->column_count;
    size_t length = in_rows ? dataset->column_count : dataset->row_count;
    ChartSeries *series = arena_allocate(&plot.arena, count * sizeof *series);
    for (size_t i = 0; i < count; i++) {
        series[chart.series_count] = series_of(&plot, i, length, has_points);
        chart.series_count += series[chart.series_count].count > 0;
    }
    chart.series = series;
    if (!has_points && (in_rows || dataset_has_row_keys(vm, dataset))) {
        const char **categories = arena_allocate(&plot.arena, length * sizeof *categories);
        for (size_t i = 0; i < length; i++) categories[i] = key_of(&plot, !in_rows, i);
        chart.categories = categories;
        chart.category_count = length;
    }
    write(&chart, out);
    arena_free(&plot.arena);
    vec_free(&plot.word);
}

void dataset_svg(const Vm *vm, const Dataset *dataset, Text *svg) {
    dataset_chart(vm, dataset, chart_svg, svg);
}
