// What the reader and the writer of DTD share.
#pragma once

#include "measured/survey.h"

enum { MAX_DTD_COUNT = 100000 };

// An option that is kept as an attribute.
typedef struct {
    const char *feature;
    char letter;
    bool is_count;
} DtdOption;

static const DtdOption DTD_OPTIONS[] = {
    {"internodes", 'E', true},
    {"leaves", 'B', true},
    {"fruits", 'F', true},
    {"generation", 'G', true},
    {"order", 'O', true},
    {"age", 'J'},
    {"needles", 'N'},
    {"dryMass", 'P'},
    {"M", 'M'},
    {"T", 'T'},
    {"X", 'X'},
};

// The directives that shape the leaves. Each unit with leaves keeps those in force as attributes.
typedef enum { LEAF_AREA, LEAF_LENGTH, LEAF_BREADTH, LEAST_INTERNODES, PHYLLOTAXY, DIRECTIVES } Directive;

static const char *const DTD_DIRECTIVES[DIRECTIVES] = {"leafarea", "leaflength", "leafbreadth", "min_intn",
                                                       "phyllotaxy"};
static const char *const PHYLLOTAXIES[] = {"alternate", "spiral", "opposite"};

// The angles are in degrees.
static inline Vector dtd_heading(const Frame *mother, double angle, double azimuth, bool is_global) {
    double w = radians(angle), s = radians(azimuth);
    if (is_global) return (Vector){cos(w) * cos(s), cos(w) * sin(s), sin(w)};
    return vector_unit(
        vector_mix(mother->head, cos(w), vector_mix(mother->up, cos(s), mother->left, -sin(s)), sin(w)));
}

// The frame of a unit that is not levelled.
static inline Frame dtd_frame(const Frame *mother, Vector origin, Vector head) {
    Vector up = vector_cross(mother->left, head);
    up = vector_length(up) < 1e-9 ? mother->up : vector_unit(up);
    if (vector_dot(up, mother->up) < 0) up = vector_scale(up, -1);
    return (Frame){vector_cross(up, head), up, head, origin};
}
