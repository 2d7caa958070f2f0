#include "sweep/design.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"

const Option design_options[] = {
    {"vary", "NAME=VALUES", "a grid FROM:TO:STEP, a list A,B,C, or with --latin a range FROM:TO"},
    {"latin", "N", "take N settings from the ranges, as a Latin hypercube"},
    {"table", "FILE", "a setting for each row; the header names the parameters"},
    {"replicates", "N", "runs of each setting, each with another seed; default 1"},
    {0},
};

typedef struct {
    Design *design;
    XylemSimulation *probe;
    int64_t samples;      // of the hypercube, or 0
    int64_t sample_place; // the settings up to and with the hypercube, once it has a range
    Random random;
    Text *error;
} Reader;

// Maps 31 bits to 31 bits one to one. Java's generator starts nearly alike from neighbouring seeds, so
// replicates must not count up.
static uint32_t scrambled(uint32_t bits) {
    for (int round = 0; round < 3; round++) {
        bits = bits * 0x45D9F3B5u & INT32_MAX;
        bits ^= bits >> 15;
    }
    return bits;
}

int64_t design_seed(const Design *design, int64_t run) {
    const Variable *seeds = &design->seeds;
    int64_t seed = seeds->texts
                       ? strtoll(seeds->texts[variable_level(seeds, run / design->replicates)], NULL, 10)
                       : design->seed;
    uint32_t start = scrambled((uint32_t)seed);
    return seed ^ scrambled(start) ^ scrambled(start + (uint32_t)(run % design->replicates));
}

const char *variable_text(const Variable *variable, int64_t level, Text *buffer) {
    if (variable->texts) return variable->texts[level];
    buffer->count = 0;
    csv_number(buffer, variable->numbers ? variable->numbers[level]
                                         : (variable->grid.first + (double)level * variable->grid.step) /
                                               variable->grid.scale);
    return buffer->at;
}

static bool try_level(Reader *reader, const Variable *variable, int64_t level) {
    Text buffer = {0};
    XylemStatus status =
        xylem_set(reader->probe, variable->parameter.name, variable_text(variable, level, &buffer));
    vec_free(&buffer);
    return !status || refuse_like(reader->probe, reader->error);
}

static bool add_factor(Reader *reader, double count) {
    Design *design = reader->design;
    if (count * (double)design->settings * (double)design->replicates > MAX_RUNS)
        return refuse(reader->error, "that makes more than the limit of %d runs", MAX_RUNS);
    design->settings *= (int64_t)count;
    return true;
}

// Until the design is whole, a stride holds the number of settings up to and with the variable's factor.
static bool add_variable(Reader *reader, Variable variable, int64_t place) {
    vec_each (other, &reader->design->variables)
        if (!strcmp(other->parameter.name, variable.parameter.name))
            return refuse(reader->error, "%s is varied twice", variable.parameter.name);
    variable.stride = place;
    vec_push(&reader->design->variables, variable);
    return true;
}

static bool is_whole(double number) { return fabs(number - round(number)) <= 1e-15 * fabs(number); }

// Counts in units of the last decimal, so that 0:1:0.1 has 0.3 and not 0.30000000000000004.
static double decimal_scale(const double ends[3]) {
    for (int decimals = 0; decimals <= 22; decimals++) {
        double scale = pow(10, decimals);
        if (fmax(fabs(ends[0]), fabs(ends[1])) * scale > 0x1p53) break;
        if (is_whole(ends[0] * scale) && is_whole(ends[2] * scale)) return scale;
    }
    return 0;
}

static bool read_grid(Reader *reader, Variable *variable, const double ends[3]) {
    double steps = (ends[1] - ends[0]) / ends[2], scale = decimal_scale(ends);
    if (ends[2] == 0 || steps < 0)
        return refuse(reader->error, "steps of %g do not lead from %g to %g", ends[2], ends[0], ends[1]);
    variable->grid.scale = scale ? scale : 1;
    variable->grid.first = scale ? round(ends[0] * scale) : ends[0];
    variable->grid.step = scale ? round(ends[2] * scale) : ends[2];
    double count = floor(steps + 1e-6) + 1;
    if (!add_factor(reader, count)) return false;
    variable->count = (int64_t)count;
    // What holds for these three holds for those between.
    return try_level(reader, variable, 0) && try_level(reader, variable, variable->count > 1) &&
           try_level(reader, variable, variable->count - 1);
}

