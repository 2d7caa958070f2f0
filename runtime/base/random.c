#include "base/random.h"

#include <math.h>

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

// Java fixes the logarithm here to the last bit, and the C library's differs now and then. So this has
// the coefficients and the order of rounding of fdlibm's method: log(2^k (1 + f)) by a series in
// s = f / (2 + f). x is in (0, 1).
static double strict_log(double x) {
    static const double LN2_HIGH = 6.93147180369123816490e-01, LN2_LOW = 1.90821492927058770002e-10;
    static const double ODD[] = {6.666666666666735130e-01, 2.857142874366239149e-01, 1.818357216161805012e-01,
                                 1.479819860511658591e-01};
    static const double EVEN[] = {3.999999999940941908e-01, 2.222219843214978396e-01,
                                  1.531383769920937332e-01};
    int exponent;
    double mantissa = 2 * frexp(x, &exponent);
    int top = (int)((mantissa - 1) * 0x1p20); // the leading bits, which choose the formula
    bool is_halved = top >= 0x6A09C;
    double f = (is_halved ? mantissa / 2 : mantissa) - 1, k = exponent - 1 + is_halved;
    if (top == 0 || top >= 0xFFFFE) return k * LN2_HIGH - (f * f * (0.5 - 1.0 / 3 * f) - k * LN2_LOW - f);
    double s = f / (2 + f), z = s * s, w = z * z, half = 0.5 * f * f;
    double series =
        z * (ODD[0] + w * (ODD[1] + w * (ODD[2] + w * ODD[3]))) + w * (EVEN[0] + w * (EVEN[1] + w * EVEN[2]));
    if (top < 0x6147A || top > 0x6B851) return k * LN2_HIGH - (s * (f - series) - k * LN2_LOW - f);
    return k * LN2_HIGH - (half - (s * (half + series) + k * LN2_LOW) - f);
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
