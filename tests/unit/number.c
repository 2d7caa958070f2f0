#include "base/number.h"

#include <float.h>
#include <string.h>

#include "base/random.h"
#include "check.h"

static const char *shown(Text *text, double value, bool is_float) {
    text->count = 0;
    if (is_float)
        text_float(text, (float)value);
    else
        text_double(text, value);
    return text_string(text);
}

static double read_back(const char *text, bool is_float) {
    return is_float ? strtof(text, NULL) : strtod(text, NULL);
}

static int significant_digits(const char *text) {
    int count = 0, zeros = 0;
    for (text += strspn(text, "-0."); *text && *text != 'E'; text++) {
        if (*text == '.') continue;
        count++;
        zeros = *text == '0' ? zeros + 1 : 0;
    }
    return count - zeros;
}

// The text reads back, and one digit less does not.
static void check_shortest(Text *text, double value, bool is_float) {
    CHECK(read_back(shown(text, value, is_float), is_float) == value);
    int count = significant_digits(text->at);
    char shorter[400];
    if (count <= 2) return;
    snprintf(shorter, sizeof shorter, "%.*e", count - 2, value);
    CHECK(read_back(shorter, is_float) != value);
}

int main(void) {
    static const struct {
        double value;
        const char *as_double, *as_float;
    } KNOWN[] = {
        {1, "1.0", "1.0"},
        {-0.0, "-0.0", "-0.0"},
        {0.001, "0.001", "0.001"},
        {1e-4, "1.0E-4", "1.0E-4"},
        {9999999, "9999999.0", "9999999.0"},
        {1e6, "1000000.0", "1000000.0"},
        {1e7, "1.0E7", "1.0E7"},
        {0.1f, "0.10000000149011612", "0.1"},
        {-1.0 / 3, "-0.3333333333333333", "-0.33333334"},
        {DBL_MAX, "1.7976931348623157E308", "Infinity"},
        {DBL_TRUE_MIN, "4.9E-324", "0.0"},
        {FLT_TRUE_MIN, "1.401298464324817E-45", "1.4E-45"},
        {NAN, "NaN", "NaN"},
    };
    Text text = {0};
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
        CHECK(!strcmp(shown(&text, KNOWN[i].value, false), KNOWN[i].as_double));
        CHECK(!strcmp(shown(&text, KNOWN[i].value, true), KNOWN[i].as_float));
    }
    Random random;
    random_seed(&random, 1);
    for (int i = 0; i < 50000; i++) {
        double mantissa = i % 50 ? random_double(&random) : 1;
        double value = i % 3 ? ldexp(mantissa, random_below(&random, 240) - 130) : i / 1000.0;
        check_shortest(&text, value, false);
        check_shortest(&text, (float)value, true);
    }
    text.count = 0;
    text_long(&text, INT64_MIN);
    CHECK(!strcmp(text.at, "-9223372036854775808"));
    vec_free(&text);
}
