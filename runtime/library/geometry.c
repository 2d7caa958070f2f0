// The natives of turtle.xl, shapes.xl, shaders.xl and geometry.xl.
#include "library/native.h"
#include "turtle/census.h"
#include "turtle/query.h"
#include "turtle/solid.h"

static bool is_node(Vm *vm, Ref node) {
    if (unlikely(!node))
        vm_raise(vm, FAULT_NULL_POINTER, "the node is null, so it has no place and no turtle state");
    return node;
}

static void store_vector(Vm *vm, Ref object, size_t offset, Vector vector) {
    Double4 *fields = &AT(vm, Double4, object, offset);
    fields[0] = vector.x, fields[1] = vector.y, fields[2] = vector.z;
}

// As the 3 rows of a matrix whose columns are left, up, head and origin.
static void store_frame(Vm *vm, Ref array, const Frame *frame) {
    Vector columns[] = {frame->left, frame->up, frame->head, frame->origin};
    Double4 *cells = ELEMENTS(vm, Double4, array);
    for (int i = 0; i < 4; i++)
        cells[i] = columns[i].x, cells[4 + i] = columns[i].y, cells[8 + i] = columns[i].z;
}

static void state_variable(Vm *vm, Value *frame) {
    if (is_node(vm, frame[0].r)) frame[0].f = query_variable(vm, frame[0].r, frame[1].i);
}

static void state_length(Vm *vm, Value *frame) {
    if (is_node(vm, frame[0].r)) frame[0].f = query_variable(vm, frame[0].r, LENGTH);
}

#define STATE_NATIVE(name, member, expression)                                                               \
    static void name(Vm *vm, Value *frame) {                                                                 \
        if (!is_node(vm, frame[0].r)) return;                                                                \
        TurtleState state = query_state(vm, frame[0].r);                                                     \
        frame[0].member = expression;                                                                        \
    }

STATE_NATIVE(state_rel_position, f, state.rel_position)
STATE_NATIVE(state_color, i, state.global.color)
STATE_NATIVE(state_order, i, state.order)
STATE_NATIVE(state_generative_distance, i, state.generative_distance)
STATE_NATIVE(state_local_scale, i, state.local_scale)
STATE_NATIVE(state_shader, r, paint_is_rgb(state.global.paint) ? 0 : state.global.paint)
STATE_NATIVE(state_rgb, i, paint_is_rgb(state.global.paint) ? (int32_t)paint_rgb(state.global.paint) : -1)

// (node, end, ...)
static bool frame_asked_for(Vm *vm, const Value *frame, Frame *result) {
    Sighting sighting;
    if (!is_node(vm, frame[0].r) || !query_node(vm, frame[0].r, &sighting)) return false;
    *result = frame[1].i ? sighting.end : sighting.pose.frame;
    return true;
}

static void find_origin(Vm *vm, Value *frame) {
    Frame found;
    if (frame[1].i ? frame_asked_for(vm, frame, &found)
                   : is_node(vm, frame[0].r) && query_location(vm, frame[0].r, &found.origin))
        store_vector(vm, frame[2].r, 0, found.origin);
    frame[0] = frame[2];
}

static void find_head(Vm *vm, Value *frame) {
    Frame found;
    if (frame_asked_for(vm, frame, &found)) store_vector(vm, frame[2].r, 0, found.head);
    frame[0] = frame[2];
}

static void find_frame(Vm *vm, Value *frame) {
    Frame found;
    if (frame_asked_for(vm, frame, &found)) store_frame(vm, frame[2].r, &found);
    frame[0] = frame[2];
}

static inline double squared_distance(Vm *vm, const Value *frame) {
    return is_node(vm, frame[0].r) && is_node(vm, frame[1].r)
               ? query_distance_squared(vm, frame[0].r, frame[1].r)
               : 0;
}

static void distance_squared(Vm *vm, Value *frame) { frame[0].d = squared_distance(vm, frame); }
static void distance(Vm *vm, Value *frame) { frame[0].d = sqrt(squared_distance(vm, frame)); }

