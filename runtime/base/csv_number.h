// Numbers and units as spreadsheets write them in different countries. Private to the CSV code.
#pragma once

#include <stdbool.h>

// Reads the whole text with '.' or ',' as its decimal mark. Thousands may be set off by the other
// of the two, by a space or by an apostrophe.
bool read_local_number(const char *text, char decimal_mark, double *value);

// Whether the text is plainly a unit: made of the usual ones, as MJ/m2/d is, or in brackets.
bool is_unit(const char *text);
