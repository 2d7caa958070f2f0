// Triangles for the scene's shapes.
#pragma once

#include "scene/scene.h"

// A number of sides outside this range is taken as its nearer end.
enum { MESH_FEWEST_SIDES = 3, MESH_MOST_SIDES = 1024 };

// Replaces the content of `mesh` by the shape's surface in the shape's own frame, with outward unit
// normals and uvs. Round shapes get `sides` faces around. A plane reaches `plane_reach` from its
// origin. Lines, points, labels and shapes without area give no triangles; nor does a frustum of no
// length, or a shape that is not placed.
//
// Except for SHAPE_MESH, the triangles' indices depend only on kind, flags, `sides` and the signs of
// the sizes, and each flat face is a fan of consecutive triangles.
void mesh_of_shape(const Scene *scene, const Shape *shape, int sides, double plane_reach, Mesh *mesh);

// Moves a mesh from a shape's frame into global coordinates less `offset`, keeping normals outward.
void mesh_place(Mesh *mesh, const Placement *at, const double offset[3]);

// The unit normal of a triangle, from its corners. Returns false, with zeros, if it has no area.
bool mesh_face_normal(const Mesh *mesh, const uint32_t corners[3], float normal[3]);

// Empties the mesh and keeps its memory.
void mesh_clear(Mesh *mesh);
void mesh_free(Mesh *mesh);
