// Decimal digits, many times faster than printf, for files that hold millions of numbers. Each
// function may touch NUMBER_ROOM bytes, and returns the end of what it wrote.
#pragma once

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { NUMBER_ROOM = 32, FAST_DECIMALS = 8, FAST_LIMIT = 100000000 };

// A number below FAST_LIMIT as a digit in each byte, with the leading digit in the lowest. It is split
// in halves three times; each multiplication and shift divides all parts at once.
static inline uint64_t eight_digits(uint32_t number) {
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

static inline char *put_digits(char *out, uint64_t digits, int count) {
    digits |= 0x3030303030303030;
    memcpy(out, &digits, sizeof digits);
    return out + count;
}

static inline char *put_whole(char *out, uint64_t number) {
    if (number >= FAST_LIMIT) return out + snprintf(out, NUMBER_ROOM, "%" PRIu64, number);
    uint64_t digits = eight_digits(number);
    int zeros = __builtin_ctzll(digits | 1ULL << 56) / 8;
    return put_digits(out, digits >> 8 * zeros, 8 - zeros);
}

// Rounded to `decimals` places at least, without trailing zeros and without "-0".
static inline char *put_decimal(char *out, double value, int decimals) {
    static const uint32_t powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, FAST_LIMIT};
    static const double halves[] = {5e-1, 5e-2, 5e-3, 5e-4, 5e-5, 5e-6, 5e-7, 5e-8, 5e-9};
    double size = fabs(value);
    if (decimals > FAST_DECIMALS || !(size < FAST_LIMIT))
        return out + snprintf(out, NUMBER_ROOM, "%.15g", value + 0.0);
    size += halves[decimals];
    uint32_t whole = (uint32_t)size, part = (uint32_t)((size - whole) * powers[decimals]);
    *out = '-';
    out = put_whole(out + ((value < 0) & ((whole | part) != 0)), whole);
    if (!part) return out;
    uint64_t digits = eight_digits(part * powers[FAST_DECIMALS - decimals]);
    *out = '.';
    return put_digits(out + 1, digits, 8 - __builtin_clzll(digits) / 8);
}
