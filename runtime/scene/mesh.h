// Triangles for the scene's shapes.
#pragma once

#include "scene/scene.h"

// Replaces the content of `mesh` by the shape's surface in the shape's own frame, with outward unit
// normals and uvs. Round shapes get `sides` faces around. A plane reaches `plane_reach` from its
// origin. Lines, points, labels and shapes without area give no triangles.
void mesh_of_shape(const Scene *scene, const Shape *shape, int sides, double plane_reach, Mesh *mesh);

// Moves a mesh from a shape's frame into global coordinates less `offset`, keeping normals outward.
void mesh_place(Mesh *mesh, const Placement *at, const double offset[3]);

void mesh_free(Mesh *mesh);
