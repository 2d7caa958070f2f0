// The natives of prelude/nearby.xl.
#include "turtle/nearby.h"

#include "library/native.h"
#include "turtle/query.h"

static void start(Vm *vm, Value *frame) { frame->r = nearby_start(vm); }

static void next(Vm *vm, Value *frame) {
    Ref centre = frame[3].r;
    Region region = {.axis = tuple_vector(vm, frame[4].r), .size = centre ? frame[5].d : NAN};
    if (!centre || !class_of(vm, centre)->is_node)
        region.centre = tuple_vector(vm, centre);
    else if (!query_location(vm, centre, &region.centre))
        return;
    if (frame[4].r && vector_dot(region.axis, region.axis) == 0) region.size = NAN;
    frame->r = nearby_next(vm, frame[0].r, (uint32_t)frame[1].i, frame[2].i, region);
}

const Native nearby_natives[] = {{"$Nearby.start", start}, {"$Nearby.next", next}, {0}};
