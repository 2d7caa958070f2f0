// The turtle at one node, on demand. A node that has no parent starts from the initial turtle.
// Functions that return false have raised a fault: an RN aims at a node that it moves itself.
#pragma once

#include "turtle/turtle.h"

typedef struct {
    Frame before; // the parent's end frame
    Pose pose;
    Frame end;
} Sighting;

// These three give what is in force before the node.
float query_variable(Vm *vm, Ref node, Variable variable);
TurtleState query_state(Vm *vm, Ref node);
bool query_turtle(Vm *vm, Ref node, Turtle *turtle);

bool query_node(Vm *vm, Ref node, Sighting *sighting);
// The origin of the node's own frame.
bool query_location(Vm *vm, Ref node, Vector *location);
// Between those. NaN after a fault.
double query_distance_squared(Vm *vm, Ref a, Ref b);

// Whether the answers so far will hold until Graph.version changes.
bool query_is_settled(Vm *vm);

// Counts a change to the graph that moves nothing, so that the answers so far are kept.
void query_note_repaint(Vm *vm);
