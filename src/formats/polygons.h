// A form's mesh as a modeller would build it: whole faces, whose corners share positions and normals.
// As text that takes half the bytes of its triangles.
#pragma once

#include "formats/export.h"

typedef enum { POSITION, NORMAL, UV, ATTRIBUTE_COUNT } Attribute;

typedef struct {
    uint32_t of[ATTRIBUTE_COUNT]; // indices into `distinct`
} Corner;

typedef struct {
    // For each distinct value of an attribute, the first vertex of the mesh that has it. It rises.
    VEC(uint32_t) distinct[ATTRIBUTE_COUNT];
    VEC(Corner) corners;
    VEC(uint32_t) face_sizes;
} Polygons;

// A line is one face of two corners, and a point is a face of one.
void polygons_of_form(const Export *export, const Form *form, Polygons *polygons);

// Leaves only the distinct values in the mesh of a shape of that form, and no triangles.
void polygons_condense(const Polygons *polygons, Mesh *mesh);

void polygons_free(Polygons *polygons);
