// Assertions for the C tests. The first that fails ends the test.
#pragma once

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                                     \
    do {                                                                                                     \
        if (!(condition)) {                                                                                  \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);                          \
            exit(1);                                                                                         \
        }                                                                                                    \
    } while (0)

#define CHECK_NEAR(value, expected, tolerance)                                                               \
    check_near(value, expected, tolerance, #value, __FILE__, __LINE__)

static inline void check_near(double value, double expected, double tolerance, const char *what,
                              const char *file, int line) {
    if (fabs(value - expected) <= tolerance) return;
    fprintf(stderr, "%s:%d: %s is %.9g, not %.9g +- %g\n", file, line, what, value, expected, tolerance);
    exit(1);
}
