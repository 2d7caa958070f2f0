// The inside of a stage, which stage.c builds and cast.c reads.
#pragma once

#include "light/embree.h"
#include "light/stage.h"

// Embree's geometry ids.
enum { SOLIDS, LEAVES, FACETS };

typedef struct {
    uint32_t shape, triangle;
} Facet;

// The shapes of one cloner, or those of none. The lists are indexed by Embree's primitive ids.
typedef struct {
    const Stage *stage;
    VEC(uint32_t) solids, leaves, meshes;
    VEC(Facet) facets;
    Box box;
    double copies;
    RTCScene tree;
} Group;

typedef struct {
    const Group *group;
    Vec offset;
} Copy;

struct Stage {
    const Scene *scene;
    StageOptions options;
    Embree embree;
    RTCDevice device;
    RTCScene tree; // null if there are only planes
    VEC(Group) groups;
    VEC(Copy) copies; // indexed by Embree's instance ids
    VEC(uint32_t) planes;
    Box box, padded_box;
    Vec centre; // the origin of Embree's floats, which are finest there
};

// A parallelogram's corner, its side across and its side along the head.
typedef struct {
    Vec corner, across, upward;
} Leaf;

static inline Leaf leaf_of(const Shape *shape) {
    Vec across = times(widened(shape->at.left), -fabsf(shape->size[1]));
    return (Leaf){along(origin_of(&shape->at), across, -0.5), across,
                  times(widened(shape->at.head), shape->size[0])};
}

void intersect_solid(const struct RTCIntersectFunctionNArguments *arguments);
void occlude_solid(const struct RTCOccludedFunctionNArguments *arguments);
