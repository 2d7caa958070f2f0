// Java's text forms of numbers, with the shortest digits that read back: 1.0, 0.001, 1.0E-4, NaN.
// They do not depend on the locale.
#pragma once

#include "base/text.h"

void text_float(Text *text, float value);
void text_double(Text *text, double value);
void text_long(Text *text, int64_t value);

// Like strtod, or with `is_float` strtof, but always with a decimal point.
double read_real(const char *text, char **end, bool is_float);