// One value from each of `count` equal parts of the range, in a random order.
static void sample_range(Reader *reader, Variable *variable, double low, double high) {
    bool is_whole_number = parameter_kind(&variable->parameter) == VALUE_WHOLE;
    double width = (high - low + is_whole_number) / (double)variable->count;
    // Six digits within a part are plenty, and a spreadsheet keeps them all.
    double scale = pow(10, fmin(fmax(6 - floor(log10(width)), 0), 300));
    double *numbers = arena_allocate(&reader->design->arena, (size_t)variable->count * sizeof(double));
    for (int32_t i = 0; i < variable->count; i++) {
        double value = low + (i + random_double(&reader->random)) * width;
        int32_t other = random_below(&reader->random, i + 1);
        numbers[i] = numbers[other];
        value = is_whole_number ? floor(value) : round(value * scale) / scale;
        numbers[other] = fmin(fmax(value, low), high);
    }
    variable->numbers = numbers;
}

static bool read_range(Reader *reader, Variable *variable, double ends[2]) {
    if (!reader->samples) return refuse(reader->error, "a range needs a step, as in 30:60:5, or --latin N");
    if (!(ends[0] < ends[1] && isfinite(ends[1] - ends[0])))
        return refuse(reader->error, "a range must rise");
    variable->numbers = ends;
    if (!try_level(reader, variable, 0) || !try_level(reader, variable, 1)) return false;
    if (!reader->sample_place && !add_factor(reader, (double)reader->samples)) return false;
    if (!reader->sample_place) reader->sample_place = reader->design->settings;
    variable->count = reader->samples;
    sample_range(reader, variable, ends[0], ends[1]);
    return add_variable(reader, *variable, reader->sample_place);
}

// The comma that ends a list's element, or the end of the text.
static const char *end_of_element(const char *at) {
    bool is_quoted = false;
    for (int depth = 0; *at && (*at != ',' || depth || is_quoted); at++) {
        is_quoted ^= *at == '"';
        at += is_quoted && *at == '\\' && at[1];
        if (!is_quoted) depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    }
    return at;
}

static bool read_list(Reader *reader, Variable *variable, const char *at) {
    Arena *arena = &reader->design->arena;
    variable->texts = arena_allocate(arena, (strlen(at) + 1) * sizeof(char *));
    do {
        const char *start = at + strspn(at, " "), *end = at = end_of_element(start);
        while (end > start && end[-1] == ' ') end--;
        if (end == start) return refuse(reader->error, "a value is missing");
        variable->texts[variable->count] = arena_string(arena, start, (size_t)(end - start));
        if (!try_level(reader, variable, variable->count++)) return false;
    } while (*at++);
    return add_factor(reader, (double)variable->count);
}

// How many numbers there are between colons, or 0 if there is anything else.
static int read_ends(const char *at, double ends[3]) {
    for (int count = 1; count <= 3; count++) {
        char *end;
        ends[count - 1] = strtod(at, &end);
        if (end == at || !isfinite(ends[count - 1])) return 0;
        at = end + strspn(end, " ");
        if (*at != ':') return *at ? 0 : count;
        at++;
    }
    return 0;
}

static bool read_vary(Reader *reader, const char *text) {
    const char *values = strchr(text, '=');
    if (!values++) return refuse(reader->error, "write NAME=VALUES, such as angle=30:60:5 or angle=30,45");
    Variable variable = {0};
    const char *name = arena_string(&reader->design->arena, text, strcspn(text, "= "));
    if (!parameter_named(reader->probe, name, &variable.parameter, reader->error)) return false;
    double ends[3];
    bool has_ends = parameter_kind(&variable.parameter) <= VALUE_REAL && strchr(values, ':');
    int count = has_ends ? read_ends(values, ends) : 0;
    if (has_ends && !count)
        return refuse(reader->error, "write FROM:TO:STEP with decimal points, such as 0.5:2:0.25");
    if (count == 2) return read_range(reader, &variable, ends);
    variable.stands_alone = true;
    return (has_ends ? read_grid(reader, &variable, ends) : read_list(reader, &variable, values)) &&
           add_variable(reader, variable, reader->design->settings);
}

