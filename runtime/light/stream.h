// Random numbers for rays (SplitMix64). Each piece of work has a stream of its own, so that it does not
// matter which thread does it.
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Stream;

static inline uint64_t stream_bits(Stream *stream) {
    uint64_t z = stream->state += 0x9E3779B97F4A7C15;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return z ^ (z >> 31);
}

static inline Stream stream_for(uint64_t seed, uint64_t work) {
    Stream mixer = {seed};
    mixer.state = stream_bits(&mixer) ^ work;
    return (Stream){stream_bits(&mixer)};
}

// In [0, 1).
static inline double stream_uniform(Stream *stream) {
    return (double)(int64_t)(stream_bits(stream) >> 11) * 0x1p-53;
}
