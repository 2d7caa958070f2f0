// Triangles for a flat polygon, which need not be convex.
#pragma once

#include "scene/scene.h"

// Takes the mesh's positions as the corners in order, and adds triangles that keep their sense.
void triangulate_outline(Mesh *mesh);
