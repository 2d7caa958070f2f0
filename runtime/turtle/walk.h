// The turtle's one pass over a subtree: depth first, children in the order of their edges.
#pragma once

#include "turtle/turtle.h"

// What the scene builder hands down from a node to all below it. It starts as zeros.
typedef struct {
    uint32_t material, cloner, section;
    Ref spoiler, spoiler_owner; // the node after which the frame is not finite
} Heritage;

typedef struct {
    Ref node;
    Ref owner; // the node of the graph that is, or instantiates, this one
    Command command;
    Pose pose;
    const Frame *end;
    Heritage *heritage;
} Visit;

typedef enum { WALK_ON, WALK_SKIP_CHILDREN, WALK_FAILED } WalkOrder;

typedef struct {
    WalkOrder (*visit)(void *context, const Visit *visit);
    void *context;
    bool instantiates; // runs instantiation rules, and visits what a node gives before its children
} Visitor;

// Returns false if the visitor has failed, or after a fault.
bool turtle_walk(Vm *vm, Ref top, Visitor visitor);
