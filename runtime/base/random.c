#include "base/random.h"

#include <math.h>
#include <stdatomic.h>

#include "base/lazy.h"

static const uint64_t MULTIPLIER = 0x5DEECE66D, STATE_MASK = (1ull << 48) - 1;

void random_seed(Random *random, int64_t seed) {
    *random = (Random){.state = ((uint64_t)seed ^ MULTIPLIER) & STATE_MASK};
}

int32_t random_bits(Random *random, int count) {
    random->state = (random->state * MULTIPLIER + 11) & STATE_MASK;
    return (int32_t)(random->state >> (48 - count));
}

int32_t random_below(Random *random, int32_t bound) {
    if ((bound & (bound - 1)) == 0) return (int32_t)((int64_t)bound * random_bits(random, 31) >> 31);
    for (;;) {
        int64_t drawn = random_bits(random, 31), rest = drawn % bound;
        if (drawn - rest + bound - 1 <= INT32_MAX) return (int32_t)rest;
    }
}

float random_float(Random *random) { return (float)random_bits(random, 24) * 0x1p-24f; }

double random_double(Random *random) {
    int64_t high = random_bits(random, 26);
    return (double)((high << 27) + random_bits(random, 27)) * 0x1p-53;
}

// Java fixes fdlibm's logarithm, which now and then differs from the C library's in the last bit.
static double strict_log(double x) {
    static double (*_Atomic function)(double);
    if (!function) function = LAZY("libopenlibm.so.4", log);
    return function(x);
}

double random_gaussian(Random *random) {
    random->has_spare = !random->has_spare;
    if (!random->has_spare) return random->spare;
    double a, b, square;
    do {
        a = 2 * random_double(random) - 1;
        b = 2 * random_double(random) - 1;
        square = a * a + b * b;
    } while (square >= 1 || square == 0);
    double factor = sqrt(-2 * strict_log(square) / square);
    random->spare = b * factor;
    return a * factor;
}
