// A spatial index behind searches for the nodes of a class near a point or inside a cone. It gives
// candidates in match order and leaves the exact test to the model's own condition, so a search with
// the index has the same results as one without.
#pragma once

#include "turtle/frame.h"
#include "vm/vm.h"

// A ball of radius `size`, or with an axis the cone whose half angle has the cosine `size`.
// A size that is NaN stands for all of space.
typedef struct {
    Vector centre, axis;
    double size;
} Region;

// The state of one search, which lives in the heap.
Ref nearby_start(Vm *vm);
// The next node of class `id` whose location, or end location, may be in the region; or 0. If the region or
// the plant has changed since the last call, all further nodes are candidates.
Ref nearby_next(Vm *vm, Ref search, uint32_t id, bool at_end, Region region);
