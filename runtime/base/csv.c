#include "base/csv.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/csv_number.h"
#include "base/decode.h"
#include "base/number.h"

// The first rows tell the separator and the header.
enum { SAMPLE_ROWS = 200, NAMES_SHOWN = 20, MOST_CELLS = 1 << 26 };

static bool is_number(const char *text) {
    double value;
    return read_local_number(text, '.', &value) || read_local_number(text, ',', &value);
}

// Apostrophes are looked past, so that the one that we add can be told from those that were there.
static bool starts_formula(const char *text) {
    text += strspn(text, "' \n");
    return *text && strchr("=+-@\t\r", *text);
}

void csv_text(Text *out, const char *text) {
    double value;
    bool guarded = starts_formula(text) && (strpbrk(text, ", '") || !read_local_number(text, '.', &value));
    bool quoted = strpbrk(text, ",;\t\"\r\n");
    text_add(out, quoted ? "\"" : "");
    text_add(out, guarded ? "'" : "");
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        text_append(out, text, quote + 1 - text);
        text_add(out, "\"");
    }
    text_add(out, text);
    text_add(out, quoted ? "\"" : "");
}

// Counts go without ".0", and infinity is spelled as both R and pandas read it.
static bool add_plain(Text *out, double value) {
    bool whole = fabs(value) < 0x1p53 && value == trunc(value);
    if (whole) text_long(out, (int64_t)value);
    if (isinf(value)) text_add(out, value > 0 ? "Inf" : "-Inf");
    return whole || isinf(value);
}

void csv_number(Text *out, double value) {
    if (!add_plain(out, value)) text_double(out, value);
}

void csv_float(Text *out, float value) {
    if (!add_plain(out, value)) text_float(out, value);
}

// Without the empty cells at its end.
typedef struct {
    size_t first, width;
    bool after_gap;
} Row;

// The text as one separator splits it.
typedef struct {
    const char *file, *at;
    uint32_t line;
    char separator;
    VEC(CsvCell) cells;
    VEC(Row) rows;
    size_t header;
    Arena arena;
    Text cell;
    Text problem; // the first
} Split;

static void free_split(Split *split) {
    vec_free(&split->cells);
    vec_free(&split->rows);
    vec_free(&split->cell);
    vec_free(&split->problem);
    arena_free(&split->arena);
}

// The bytes of the blank that starts here, or 0. Spreadsheets also save the no-break space.
static size_t blank_length(const char *at) {
    if (*at == ' ' || *at == '\t' || *at == '\n') return 1;
    return at[0] == '\xc2' && at[1] == '\xa0' ? 2 : 0;
}

static bool ends_cell(const Split *split) {
    return !*split->at || *split->at == '\n' || *split->at == split->separator;
}

static void skip_blanks(Split *split) {
    while (!ends_cell(split) && blank_length(split->at)) split->at += blank_length(split->at);
}

static void read_quoted(Split *split) {
    uint32_t opened = split->line;
    for (split->at++; *split->at && (split->at[0] != '"' || split->at[1] == '"'); split->at++) {
        split->at += *split->at == '"';
        split->line += *split->at == '\n';
        vec_push(&split->cell, *split->at);
    }
    bool closed = *split->at == '"';
    split->at += closed;
    skip_blanks(split);
    if ((closed && ends_cell(split)) || split->problem.count) return;
    refuse(&split->problem, "%s:%u: %s", split->file, opened,
           closed ? "text follows the closing quote of a cell; write a quote inside a cell as \"\""
                  : "the quote that opens a cell here is never closed");
}

static const char *keep_trimmed(Arena *arena, const char *text) {
    while (blank_length(text)) text += blank_length(text);
    if (*text == '\'' && starts_formula(text)) text++;
    const char *end = text;
    for (const char *at = text; *at;)
        if (blank_length(at))
            at += blank_length(at);
        else
            end = ++at;
    return end > text ? arena_string(arena, text, end - text) : "";
}

static CsvCell read_cell(Split *split) {
    uint32_t line = split->line;
    split->cell.count = 0;
    skip_blanks(split);
    if (*split->at == '"') read_quoted(split);
    const char *start = split->at;
    while (!ends_cell(split)) split->at++;
    text_append(&split->cell, start, split->at - start);
    return (CsvCell){keep_trimmed(&split->arena, split->cell.at), line};
}

