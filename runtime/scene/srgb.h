// Between the channels that models and pictures state, and amounts of light. Both run from 0 to 1.
#pragma once

#include <math.h>

static inline double decode_srgb(double channel) {
    return channel <= 0.04045 ? channel / 12.92 : pow((channel + 0.055) / 1.055, 2.4);
}

static inline double encode_srgb(double linear) {
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}