static const char *read_seed(Reader *reader, const CsvTable *table, size_t row, size_t column) {
    const CsvCell *cell = csv_cell(table, row, column);
    char *end;
    errno = 0;
    long long seed = strtoll(cell->text, &end, 10);
    double number = 0;
    if (end == cell->text || *end || errno) {
        if (!csv_value(table, row, column, &number, reader->error)) return NULL;
        if (number != floor(number) || fabs(number) > 0x1p53)
            return refuse(reader->error, "%s:%u: the seed %s is not a whole number of up to 18 digits",
                          table->file, cell->line, cell->text),
                   NULL;
        seed = (long long)number;
    }
    return arena_format(&reader->design->arena, "%lld", seed);
}

static bool read_column(Reader *reader, const CsvTable *table, size_t column) {
    Design *design = reader->design;
    Variable variable = {.count = (int64_t)table->row_count, .stride = design->settings};
    bool is_seed = !table_parameter(table, column, reader->probe, &variable.parameter, reader->error);
    if (is_seed && (strcasecmp(table->header[column].text, "seed") != 0 || design->seeds.texts)) return false;
    reader->error->count = 0;
    variable.texts = arena_allocate(&design->arena, table->row_count * sizeof(char *));
    for (size_t row = 0; row < table->row_count; row++) {
        variable.texts[row] = is_seed ? read_seed(reader, table, row, column)
                                      : table_setting(table, row, column, &variable.parameter, reader->probe,
                                                      &design->arena, reader->error);
        if (!variable.texts[row]) return false;
    }
    if (is_seed) design->seeds = variable;
    return is_seed || add_variable(reader, variable, design->settings);
}

static bool read_table(Reader *reader, const char *path) {
    CsvTable table;
    if (!csv_read(path, &table, reader->error)) return false;
    bool is_read = table.row_count ? add_factor(reader, (double)table.row_count)
                                   : refuse(reader->error, "%s has no rows below its header", path);
    for (size_t column = table_first_column(&table); is_read && column < table.column_count; column++)
        is_read = read_column(reader, &table, column);
    csv_free(&table);
    return is_read;
}

static bool read_factors(Reader *reader, const Arguments *arguments) {
    vec_each (given, &arguments->options) {
        if (!strcmp(given->option->name, "table") && !read_table(reader, given->value)) return false;
        if (strcmp(given->option->name, "vary") != 0) continue;
        refuse(reader->error, "--vary %s: ", given->value);
        if (!read_vary(reader, given->value)) return false;
        reader->error->count = 0;
    }
    if (reader->samples && !reader->sample_place)
        return refuse(reader->error, "--latin needs a range to sample, such as --vary angle=30:60");
    return true;
}

static bool check_fixed(const Design *design, const Arguments *arguments, Text *error) {
    each_value(given, arguments, "set") vec_each (variable, &design->variables) {
        const char *name = variable->parameter.name;
        if (strcspn(given->value, "= ") == strlen(name) && !strncmp(given->value, name, strlen(name)))
            return refuse(error, "%s is both set and varied", name);
    }
    return true;
}

bool design_read(const Arguments *arguments, int64_t seed, XylemSimulation *probe, Design *design,
                 Text *error) {
    *design = (Design){.seed = seed, .settings = 1, .replicates = 1};
    Reader reader = {design, probe, .error = error};
    random_seed(&reader.random, scrambled((uint32_t)seed));
    if (!option_integer(arguments, "replicates", 1, MAX_RUNS, &design->replicates) ||
        !option_integer(arguments, "latin", 1, MAX_SAMPLES_OF_HYPERCUBE, &reader.samples) ||
        !read_factors(&reader, arguments) || !check_fixed(design, arguments, error))
        return false;
    vec_each (variable, &design->variables) variable->stride = design->settings / variable->stride;
    if (design->seeds.texts) design->seeds.stride = design->settings / design->seeds.stride;
    design->runs = design->settings * design->replicates;
    return true;
}

void design_free(Design *design) {
    vec_free(&design->variables);
    arena_free(&design->arena);
}
