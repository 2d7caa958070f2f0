#include "base/numeral.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"

enum { LONGEST_NUMERAL = 400, MOST_DECIMALS = 30 };

size_t blank_length(const char *at) {
    if (*at == ' ' || *at == '\t' || *at == '\x1A') return 1;
    return at[0] == '\xC2' && at[1] == '\xA0' ? 2 : 0;
}

size_t word_length(const char *at, const char *stops) {
    size_t length = 0;
    while (at[length] != '\n' && !strchr(stops, at[length]) && !blank_length(at + length)) length++;
    return length;
}

bool read_numeral(const char *text, size_t length, double *value) {
    char plain[LONGEST_NUMERAL + 1], *end;
    if (!length || length > LONGEST_NUMERAL) return false;
    memcpy(plain, text, length);
    plain[length] = '\0';
    if (strspn(plain, "0123456789+-.,eE") != length) return false;
    char *comma = strchr(plain, ',');
    if (comma) {
        const char *digits = plain + strspn(plain, "+-");
        if (strlen(comma) == 4 && comma > digits && comma - digits <= 3 && *digits != '0') return false;
        *comma = '.';
    }
    *value = read_real(plain, &end, false);
    return !*end && isfinite(*value);
}

double text_decimal(Text *text, double value, int decimals) {
    size_t start = text->count;
    text_format(text, "%.*f", decimals, value);
    while (decimals && vec_last(text) == '0') text->count--;
    text->count -= vec_last(text) == '.';
    double written = strtod(text_string(text) + start, NULL);
    if (written == 0) text->count = start, text_add(text, "0");
    return written;
}

int decimals_for(double value, int digits) {
    return value == 0 ? 0 : (int)fmin(fmax(digits - 1 - floor(log10(fabs(value))), 0), MOST_DECIMALS);
}