static void read_rows(Split *split, size_t most) {
    for (bool gap = false; *split->at && split->rows.count < most; split->line++) {
        Row row = {split->cells.count, 0, gap};
        for (bool more = true; more; split->at += *split->at != '\0') {
            CsvCell cell = read_cell(split);
            vec_push(&split->cells, cell);
            if (*cell.text) row.width = split->cells.count - row.first;
            more = *split->at == split->separator;
        }
        split->cells.count = row.first + row.width;
        gap = !row.width;
        if (row.width) vec_push(&split->rows, row);
    }
}

static size_t count_numbers(const Split *split, size_t index) {
    const Row *row = &split->rows.at[index];
    size_t numbers = 0;
    for (size_t i = 0; i < row->width; i++) numbers += is_number(split->cells.at[row->first + i].text);
    return numbers;
}

// The width that most of the first rows have; of equals, the widest.
static size_t usual_width(const Split *split) {
    size_t count = split->rows.count < SAMPLE_ROWS ? split->rows.count : SAMPLE_ROWS, usual = 0, most = 0;
    for (const Row *row = split->rows.at; row < split->rows.at + count; row++) {
        size_t alike = 0;
        for (size_t other = 0; other < count; other++) alike += split->rows.at[other].width == row->width;
        if (alike > most || (alike == most && row->width > usual)) usual = row->width, most = alike;
    }
    return usual;
}

// A title as wide as the table gives itself away by the row of names that follows it.
static bool is_wide_title(const Split *split, size_t index) {
    if (index + 2 >= split->rows.count || count_numbers(split, index + 1)) return false;
    const Row *row = &split->rows.at[index], *next = row + 1;
    bool set_off = next->after_gap || *split->cells.at[row->first].text == '#';
    return next->width > row->width || (set_off && count_numbers(split, index + 2));
}

static size_t find_header(const Split *split) {
    size_t usual = usual_width(split), index = 0;
    while (index + 1 < split->rows.count &&
           (split->rows.at[index].width < usual || is_wide_title(split, index)))
        index++;
    // Having reached the data, we passed a header that is too narrow for it, or rows with empty ends.
    size_t numbers = count_numbers(split, index);
    if (!index || !numbers) return index;
    bool numbered_columns = numbers < split->rows.at[index].width && split->rows.at[index - 1].width == 1;
    if (numbered_columns && !count_numbers(split, index - 1)) return index;
    do index--;
    while (index && count_numbers(split, index));
    return index;
}

// One above a number shows that the row holds no data.
static bool holds_units(const Split *split, size_t index) {
    if (index + 1 >= split->rows.count) return false;
    const Row *row = &split->rows.at[index], *next = row + 1;
    bool heads_number = false;
    for (size_t i = 0; i < row->width; i++) {
        const char *text = split->cells.at[row->first + i].text;
        if (!*text || !strcmp(text, "-")) continue;
        if (!is_unit(text)) return false;
        heads_number |= i < next->width && is_number(split->cells.at[next->first + i].text);
    }
    return heads_number;
}

static void check_rows(Split *split) {
    const Row *header = &split->rows.at[split->header];
    uint32_t line = split->cells.at[header->first].line;
    if (count_numbers(split, split->header) == header->width) {
        refuse(&split->problem,
               "%s:%u: the table starts with numbers; add a first row that names the columns", split->file,
               line);
        return;
    }
    for (const Row *row = header + 1; row < split->rows.at + split->rows.count; row++) {
        if (row->width <= header->width) continue;
        refuse(&split->problem, "%s:%u: this row has %zu cells, but the header on line %u names %zu%s",
               split->file, split->cells.at[row->first].line, row->width, line, header->width,
               split->separator == ',' ? "; with decimal commas, separate the cells by semicolons" : "");
        return;
    }
}

