// The quick decimal digits against the C library's.
#include "formats/digits.h"

#include <stdbool.h>

#include "check.h"

static bool spells(double value, int decimals, const char *expected) {
    char text[2 * NUMBER_ROOM];
    *put_decimal(text, value, decimals) = '\0';
    return strcmp(text, expected) == 0;
}

int main(void) {
    char ours[2 * NUMBER_ROOM], theirs[NUMBER_ROOM];
    for (uint64_t number = 0; number < 1000000000000; number += 1 + number / 10000) {
        *put_whole(ours, number) = '\0';
        snprintf(theirs, sizeof theirs, "%" PRIu64, number);
        CHECK(strcmp(ours, theirs) == 0);
    }
    srand48(1);
    for (int i = 0; i < 200000; i++) {
        int decimals = i % (FAST_DECIMALS + 1);
        double value = (drand48() - 0.5) * pow(10, i % 17 - 7);
        *put_decimal(ours, value, decimals) = '\0';
        CHECK_NEAR(strtod(ours, NULL), value, 0.5 * pow(10, -decimals) + 1e-14 * fabs(value));
    }
    CHECK(spells(-0.0001, 3, "0") && spells(0.99996, 4, "1") && spells(-10.05, 5, "-10.05"));
    CHECK(spells(99999999.9, 0, "100000000") && spells(1e-20, 9, "1e-20"));
    return 0;
}
