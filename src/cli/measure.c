#include "cli/measure.h"

#include <math.h>
#include <string.h>

#include "base/csv.h"
#include "cli/command.h"

// The `=` that ends the name, or null if the first one belongs to an operator or lies within a call.
static const char *end_of_name(const char *text) {
    const char *sign = strchr(text, '=');
    if (!sign || sign[1] == '=' || (sign > text && strchr("<>!", sign[-1]))) return NULL;
    int depth = 0;
    for (; text < sign; text++) depth += (*text == '(') - (*text == ')');
    return depth ? NULL : sign;
}

bool measures_read(const Arguments *arguments, Arena *arena, Measures *measures) {
    each_value(given, arguments, "measure") {
        const char *text = given->value, *end = text + strlen(text), *sign = end_of_name(text);
        Measure measure = {arena_trimmed(arena, text, sign ? sign : end),
                           arena_trimmed(arena, sign ? sign + 1 : text, end)};
        if (!*measure.name || !*measure.expression)
            return !usage_error("--measure needs NAME=EXPR, such as 'leaves=count((* Leaf *))', not `%s`",
                                text);
        vec_each (earlier, measures)
            if (!strcmp(earlier->name, measure.name))
                return !usage_error("two measures are named `%s`", measure.name);
        vec_push(measures, measure);
    }
    return true;
}

XylemStatus measures_check(const Measures *measures, XylemSimulation *simulation) {
    XylemStatus status = XYLEM_OK;
    vec_each (measure, measures)
        if (!status) status = xylem_check_expression(simulation, measure->expression);
    return status;
}

typedef struct {
    Text *cell;
    size_t count;
    double number;
} Reading;

// The model's own digits are kept, since only they tell a float from a double.
static void take_value(void *context, const XylemValue *value) {
    Reading *reading = context;
    if (reading->count++) return;
    reading->number = value->number;
    if (isinf(value->number))
        csv_number(reading->cell, value->number);
    else
        csv_text(reading->cell, value->text);
}

XylemStatus measure_take(const Measure *measure, XylemSimulation *simulation, Text *cell, double *number,
                         Text *error) {
    size_t start = cell->count;
    Reading reading = {cell, 0, NAN};
    XylemStatus status = xylem_evaluate(simulation, measure->expression, take_value, &reading);
    if (number) *number = reading.number;
    if (!status && reading.count <= 1) return XYLEM_OK;
    cell->count = start;
    text_string(cell);
    if (status) {
        text_format(error, "%s  in the measure `%s`\n", xylem_error(simulation), measure->name);
        return status;
    }
    text_format(
        error,
        "error: the measure `%s` has %zu values after step %lld, and a cell holds one: put count, sum, "
        "mean or max around `%s`\n",
        measure->name, reading.count, (long long)xylem_steps_done(simulation), measure->expression);
    return XYLEM_FAILED;
}
