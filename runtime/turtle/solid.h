// The geometry of the shape nodes, in their own frames.
#pragma once

#include "scene/scene.h"
#include "turtle/turtle.h"

// Sets the kind, flags and size of the node's shape, and turns `frame` from the node's own into the
// shape's. Returns false if the node has no shape.
bool solid_of(const Vm *vm, const Command *commands, Ref node, Resolved resolved, Frame *frame, Shape *shape);

Placement placement_of(const Frame *frame);
