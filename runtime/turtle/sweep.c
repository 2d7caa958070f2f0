#include "turtle/sweep.h"

#include <stdlib.h>

enum { RINGS_PER_SPAN = 6 };

static Vector unit_or_zero(Vector v) { return vector_dot(v, v) > 0 ? vector_unit(v) : (Vector){0}; }

void align_with_path(Frame *frames, size_t count, bool untwists) {
    for (size_t i = 0; i < count; i++) {
        Frame *frame = &frames[i], before = frames[i ? i - 1 : i];
        Vector next = frames[i + 1 < count ? i + 1 : i].origin;
        Vector tangent = vector_add(unit_or_zero(vector_sub(frame->origin, before.origin)),
                                    unit_or_zero(vector_sub(next, frame->origin)));
        // A path that runs against the head would turn the surface inside out.
        if (vector_dot(tangent, frame->head) < 0 && vector_length(frame->left) > 0)
            frame_turn(frame, frame->left, M_PI);
        frame_aim(frame, tangent);
        if (!untwists || !i) continue;
        frame_aim(&before, frame->head);
        turn_axes(&frame->left, &frame->up,
                  atan2(vector_dot(before.left, frame->up), vector_dot(before.left, frame->left)));
    }
}

// The slope at `here` over a span of that length. It follows the chords' lengths, so that a short span
// beside a long one does not overshoot.
static Vector slope(Vector before, Vector here, Vector after, double span) {
    double path = vector_length(vector_sub(here, before)) + vector_length(vector_sub(after, here));
    return path > 0 ? vector_scale(vector_sub(after, before), span / path) : (Vector){0};
}

// Hermite's cubic from p[1] to p[2].
static Vector interpolate(const Vector p[4], double t) {
    double span = vector_length(vector_sub(p[2], p[1])), rest = 1 - t, blend = t * t * (3 - 2 * t);
    return vector_add(vector_mix(p[1], 1 - blend, p[2], blend),
                      vector_mix(slope(p[0], p[1], p[2], span), t * rest * rest,
                                 slope(p[1], p[2], p[3], span), -t * t * rest));
}

static void refine(const Ring *rings, size_t count, Ring *fine) {
    for (size_t span = 0; span + 1 < count; span++) {
        const Ring *around[] = {&rings[span ? span - 1 : 0], &rings[span], &rings[span + 1],
                                &rings[span + 2 < count ? span + 2 : span + 1]};
        for (int point = 0; point < RING_POINTS; point++) {
            Vector p[4];
            for (int i = 0; i < 4; i++) p[i] = around[i]->points[point];
            for (int step = 0; step <= RINGS_PER_SPAN; step++)
                fine[span * RINGS_PER_SPAN + step].points[point] =
                    interpolate(p, (double)step / RINGS_PER_SPAN);
        }
    }
}

static Vector way_around(const Ring *ring, int point) {
    const Vector *p = ring->points;
    int last = RING_POINTS - 1;
    bool is_closed = vector_length(vector_sub(p[last], p[0])) < 1e-3 * vector_length(vector_sub(p[1], p[0]));
    int before = point       ? point - 1
                 : is_closed ? last - 1
                             : 0,
        after = point < last ? point + 1
                : is_closed  ? 1
                             : last;
    return vector_sub(p[after], p[before]);
}

static void add_vertex(Mesh *mesh, const Ring *rings, size_t count, size_t ring, int point) {
    const Ring *before = &rings[ring ? ring - 1 : 0], *after = &rings[ring + 1 < count ? ring + 1 : ring];
    // Both neighbours count, since a ring may have shrunk to a tip.
    Vector around = vector_add(way_around(before, point), way_around(after, point));
    Vector normal =
        unit_or_zero(vector_cross(around, vector_sub(after->points[point], before->points[point])));
    Vector position = rings[ring].points[point];
    float coordinates[][3] = {{position.x, position.y, position.z}, {normal.x, normal.y, normal.z}};
    for (int i = 0; i < 3; i++) {
        vec_push(&mesh->positions, coordinates[0][i]);
        vec_push(&mesh->normals, coordinates[1][i]);
    }
    vec_push(&mesh->uvs, (float)point / (RING_POINTS - 1));
    vec_push(&mesh->uvs, (float)ring / (count - 1));
}

void skin_rings(const Ring *rings, size_t count, Mesh *mesh) {
    if (count < 2) return;
    size_t fine_count = (count - 1) * RINGS_PER_SPAN + 1;
    Ring *fine = allocate(fine_count, sizeof(Ring));
    refine(rings, count, fine);
    for (size_t ring = 0; ring < fine_count; ring++) {
        for (int point = 0; point < RING_POINTS; point++) {
            add_vertex(mesh, fine, fine_count, ring, point);
            if (!ring || !point) continue;
            uint32_t upper = ring * RING_POINTS + point, lower = upper - RING_POINTS;
            uint32_t corners[] = {lower - 1, lower, upper, lower - 1, upper, upper - 1};
            for (int i = 0; i < 6; i++) vec_push(&mesh->triangles, corners[i]);
        }
    }
    free(fine);
}
