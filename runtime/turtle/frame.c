#include "turtle/frame.h"

static const Vector SKYWARD = {0, 0, 1};

void turn_axes(Vector *from, Vector *to, double angle) {
    double sine = sin(angle), cosine = cos(angle);
    Vector turned = vector_mix(*from, cosine, *to, sine);
    *to = vector_mix(*to, cosine, *from, -sine);
    *from = turned;
}

void frame_scale(Frame *frame, Vector factors) {
    frame->left = vector_scale(frame->left, factors.x);
    frame->up = vector_scale(frame->up, factors.y);
    frame->head = vector_scale(frame->head, factors.z);
}

void frame_compose(Frame *frame, const Frame *local) {
    frame_shift(frame, local->origin);
    *frame = (Frame){frame_direction(frame, local->left), frame_direction(frame, local->up),
                     frame_direction(frame, local->head), frame->origin};
}

// Rodrigues' formula.
void frame_turn(Frame *frame, Vector axis, double angle) {
    double sine = sin(angle), cosine = cos(angle);
    Vector unit = vector_unit(axis), *axes[] = {&frame->left, &frame->up, &frame->head};
    for (int i = 0; i < 3; i++) {
        Vector along = vector_scale(unit, vector_dot(unit, *axes[i]) * (1 - cosine));
        *axes[i] = vector_add(along, vector_mix(*axes[i], cosine, vector_cross(unit, *axes[i]), sine));
    }
}

void frame_aim(Frame *frame, Vector direction) {
    Vector axis = vector_cross(frame->head, direction);
    double sine = vector_length(axis);
    if (sine != 0) frame_turn(frame, axis, atan2(sine, vector_dot(frame->head, direction)));
}

void frame_level(Frame *frame) { turn_axes(&frame->left, &frame->up, atan2(-frame->left.z, frame->up.z)); }

void frame_incline(Frame *frame, double angle_from_vertical) {
    Vector axis = vector_cross(SKYWARD, frame->head);
    double across = vector_length(axis);
    frame_turn(frame, across == 0 ? frame->left : axis, angle_from_vertical - atan2(across, frame->head.z));
}

void frame_sink(Frame *frame, double gravity) {
    Vector head = vector_unit(frame->head);
    if (!(head.z * head.z > 0.99999)) {
        frame_aim(frame, (Vector){head.x, head.y, head.z - gravity});
    } else if (head.z * (head.z - gravity) < 0) {
        Vector *axes[] = {&frame->left, &frame->up, &frame->head};
        for (int i = 0; i < 3; i++) *axes[i] = (Vector){axes[i]->x, -axes[i]->y, -axes[i]->z};
    }
}

// The angle is rounded to float, as GroIMP rounds it.
static Frame bend(const Frame *frame, Vector axis, float angle) {
    Frame rotation = GLOBAL_FRAME;
    if (fabsf(angle) < 1e-10) return rotation;
    Vector across = vector_cross(frame->up, frame->head);
    Vector local = {vector_dot(across, axis), vector_dot(vector_cross(frame->head, frame->left), axis),
                    vector_dot(vector_cross(frame->left, frame->up), axis)};
    frame_turn(&rotation, vector_scale(local, 1 / vector_dot(across, frame->left)), angle);
    return rotation;
}

Frame bend_to_direction(const Frame *frame, Vector direction, float strength) {
    Vector axis = vector_cross(vector_unit(frame->head), direction);
    return bend(frame, axis, strength * vector_length(axis));
}

Frame bend_to_plane(const Frame *frame, Vector normal, float strength) {
    Vector head = vector_unit(frame->head);
    return bend(frame, vector_cross(head, normal), -strength * vector_dot(head, normal));
}

Frame bend_to_point(const Frame *frame, Vector target, float strength) {
    Vector way = vector_sub(target, frame->origin);
    return vector_dot(way, way) == 0 ? GLOBAL_FRAME : bend_to_direction(frame, vector_unit(way), strength);
}
