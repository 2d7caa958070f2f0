#include "cli/settings.h"

#include <ctype.h>
#include <string.h>

#include "base/decode.h"

enum { PARAMS_SIZE_LIMIT = 16 << 20 };

void text_cause(Text *text, const char *message) {
    static const char WORD[] = "error: ";
    const char *end = strchrnul(message, '\n'), *word = strstr(message, WORD);
    if (word && word < end) {
        text_append(text, message, (size_t)(word - message));
        message = word + strlen(WORD);
    }
    text_append(text, message, (size_t)(end - message));
}

bool refuse_like(const XylemSimulation *simulation, Text *error) {
    text_cause(error, xylem_error(simulation));
    return false;
}

// Also with its file in front, as in Spruce.angle.
static bool is_named(const XylemParameter *parameter, const char *name) {
    const char *dot = strchr(name, '.');
    if (!strcmp(parameter->name, name)) return true;
    return dot && !strcmp(parameter->name, dot + 1) &&
           !strncmp(basename(parameter->place.path), name, (size_t)(dot + 1 - name));
}

bool parameter_named(XylemSimulation *simulation, const char *name, XylemParameter *parameter, Text *error) {
    for (int exact = 1; exact >= 0; exact--) {
        XylemParameter other;
        size_t found = 0;
        for (size_t i = 0; xylem_parameter(xylem_model_of(simulation), i, &other); i++)
            if (exact ? is_named(&other, name) : !strcasecmp(other.name, name)) *parameter = other, found++;
        if (found == 1) return true;
    }
    // This fails, and suggests a name.
    xylem_set(simulation, name, "\"");
    return refuse_like(simulation, error);
}

ValueKind parameter_kind(const XylemParameter *parameter) {
    const char *type = parameter->type;
    if (strchr(type, '[')) return VALUE_ARRAY;
    if (!strcmp(type, "String")) return VALUE_TEXT;
    if (!strcmp(type, "float") || !strcmp(type, "double")) return VALUE_REAL;
    return !strcmp(type, "boolean") || !strcmp(type, "char") ? VALUE_OTHER : VALUE_WHOLE;
}

size_t table_first_column(const CsvTable *table) {
    return table->column_count > 1 && !*table->header[0].text;
}

bool table_parameter(const CsvTable *table, size_t column, XylemSimulation *simulation,
                     XylemParameter *parameter, Text *error) {
    const CsvCell *head = &table->header[column];
    Text cause = {0};
    bool is_found = *head->text ? parameter_named(simulation, head->text, parameter, &cause)
                                : refuse(&cause, "column %zu has no name", column + 1);
    if (!is_found) refuse(error, "%s:%u: %s", table->file, head->line, cause.at);
    vec_free(&cause);
    return is_found;
}

static bool is_digits(const char *text) {
    text += *text == '-';
    return *text && !text[strspn(text, "0123456789")];
}

