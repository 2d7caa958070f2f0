#include "base/number.h"

#include <ctype.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef unsigned __int128 Wide;

// digits * 10^exponent
typedef struct {
    uint64_t digits;
    int exponent;
} Decimal;

typedef struct {
    int bits, safe_digits, most_digits;
    int largest_scale; // the mantissa times this power of five still fits a Wide
    double least_normal;
} Precision;

static const Precision SINGLE = {FLT_MANT_DIG, FLT_DIG, FLT_DECIMAL_DIG, 43, FLT_MIN};
static const Precision DOUBLE = {DBL_MANT_DIG, DBL_DIG, DBL_DECIMAL_DIG, 31, DBL_MIN};

// For very large and very small values: asks the C library for more digits until they read back.
static Decimal shortest_by_trial(double value, const Precision *precision) {
    char printed[40];
    int count = value < precision->least_normal ? 2 : precision->safe_digits;
    for (;; count++) {
        snprintf(printed, sizeof printed, "%.*e", count - 1, value);
        if ((precision == &SINGLE ? strtof(printed, NULL) : strtod(printed, NULL)) == value) break;
    }
    Decimal decimal = {0};
    const char *c = printed;
    for (; *c != 'e'; c++)
        if (isdigit((unsigned char)*c)) decimal.digits = decimal.digits * 10 + (*c - '0');
    decimal.exponent = atoi(c + 1) - (count - 1);
    return decimal;
}

// Scales the interval that rounds to the value to whole numbers, exactly, and takes the roundest in it.
static Decimal shortest(double value, const Precision *precision) {
    int power;
    uint64_t mantissa = (uint64_t)(frexp(value, &power) * (double)(1ull << precision->bits));
    int scale = precision->most_digits - 1 - (int)floor((power - 1) * (M_LN2 / M_LN10));
    int shift = precision->bits + 2 - power - scale;
    if (scale < 0 || scale > precision->largest_scale || shift < 1)
        return shortest_by_trial(value, precision);

    Wide quarter = 1; // of the step between neighbouring values
    for (int i = 0; i < scale; i++) quarter *= 5;
    Wide exact = 4 * quarter * mantissa;
    Wide step_down = mantissa & (mantissa - 1) ? 2 * quarter : quarter;
    bool excludes_ends = mantissa & 1;
    uint64_t below = (uint64_t)((exact - step_down - !excludes_ends) >> shift);
    uint64_t highest = (uint64_t)((exact + 2 * quarter - excludes_ends) >> shift);

    uint64_t unit = 1;
    for (; below / 10 < highest / 10; below /= 10, highest /= 10, unit *= 10) scale--;
    uint64_t digits = (uint64_t)(exact >> shift) / unit;
    Wide rest = exact - ((Wide)(digits * unit) << shift), half = (Wide)unit << (shift - 1);
    if (digits < highest && (digits == below || rest > half || (rest == half && digits % 2))) digits++;
    return (Decimal){digits, -scale};
}

// Writes backwards from `end`, and returns the first digit.
static char *spell(uint64_t value, char *end) {
    do *--end = (char)('0' + value % 10);
    while (value /= 10);
    return end;
}

static void text_decimal(Text *text, Decimal decimal) {
    for (; decimal.digits % 10 == 0; decimal.digits /= 10) decimal.exponent++;
    char room[20], *end = room + sizeof room, *digits = spell(decimal.digits, end);
    int count = (int)(end - digits), magnitude = count + decimal.exponent - 1;
    bool is_plain = magnitude >= -3 && magnitude < 7;
    int whole = is_plain ? magnitude + 1 : 1;
    if (whole <= 0) {
        text_append(text, "0.00", 2 - whole);
        text_append(text, digits, count);
    } else if (whole < count) {
        text_append(text, digits, whole);
        text_append(text, ".", 1);
        text_append(text, digits + whole, count - whole);
    } else {
        text_append(text, digits, count);
        text_append(text, "000000", whole - count);
        text_append(text, ".0", 2);
    }
    if (is_plain) return;
    text_append(text, "E", 1);
    text_long(text, magnitude);
}

static void text_real(Text *text, double value, const Precision *precision) {
    if (signbit(value) && !isnan(value)) text_append(text, "-", 1);
    if (isfinite(value) && value != 0)
        text_decimal(text, shortest(fabs(value), precision));
    else
        text_add(text, isnan(value) ? "NaN" : isinf(value) ? "Infinity" : "0.0");
}

void text_float(Text *text, float value) { text_real(text, value, &SINGLE); }

void text_double(Text *text, double value) { text_real(text, value, &DOUBLE); }

void text_long(Text *text, int64_t value) {
    char room[20], *end = room + sizeof room;
    char *first = spell(value < 0 ? -(uint64_t)value : (uint64_t)value, end);
    if (value < 0) *--first = '-';
    text_append(text, first, end - first);
}

double read_real(const char *text, char **end, bool is_float) {
    // The host program may have set a locale with a decimal comma. Asking for "C" allocates nothing.
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    double value = is_float ? strtof_l(text, end, plain) : strtod_l(text, end, plain);
    freelocale(plain);
    return value;
}