static void own_angle(Vm *vm, Value *frame) {
    Sighting seen;
    if (!is_node(vm, frame[0].r) || !query_node(vm, frame[0].r, &seen)) return;
    Vector before[] = {seen.before.left, seen.before.up, seen.before.head};
    Vector after[] = {seen.end.left, seen.end.up, seen.end.head}, twice_sine = {0};
    double trace = 0;
    for (int i = 0; i < 3; i++) {
        Vector from = vector_unit(before[i]), to = vector_unit(after[i]);
        trace += vector_dot(from, to);
        twice_sine = vector_add(twice_sine, vector_cross(from, to));
    }
    frame[0].d = atan2(vector_length(twice_sine), trace - 1) * (180 / M_PI);
}

// (node, goal, is_point, strength, cells)
static void find_bend(Vm *vm, Value *frame) {
    Sighting seen;
    if (!is_node(vm, frame[0].r) || !query_node(vm, frame[0].r, &seen)) return;
    Frame rotation =
        (frame[2].i ? bend_to_point : bend_to_direction)(&seen.end, tuple_vector(vm, frame[1].r), frame[3].f);
    store_frame(vm, frame[4].r, &rotation);
    frame[0] = frame[4];
}

// (node, cells): the shape's frame, then its three sizes. Gives its ShapeKind, or -1.
static void find_solid(Vm *vm, Value *frame) {
    Sighting seen;
    Shape shape;
    Ref node = frame[0].r, cells = frame[1].r;
    if (!is_node(vm, node) || !query_node(vm, node, &seen)) return;
    frame[0].i = -1;
    if (!solid_of(vm, commands_of(vm), node, seen.pose.resolved, &seen.pose.frame, &shape)) return;
    store_frame(vm, cells, &seen.pose.frame);
    for (int i = 0; i < 3; i++) ELEMENTS(vm, Double4, cells)[12 + i] = shape.size[i];
    frame[0].i = shape.kind;
}

// (node, none): an array like `none` of all that the node's edges reach.
static void reach(Vm *vm, Value *frame) {
    if (!is_node(vm, frame[0].r)) return;
    Census census;
    census_take(&census, &vm->graph, frame[0].r);
    frame[0].r = heap_new_array(&vm->heap, class_of(vm, frame[1].r), census.nodes.count);
    for (size_t i = 0; i < census.nodes.count; i++)
        vm_store(vm, frame[0].r, ARRAY_HEADER + i * sizeof(Ref), census.nodes.at[i]);
    census_free(&census);
}

// (node, look, moves). Unlike a store in XL, this spares the turtle's notes wherever it can.
static void set_look(Vm *vm, Value *frame) {
    Graph *graph = &vm->graph;
    Ref node = frame[0].r;
    vm_store(vm, node, LOOK_OFFSET, frame[1].r);
    if (!node_parent(graph, node) && !node_child(graph, node) && !node_has_side(graph, node)) return;
    if (frame[2].i)
        graph->version++;
    else
        query_note_repaint(vm);
}

static void look_cells(Vm *vm, Value *frame) {
    Frame local = GLOBAL_FRAME;
    frame_place(&local, vm, &AT(vm, Look, frame[0].r, 0));
    store_frame(vm, frame[1].r, &local);
    frame[0] = frame[1];
}

const Native geometry_natives[] = {
    {"TurtleState.$variable", state_variable},
    {"TurtleState.length", state_length},
    {"TurtleState.relPosition", state_rel_position},
    {"TurtleState.color", state_color},
    {"TurtleState.order", state_order},
    {"TurtleState.generativeDistance", state_generative_distance},
    {"TurtleState.localScale", state_local_scale},
    {"TurtleState.$shader", state_shader},
    {"TurtleState.$rgb", state_rgb},
    {"$Frames.origin", find_origin},
    {"$Frames.head", find_head},
    {"$Frames.cells", find_frame},
    {"$Distances.distance", distance},
    {"$Distances.distanceSquared", distance_squared},
    {"$Frames.angle", own_angle},
    {"$Frames.bend", find_bend},
    {"$Frames.solid", find_solid},
    {"$Frames.reach", reach},
    {"Null.$setLook", set_look},
    {"$Look.cells", look_cells},
    {0},
};
