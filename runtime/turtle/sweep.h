// Smooth surfaces through rings of points.
#pragma once

#include "scene/scene.h"
#include "turtle/frame.h"

// As many as the prelude's curves have in their outlines. A closed ring's last point repeats its first.
enum { RING_POINTS = 25 };

typedef struct {
    Vector points[RING_POINTS];
} Ring;

// Turns each frame the shortest way, so that its head follows the path of the origins. With `untwists`,
// also rolls it into line with the one before.
void align_with_path(Frame *frames, size_t count, bool untwists);

// Fills an empty mesh with a cubic surface that passes through the rings.
void skin_rings(const Ring *rings, size_t count, Mesh *mesh);