static Split split_by(const Split *start, char separator, size_t most_rows) {
    Split split = {start->file, start->at, start->line, separator};
    read_rows(&split, most_rows);
    if (split.rows.count) split.header = find_header(&split);
    if (split.problem.count) return split;
    if (split.rows.count)
        check_rows(&split);
    else
        refuse(&split.problem, "%s:1: the table is empty", split.file);
    return split;
}

// How well a separator suits the text. The right one lays bare the most numbers; failing that it finds
// several columns, then no fault, then takes the fewest rows for a title.
static int64_t rate_separator(const Split *start, char separator, bool *has_columns) {
    Split split = split_by(start, separator, SAMPLE_ROWS);
    int64_t numbers = 0, sound = !split.problem.count;
    *has_columns = split.rows.count && split.rows.at[split.header].width > 1;
    for (size_t row = split.header; (sound || *has_columns) && row < split.rows.count; row++)
        numbers += count_numbers(&split, row);
    int64_t rating = ((numbers * 2 + *has_columns) * 2 + sound) * SAMPLE_ROWS - (int64_t)split.header;
    free_split(&split);
    return rating;
}

static bool choose_separator(Split *start, Text *error) {
    static const char *const names[] = {"commas", "semicolons", "tabs"};
    static const char separators[] = ",;\t";
    int best = 0, rival = 0;
    int64_t best_rating = INT64_MIN;
    for (int i = 0; i < 3; i++) {
        bool has_columns;
        int64_t rating = rate_separator(start, separators[i], &has_columns);
        if (rating == best_rating && has_columns) rival = i;
        if (rating > best_rating) best = i, best_rating = rating, rival = 0;
    }
    start->separator = separators[best];
    return !rival ||
           refuse(error,
                  "%s:1: both %s and %s could separate the cells; say which in a first line like sep=;",
                  start->file, names[best], names[rival]);
}

// Excel's way to state the separator.
static bool read_separator_line(Split *start) {
    const char *at = start->at + strspn(start->at, " \n");
    at += *at == '"';
    if (strncasecmp(at, "sep=", 4) != 0 || !at[4] || !strchr(",;\t|", at[4])) return false;
    start->separator = at[4];
    for (at = strchrnul(at, '\n'); start->at < at; start->at++) start->line += *start->at == '\n';
    return true;
}

static char evident_decimal_mark(const CsvTable *table) {
    bool points = false, commas = false;
    for (size_t i = 0; i < table->row_count * table->column_count; i++) {
        const char *text = table->cells[i].text;
        if (!strpbrk(text, ".,")) continue;
        double value;
        bool with_point = read_local_number(text, '.', &value),
             with_comma = read_local_number(text, ',', &value);
        points |= with_point && !with_comma;
        commas |= with_comma && !with_point;
    }
    return points == commas ? 0 : points ? '.' : ',';
}

static void fill_table(Split *split, CsvTable *table) {
    table->header =
        arena_allocate(&split->arena, (table->row_count + 1) * table->column_count * sizeof(CsvCell));
    table->cells = table->header + table->column_count;
    CsvCell *cell = table->header;
    for (const Row *row = split->rows.at + split->header; row < split->rows.at + split->rows.count; row++) {
        const CsvCell *given = split->cells.at + row->first;
        for (size_t column = 0; column < table->column_count; column++)
            *cell++ = column < row->width ? given[column] : (CsvCell){"", given[row->width - 1].line};
    }
    table->file = arena_string(&split->arena, split->file, strlen(split->file));
    table->separator = split->separator;
    table->decimal_mark = evident_decimal_mark(table);
    table->arena = split->arena;
    split->arena = (Arena){0};
}

bool csv_parse(const char *file, const char *text, CsvTable *table, Text *error) {
    *table = (CsvTable){0};
    Split start = {file, text, 1};
    if (!read_separator_line(&start) && !choose_separator(&start, error)) return false;
    Split split = split_by(&start, start.separator, SIZE_MAX);
    if (!split.problem.count) {
        if (holds_units(&split, split.header + 1)) {
            split.rows.at[split.header + 1] = split.rows.at[split.header];
            split.header++;
        }
        table->column_count = split.rows.at[split.header].width;
        table->row_count = split.rows.count - split.header - 1;
        if (table->row_count > MOST_CELLS / table->column_count)
            refuse(&split.problem, "%s: the table has more than the limit of %d cells", file, MOST_CELLS);
    }
    bool sound = !split.problem.count || refuse(error, "%s", split.problem.at);
    if (sound) fill_table(&split, table);
    free_split(&split);
    return sound;
}

