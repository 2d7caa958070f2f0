// What the parts of the scene builder share. Functions that return false have raised a fault.
#pragma once

#include "turtle/scene_builder.h"
#include "turtle/walk.h"

// A cross-section that a NURBSSurface further on may pass through.
typedef struct {
    Frame frame;
    uint32_t previous; // 1 + its index, or 0
    uint32_t outline;  // of a NURBSCurve: 1 + the index of its first point in `outlines`, else 0
} Section;

typedef struct {
    Vm *vm;
    const Command *commands;
    ScenePurpose purpose;
    Scene *scene;
    const Visit *visit;
    struct Interned *materials, *spectra; // by their bytes
    Map paints;                           // a colour's Paint to 1 + its material
    Map meshes;                           // an array of vertices to 1 + the mesh last made of it
    Mesh draft;
    bool has_sweeps;
    VEC(Section) sections;
    VEC(Vector) outlines;
} Builder;

// scene_builder.c

// Ends the run with an error about the node that is being visited. Returns false.
bool builder_refuse(Builder *builder, const char *format, ...) __attribute__((format(printf, 2, 3)));

// materials.c

// Sets `number` to 1 + the index of the paint's material. No paint is gray.
bool material_of(Builder *builder, Paint paint, uint32_t *number);
// The same for the Color3f of a line, point or label.
uint32_t plain_material(Builder *builder, Vector rgb);
// The `spectrum` of a Color.
uint32_t spectrum_of(Builder *builder, Ref curve);
void materials_free(Builder *builder);

// lamps.c

bool add_lamp(Builder *builder, Lamp lamp, Ref light);

// surfaces.c

// Adds the visited node to the sections that it hands down, if it is one.
void note_section(Builder *builder);
// Sets the shape's `detail` for a Polygon, MeshNode or NURBSSurface, and the place of the last.
bool add_surface(Builder *builder, Shape *shape);
