// Words and numbers in the text files of field data.
#pragma once

#include "base/text.h"

// The bytes of the space, tab, no-break space or Ctrl-Z at `at`, or 0.
size_t blank_length(const char *at);
// Up to a blank, the end of the line, or one of `stops`.
size_t word_length(const char *at, const char *stops);

// Reads a finite number with a decimal point or comma. A comma before just three digits, as in 1,250, could
// also set off thousands, and is refused.
bool read_numeral(const char *text, size_t length, double *value);
// Without an exponent or trailing zeros. Returns the number as it will be read.
double text_decimal(Text *text, double value, int decimals);
// How many decimals show so many digits of a number.
int decimals_for(double value, int digits);

// How much of a word a message quotes.
static inline int shown(size_t length) { return length < 60 ? (int)length : 60; }
