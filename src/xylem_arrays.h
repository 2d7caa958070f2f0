// Nodes, meshes and pictures as arrays in memory.
#ifndef XYLEM_ARRAYS_H
#define XYLEM_ARRAYS_H

#include "xylem.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

const XylemModel *xylem_model_of(const XylemSimulation *simulation);

// Arrays ----------------------------------------------------------------------------------------------

// It lasts until the function that takes it returns. That function must not call the simulation.
typedef struct {
    const char *name;
    const char *type; // as NumPy spells it: b1, u1, i4, i8, u4, f4 or f8
    int dimensions;
    size_t shape[3];
    const void *data; // row by row
} XylemArray;

typedef void XylemArrayTaker(void *context, const XylemArray *array);

// A row for each node of a class or its subclasses, or with null for every node: `id` and `parent` as in a
// .jsonl export (-1 for none), the vectors `position`, `head` and `end`, and each field of the class that is
// a number or a boolean. A field with one of those names has `field.` in front.
XylemStatus xylem_nodes(XylemSimulation *simulation, const char *type, XylemArrayTaker *take, void *context);

// The plant's surface: `vertices` with their `normals` and `colors`, and `triangles` with the id of the
// `node` that each belongs to. Planes are left out. `options` may be null.
XylemStatus xylem_mesh(XylemSimulation *simulation, const XylemExport *options, XylemArrayTaker *take,
                       void *context);

typedef struct {
    double low[3], high[3];
} XylemBox;

// The box around all shapes but planes. If there are none, low is above high.
XylemStatus xylem_bounds(XylemSimulation *simulation, XylemBox *box);

// A ray-traced picture, as `pixels` (rows from the top, with red, green, blue and alpha) and as the bytes of
// a `png` file. It shows `frame`, so that several pictures have one scale, or with null the plant.
XylemStatus xylem_picture(XylemSimulation *simulation, const XylemExport *options, const XylemBox *frame,
                          XylemArrayTaker *take, void *context);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
