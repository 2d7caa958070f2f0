// The generator that java.util.Random specifies, so that a seed gives GroIMP's numbers.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
    double spare; // Gaussians come in pairs
    bool has_spare;
} Random;

void random_seed(Random *random, int64_t seed);
int32_t random_bits(Random *random, int count);
// In [0, bound), for a positive bound.
int32_t random_below(Random *random, int32_t bound);
float random_float(Random *random);
double random_double(Random *random);
double random_gaussian(Random *random);