static bool decode_table(const char *path, Text *text, Text *error) {
    if (!strncmp(text->at, "PK\3\4", 4) || !strncmp(text->at, "\xd0\xcf\x11\xe0", 4))
        return refuse(error, "%s is a spreadsheet's own format; save the sheet as CSV", path);
    Text cause = {0};
    bool decoded = decode_text(text, NULL, &cause) || refuse(error, "%s: %s", path, cause.at);
    vec_free(&cause);
    return decoded &&
           (strlen(text->at) == text->count || refuse(error, "%s is not text; save the table as CSV", path));
}

bool csv_read(const char *path, CsvTable *table, Text *error) {
    *table = (CsvTable){0};
    Text text = {0};
    bool done = read_file(path, CSV_SIZE_LIMIT, &text, error) && decode_table(path, &text, error) &&
                csv_parse(path, text.at, table, error);
    vec_free(&text);
    return done;
}

// The next character in lower case, as far as Latin-1 goes, with any run of blanks as one space.
static uint32_t next_folded(const char **at) {
    if (blank_length(*at)) {
        while (blank_length(*at)) *at += blank_length(*at);
        return ' ';
    }
    uint32_t code = utf8_next(at);
    bool capital = (code >= 'A' && code <= 'Z') || (code >= u'À' && code <= u'Þ');
    return capital ? code + ('a' - 'A') : code;
}

static bool is_like(const char *first, const char *second) {
    while (*first && *second)
        if (next_folded(&first) != next_folded(&second)) return false;
    return !*first && !*second;
}

bool csv_column(const CsvTable *table, const char *name, size_t *column, Text *error) {
    uint32_t line = table->header[0].line;
    for (int exact = 1; exact >= 0; exact--) {
        bool found = false;
        for (size_t i = 0; i < table->column_count; i++) {
            if (exact ? strcmp(table->header[i].text, name) != 0 : !is_like(table->header[i].text, name))
                continue;
            if (found)
                return refuse(error, "%s:%u: columns %zu and %zu are both named \"%s\"; rename one",
                              table->file, line, *column + 1, i + 1, name);
            *column = i, found = true;
        }
        if (found) return true;
    }
    refuse(error, "%s:%u: no column is named \"%s\"; the header has", table->file, line, name);
    for (size_t i = 0; i < table->column_count && i < NAMES_SHOWN; i++)
        text_format(error, "%s \"%.60s\"", i ? "," : "", table->header[i].text);
    return refuse(error, "%s", table->column_count > NAMES_SHOWN ? " and more" : "");
}

bool csv_value(const CsvTable *table, size_t row, size_t column, double *value, Text *error) {
    const CsvCell *cell = csv_cell(table, row, column);
    const char *name = table->header[column].text;
    if (!*cell->text)
        return refuse(error, "%s:%u: column \"%s\" is empty here", table->file, cell->line, name);
    double by_point, by_comma;
    bool point = read_local_number(cell->text, '.', &by_point),
         comma = read_local_number(cell->text, ',', &by_comma);
    if (!point && !comma)
        return refuse(error, "%s:%u: \"%.60s\" in column \"%s\" is not a number", table->file, cell->line,
                      cell->text, name);
    if (point && comma && strpbrk(cell->text, ".,")) {
        // Where commas separate the cells, a point is decimal unless other numbers show otherwise.
        bool usual = table->separator == ',' && !strchr(cell->text, ',');
        if (!table->decimal_mark && !usual)
            return refuse(error,
                          "%s:%u: %s in column \"%s\" could be %.15g or %.15g; write a fourth decimal, or no "
                          "mark for thousands",
                          table->file, cell->line, cell->text, name, by_point, by_comma);
        point = table->decimal_mark != ',';
    }
    *value = point ? by_point : by_comma;
    return true;
}

void csv_free(CsvTable *table) {
    arena_free(&table->arena);
    *table = (CsvTable){0};
}
