#include "turtle/polygon.h"

#include <stdlib.h>

#include "turtle/frame.h"

typedef struct {
    Vector at;
    uint32_t previous, next;
} Corner;

typedef struct {
    Corner *corners;
    Vector normal;
    VEC(uint32_t) dents; // the corners that were not convex at first; only they can lie in an ear
} Outline;

// Positive if the way from a over b to c turns as the polygon does.
static double turn(const Outline *outline, uint32_t a, uint32_t b, uint32_t c) {
    Vector start = outline->corners[a].at;
    return vector_dot(outline->normal, vector_cross(vector_sub(outline->corners[b].at, start),
                                                    vector_sub(outline->corners[c].at, start)));
}

static bool is_ear(const Outline *outline, uint32_t a, uint32_t b, uint32_t c) {
    if (turn(outline, a, b, c) < 0) return false;
    vec_each (dent, &outline->dents) {
        if (turn(outline, a, b, *dent) > 0 && turn(outline, b, c, *dent) > 0 &&
            turn(outline, c, a, *dent) >= 0)
            return false;
    }
    return true;
}

void triangulate_outline(Mesh *mesh) {
    uint32_t count = mesh->positions.count / 3;
    if (count < 3) return;
    Corner *corners = allocate(count, sizeof(Corner));
    Outline outline = {corners};
    for (uint32_t i = 0; i < count; i++) {
        const float *p = mesh->positions.at + 3 * (size_t)i;
        corners[i] = (Corner){{p[0], p[1], p[2]}, (i + count - 1) % count, (i + 1) % count};
    }
    for (uint32_t i = 0; i < count; i++)
        outline.normal = vector_add(outline.normal, vector_cross(corners[i].at, corners[corners[i].next].at));
    for (uint32_t i = 0; i < count; i++)
        if (turn(&outline, corners[i].previous, i, corners[i].next) < 0) vec_push(&outline.dents, i);
    // An outline that crosses itself may have no ear left. Then any corner will do.
    for (uint32_t tip = 1, tried = 0; count > 2; tip = corners[tip].next) {
        uint32_t ear[] = {corners[tip].previous, tip, corners[tip].next};
        if (tried++ < count && !is_ear(&outline, ear[0], ear[1], ear[2])) continue;
        for (int i = 0; i < 3; i++) vec_push(&mesh->triangles, ear[i]);
        corners[ear[0]].next = ear[2], corners[ear[2]].previous = ear[0];
        if (tried <= count) tried = 0;
        count--;
    }
    vec_free(&outline.dents);
    free(corners);
}