static void add_quoted(Text *value, const char *text) {
    text_add(value, "\"");
    for (; *text; text++) text_format(value, *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
    text_add(value, "\"");
}

static bool read_cell(const CsvTable *table, size_t row, size_t column, ValueKind kind, Text *value,
                      Text *error) {
    const CsvCell *cell = csv_cell(table, row, column);
    // A long has more digits than a double keeps.
    if (kind == VALUE_REAL || (kind == VALUE_WHOLE && !is_digits(cell->text))) {
        double number;
        if (!csv_value(table, row, column, &number, error)) return false;
        csv_number(value, number);
    } else if (kind == VALUE_ARRAY && table->separator != ',' && strchr(cell->text, ',') &&
               !strchr("{[", *cell->text)) {
        return refuse(error, "%s:%u: the comma in %s could be a decimal one; write an array as {1.5, 2}",
                      table->file, cell->line, cell->text);
    } else if (kind == VALUE_OTHER && (!strcasecmp(cell->text, "true") || !strcasecmp(cell->text, "false"))) {
        text_add(value, tolower(*cell->text) == 't' ? "true" : "false");
    } else {
        bool needs_quotes = kind == VALUE_TEXT && strspn(cell->text, "\" \t");
        (needs_quotes ? add_quoted : text_add)(value, cell->text);
    }
    return true;
}

const char *table_setting(const CsvTable *table, size_t row, size_t column, const XylemParameter *parameter,
                          XylemSimulation *simulation, Arena *arena, Text *error) {
    Text value = {0};
    bool fits = read_cell(table, row, column, parameter_kind(parameter), &value, error);
    if (fits && xylem_set(simulation, parameter->name, text_string(&value))) {
        refuse(error, "%s:%u: ", table->file, csv_cell(table, row, column)->line);
        fits = refuse_like(simulation, error);
    }
    const char *kept = fits ? arena_string(arena, value.at, value.count) : NULL;
    vec_free(&value);
    return kept;
}

typedef struct {
    const char *path;
    XylemSimulation *simulation;
    Settings *settings;
    Text error;
} Reader;

static bool read_row(Reader *reader, const CsvTable *table) {
    if (table->row_count != 1)
        return refuse(&reader->error,
                      "%s: --params needs lines like `angle = 45`, or a header and one row, not %zu; `xylem "
                      "sweep --table` runs each row",
                      reader->path, table->row_count);
    Settings *settings = reader->settings;
    for (size_t column = table_first_column(table); column < table->column_count; column++) {
        XylemParameter parameter;
        if (!table_parameter(table, column, reader->simulation, &parameter, &reader->error)) return false;
        const char *value =
            table_setting(table, 0, column, &parameter, reader->simulation, &settings->arena, &reader->error);
        if (!value) return false;
        vec_push(&settings->list, (Setting){parameter.name, value});
    }
    return true;
}

// Where a line's comment starts, or else its end. A quoted string may hold either.
static const char *end_of_entry(const char *at) {
    bool is_quoted = false;
    for (const char *start = at; *at && (is_quoted || (*at != '\n' && *at != '#')); at++) {
        if (!is_quoted && !strncmp(at, "//", 2) && (at == start || isspace((unsigned char)at[-1]))) break;
        is_quoted ^= *at == '"';
        at += is_quoted && *at == '\\' && at[1];
    }
    return at;
}

static bool read_assignment(Reader *reader, const char *entry, int line) {
    Settings *settings = reader->settings;
    const char *sign = strchr(entry, '='), *end = entry + strlen(entry);
    if (!sign) return refuse(&reader->error, "%s:%d: `%.60s` is not NAME = VALUE", reader->path, line, entry);
    const char *value = arena_trimmed(&settings->arena, sign + 1, end - (end[-1] == ';'));
    XylemParameter parameter;
    refuse(&reader->error, "%s:%d: ", reader->path, line);
    if (!parameter_named(reader->simulation, arena_trimmed(&settings->arena, entry, sign), &parameter,
                         &reader->error))
        return false;
    // That is how a string or an array without a value is listed.
    if (strcmp(value, "null") != 0) {
        if (xylem_set(reader->simulation, parameter.name, value))
            return refuse_like(reader->simulation, &reader->error);
        vec_push(&settings->list, (Setting){parameter.name, value});
    }
    reader->error.count = 0;
    return true;
}

static bool read_assignments(Reader *reader, const char *at) {
    bool has_entries = false;
    for (int line = 1; *at;) {
        const char *end = end_of_entry(at), *entry = arena_trimmed(&reader->settings->arena, at, end);
        if (*entry && !read_assignment(reader, entry, line)) return false;
        has_entries |= *entry != 0;
        for (end = strchrnul(end, '\n'); *at && at <= end; at++) line += *at == '\n';
    }
    return has_entries || refuse(&reader->error, "%s has no values", reader->path);
}

// Whether the first line with content, if there is one, starts with a name and `=`.
static bool has_assignments(const char *at) {
    for (; *at; at = strchrnul(at, '\n')) {
        at += strspn(at, " \t\n");
        if (end_of_entry(at) == at) continue;
        const char *sign = at + strcspn(at, "=,;\"\n");
        return *sign == '=' && (strncasecmp(at, "sep=", 4) != 0 || !strchr(",;\t|", sign[1]));
    }
    return true;
}

static bool read_params(Reader *reader) {
    Text text = {0};
    CsvTable table = {0};
    bool is_read = read_file(reader->path, PARAMS_SIZE_LIMIT, &text, &reader->error) &&
                   decode_text(&text, NULL, &reader->error) &&
                   (strlen(text.at) == text.count ||
                    refuse(&reader->error, "%s is not text; save the values as CSV", reader->path)) &&
                   (has_assignments(text.at) ? read_assignments(reader, text.at)
                                             : csv_parse(reader->path, text.at, &table, &reader->error) &&
                                                   read_row(reader, &table));
    csv_free(&table);
    vec_free(&text);
    return is_read;
}

XylemStatus settings_read(const Arguments *arguments, XylemSimulation *simulation, Settings *settings) {
    each_value(given, arguments, "params") {
        Reader reader = {given->value, simulation, settings};
        bool is_read = read_params(&reader);
        if (!is_read) usage_error("%s", reader.error.at);
        vec_free(&reader.error);
        // A call that succeeds clears the simulation's error, so that it is not told twice.
        xylem_check_plan(simulation, "0", NULL);
        if (!is_read) return XYLEM_MISUSED;
    }
    each_value(given, arguments, "set") {
        const char *sign = strchr(given->value, '=');
        Setting setting = {arena_trimmed(&settings->arena, given->value, sign), sign + 1};
        XylemStatus status = xylem_set(simulation, setting.name, setting.value);
        if (status) return status;
        vec_push(&settings->list, setting);
    }
    return XYLEM_OK;
}

void settings_free(Settings *settings) {
    vec_free(&settings->list);
    arena_free(&settings->arena);
}

XylemStatus apply_settings(const Arguments *arguments, XylemSimulation *simulation) {
    Settings settings = {0};
    XylemStatus status = settings_read(arguments, simulation, &settings);
    settings_free(&settings);
    return status;
}
