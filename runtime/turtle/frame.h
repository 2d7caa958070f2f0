// Vectors and the turtle's frames, in double precision.
#pragma once

#include <math.h>
#include <stdbool.h>

typedef struct {
    double x, y, z;
} Vector;

// The axes are never normalised: scaling lives in their lengths.
typedef struct {
    Vector left, up, head, origin;
} Frame;

#define GLOBAL_FRAME ((Frame){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}})

static inline Vector vector_add(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vector vector_sub(Vector a, Vector b) { return (Vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vector vector_scale(Vector v, double s) { return (Vector){v.x * s, v.y * s, v.z * s}; }
static inline double vector_dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double vector_length(Vector v) { return sqrt(vector_dot(v, v)); }
static inline Vector vector_unit(Vector v) { return vector_scale(v, 1 / vector_length(v)); }

static inline Vector vector_cross(Vector a, Vector b) {
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline Vector vector_mix(Vector a, double of_a, Vector b, double of_b) {
    return vector_add(vector_scale(a, of_a), vector_scale(b, of_b));
}

static inline double radians(double degrees) { return degrees * (M_PI / 180); }

// A local direction in global coordinates.
static inline Vector frame_direction(const Frame *frame, Vector local) {
    return vector_add(vector_mix(frame->left, local.x, frame->up, local.y),
                      vector_scale(frame->head, local.z));
}

static inline void frame_shift(Frame *frame, Vector local) {
    frame->origin = vector_add(frame->origin, frame_direction(frame, local));
}

static inline void frame_advance(Frame *frame, double length) {
    frame->origin = vector_add(frame->origin, vector_scale(frame->head, length));
}

// Turns the axis `from` towards the axis `to`, and that one onwards. Angles here are in radians.
void turn_axes(Vector *from, Vector *to, double angle);
void frame_scale(Frame *frame, Vector factors);
// Goes on to a frame that is given in the coordinates of this one.
void frame_compose(Frame *frame, const Frame *local);
// Turns about a global axis of any length.
void frame_turn(Frame *frame, Vector axis, double angle);
// Turns the head the shortest way into a direction. Does nothing if they are parallel.
void frame_aim(Frame *frame, Vector direction);

// What AdjustLU, HDir and RV do.
void frame_level(Frame *frame);
void frame_incline(Frame *frame, double angle_from_vertical);
void frame_sink(Frame *frame, double gravity);

// The local rotations of the tropisms RD, RO and RP.
Frame bend_to_direction(const Frame *frame, Vector direction, float strength);
Frame bend_to_plane(const Frame *frame, Vector normal, float strength);
Frame bend_to_point(const Frame *frame, Vector target, float strength);
