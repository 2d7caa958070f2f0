// Tables as spreadsheets save and open them.
#pragma once

#include "base/text.h"

// Each of these appends one cell. The caller puts a comma between cells and \n after a row.

// Quotes as needed. Text that a spreadsheet would run as a formula gets an apostrophe in front; text
// that is a plain number, like -5, does not.
void csv_text(Text *out, const char *text);

// The fewest digits that read back as the same number, or NaN, Inf or -Inf.
void csv_number(Text *out, double value);
void csv_float(Text *out, float value);

enum { CSV_SIZE_LIMIT = 256 << 20 };

typedef struct {
    const char *text; // without its quotes, the spaces around it, or the apostrophe of csv_text
    uint32_t line;
} CsvCell;

typedef struct {
    const char *file; // for messages
    size_t column_count, row_count;
    CsvCell *header; // a name for each column; one may be empty
    CsvCell *cells;  // row by row
    char separator;
    // '.' or ',' as far as the table's numbers show it, else 0. A caller who knows better may set it.
    char decimal_mark;
    Arena arena;
} CsvTable;

// Reads a table with a header, in any encoding and with commas, semicolons or tabs. Skips blank rows,
// a title above the header and a row of units below it. After success, release it with csv_free.
bool csv_read(const char *path, CsvTable *table, Text *error);

// The same for text that is decoded already.
bool csv_parse(const char *file, const char *text, CsvTable *table, Text *error);

// Finds a column by its exact name, or else regardless of letter case.
bool csv_column(const CsvTable *table, const char *name, size_t *column, Text *error);

static inline const CsvCell *csv_cell(const CsvTable *table, size_t row, size_t column) {
    return &table->cells[row * table->column_count + column];
}

// Reads a cell as a number. Refuses an empty one, and one like 1,234 that can be read in two ways.
bool csv_value(const CsvTable *table, size_t row, size_t column, double *value, Text *error);

void csv_free(CsvTable *table);
