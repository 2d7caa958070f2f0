// The parts of the .glb writer: batches of shapes, the JSON that describes them, and the binary data.
#pragma once

#include "formats/export.h"

// The numbers are glTF's.
typedef enum { MODE_POINTS = 0, MODE_LINES = 1, MODE_TRIANGLES = 4 } Mode;

// A surface with another material on its back is stored twice, once for each side.
typedef enum { BOTH_SIDES, FRONT_SIDE, BACK_SIDE } Side;

// Stand for white materials, opaque and translucent, whose colours are in the vertices.
enum { PAINTED_OPAQUE = -1, PAINTED_TRANSLUCENT = -2 };

// What the shapes of one batch have in common. It has no padding, as it is hashed.
typedef struct {
    int32_t material;
    Mode mode;
    Side side;
    uint32_t painted; // the vertices have colours
    uint32_t form;    // of the shape that is instanced, or FORM_NOTHING if each is stored in full
    uint32_t radii[2];
} Look;

// Shapes that a viewer draws in one call.
typedef struct {
    Look look;
    VEC(uint32_t) shapes;
    Shape prototype; // the one that is stored, if the shapes are instances
    bool textured;
    Pieces pieces; // of the stored shapes, counting vertices and indices
    float low[3], high[3];
} Batch;

typedef struct {
    Export export;
    double offset[3]; // taken from all positions and given back by a node, to save precision
    VEC(Batch) batches;
    Text *images; // for each texture its PNG, if a batch shows it
} Gltf;

enum { STORED_VERTICES, STORED_INDICES };

// Where a vertex has its parts. The position comes first, and an absent part is at 0.
typedef struct {
    size_t normal, uv, color, size;
} VertexLayout;

typedef struct {
    float translation[3], rotation[4], scale[3];
} Instance;

static inline bool is_instanced(const Batch *batch) { return batch->look.form != FORM_NOTHING; }

// gltf_batches.c

void gltf_make_batches(Gltf *gltf, bool instancing);
VertexLayout vertex_layout(const Batch *batch);

// How the prototype becomes this shape. Returns false for a sheared, mirrored or flattened one, which
// translation, rotation and scale cannot express.
bool instance_of(const Shape *shape, const double offset[3], Instance *instance);

// gltf_json.c

// The binary data holds, for each batch, its vertices, indices and the instances' three parts, and
// then the images, each padded to four bytes. Returns its size.
uint64_t gltf_describe(const Gltf *gltf, Text *json);

float linear_from_srgb(float channel);
