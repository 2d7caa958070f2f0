#include "turtle/solid.h"

static bool set(Shape *shape, ShapeKind kind, float first, float second, float third) {
    shape->kind = kind;
    shape->size[0] = first, shape->size[1] = second, shape->size[2] = third;
    return true;
}

// The scene's parallelograms have their axis along x, so another axis goes into the frame.
static float slant(Frame *frame, Vector axis) {
    if (axis.y == 0 && axis.z == 0 && axis.x >= 0) return 2 * axis.x;
    Vector unit = vector_unit(axis), normal = vector_cross((Vector){0, 0, 1}, unit);
    frame_compose(frame, &(Frame){unit, normal, {0, 0, 1}});
    return 2 * vector_length(axis);
}

bool solid_of(const Vm *vm, const Command *commands, Ref node, Resolved resolved, Frame *frame,
              Shape *shape) {
    const Look *look = look_of(vm, commands, node);
    int32_t flags = look ? look->flags : 0;
    shape->flags =
        (flags & LOOK_BASE_OPEN ? SHAPE_BASE_OPEN : 0) | (flags & LOOK_TOP_OPEN ? SHAPE_TOP_OPEN : 0);
#define SIZE(index) OPERAND(vm, float, node, index)
    switch (command_of(vm, commands, node).verb) {
    case VERB_SEGMENT:
        shape->flags = SHAPE_SEGMENT;
        return set(shape, SHAPE_FRUSTUM, resolved.amount, resolved.diameter / 2, resolved.diameter / 2);
    case VERB_CYLINDER: return set(shape, SHAPE_FRUSTUM, SIZE(0), SIZE(1), SIZE(1));
    case VERB_CONE: return set(shape, SHAPE_FRUSTUM, SIZE(0), SIZE(1), 0);
    case VERB_FRUSTUM: return set(shape, SHAPE_FRUSTUM, SIZE(0), SIZE(1), SIZE(2));
    case VERB_BOX: return set(shape, SHAPE_BOX, SIZE(0), SIZE(1), SIZE(2));
    case VERB_SPHERE: return set(shape, SHAPE_SPHERE, SIZE(0), 0, 0);
    case VERB_PARALLELOGRAM: {
        Ref axis = OPERAND(vm, Ref, node, 2);
        return set(shape, SHAPE_PARALLELOGRAM, SIZE(0),
                   axis ? slant(frame, float_tuple_vector(vm, axis)) : SIZE(1), 0);
    }
    case VERB_PLANE: return set(shape, SHAPE_PLANE, 0, 0, 0);
    case VERB_POLYGON:
    case VERB_MESH:
    case VERB_SURFACE: return set(shape, SHAPE_MESH, 0, 0, 0);
    case VERB_LINE: {
        Vector axis = float_tuple_vector(vm, OPERAND(vm, Ref, node, 1));
        return set(shape, SHAPE_LINE, axis.x, axis.y, axis.z);
    }
    case VERB_POINT: return set(shape, SHAPE_POINT, 0, 0, 0);
    case VERB_LABEL: return set(shape, SHAPE_LABEL, 0, 0, 0);
    default: return false;
    }
}

Placement placement_of(const Frame *frame) {
    Vector left = frame->left, up = frame->up, head = frame->head, origin = frame->origin;
    return (Placement){{origin.x, origin.y, origin.z},
                       {left.x, left.y, left.z},
                       {up.x, up.y, up.z},
                       {head.x, head.y, head.z}};
}
