// What each node does to the turtle. State and frame are functions of the path from the root.
#pragma once

#include "turtle/command.h"

// Nothing, the reference of a shader, or an opaque colour, which the low bit tells from a reference.
typedef uint32_t Paint;

static inline Paint rgb_paint(uint32_t rgb) { return (rgb & 0xFFFFFF) << 2 | 1; }
static inline bool paint_is_rgb(Paint paint) { return paint & 1; }
static inline uint32_t paint_rgb(Paint paint) { return paint >> 2; }

typedef struct {
    float variables[VARIABLES];
    int32_t color;
    Paint paint;
} Settings;

typedef struct {
    Settings global, local;
    int32_t order, generative_distance, local_scale;
    float rel_position;
} TurtleState;

typedef struct {
    TurtleState state;
    Frame frame;
} Turtle;

// A node's values as the state resolves them.
typedef struct {
    float amount;   // the length of a segment or move; the strength of RV
    float diameter; // of a segment
    Paint paint;    // of a segment, unless it has a shader of its own; of a P or Pl
} Resolved;

typedef struct {
    Frame frame; // the node's own
    Resolved resolved;
} Pose;

extern const Turtle INITIAL_TURTLE;

// The value that an assignment such as LMul gives its variable.
float assigned_value(const Vm *vm, Command command, Ref node, float global);

// Follows the edge from the node's parent.
static inline void state_enter(TurtleState *state, const Graph *graph, Ref node) {
    state->order += node_edge(graph, node) == EDGE_BRANCH;
}

Resolved state_pass(TurtleState *state, const Vm *vm, Command command, Ref node);

// Takes the turtle from before the node to its end. Returns false after a fault, which only RN can cause.
bool turtle_pass(Turtle *turtle, Vm *vm, const Command *commands, Ref node, Pose *pose);

// Applies what setTransform and its kin have set.
void frame_place(Frame *frame, const Vm *vm, const Look *look);
