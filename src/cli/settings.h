// Values for parameters, from the command line, from saved files and from tables.
#pragma once

#include "base/csv.h"
#include "cli/command.h"

typedef struct {
    const char *name, *value; // as xylem_set takes them
} Setting;

typedef struct {
    VEC(Setting) list;
    Arena arena;
} Settings;

// Applies each --params and then each --set, and keeps them in that order. What is wrong with a file is
// reported here, and what is wrong with a value by conclude(). Either way, end with settings_free.
XylemStatus settings_read(const Arguments *arguments, XylemSimulation *simulation, Settings *settings);
void settings_free(Settings *settings);

typedef enum { VALUE_WHOLE, VALUE_REAL, VALUE_TEXT, VALUE_ARRAY, VALUE_OTHER } ValueKind;

// Finds a parameter by its exact name, or else regardless of letter case. Says why if there is none.
bool parameter_named(XylemSimulation *simulation, const char *name, XylemParameter *parameter, Text *error);
ValueKind parameter_kind(const XylemParameter *parameter);

// The first column that is not the row names of R or pandas.
size_t table_first_column(const CsvTable *table);
// The parameter that heads a column.
bool table_parameter(const CsvTable *table, size_t column, XylemSimulation *simulation,
                     XylemParameter *parameter, Text *error);
// A cell as xylem_set takes it, after trying it on the simulation. Null if it does not fit.
const char *table_setting(const CsvTable *table, size_t row, size_t column, const XylemParameter *parameter,
                          XylemSimulation *simulation, Arena *arena, Text *error);

// Appends the simulation's last error as a cause: its first line, without the word "error". Returns false.
bool refuse_like(const XylemSimulation *simulation, Text *error);
// Appends the first line of a message in the same way.
void text_cause(Text *text, const char *message);
