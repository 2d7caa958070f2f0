#include "turtle/turtle.h"

#include "turtle/query.h"

#define INITIAL_SETTINGS                                                                                     \
    { .variables = {[LENGTH] = 100, [DIAMETER] = 0.1F}, .color = 14 }

const Turtle INITIAL_TURTLE = {
    {.global = INITIAL_SETTINGS, .local = INITIAL_SETTINGS, .generative_distance = 1},
    {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
};

static Paint palette_paint(int32_t color) {
    static const uint32_t palette[] = {0x000000, 0x0000AA, 0x00AA00, 0x00AAAA, 0xAA0000, 0xAA00AA,
                                       0xAA5500, 0xAAAAAA, 0x555555, 0x5555FF, 0x55FF55, 0x55FFFF,
                                       0xFF5555, 0xFF55FF, 0xFFFF55, 0xFFFFFF};
    return rgb_paint(palette[color & 15]);
}

// As Java's Math.round.
static int32_t rounded(float value) {
    double whole = floor(value + 0.5);
    return isnan(whole) ? 0 : (int32_t)fmax(INT32_MIN, fmin(whole, INT32_MAX));
}

static float argument(const Vm *vm, Ref node) { return OPERAND(vm, float, node, 0); }

static Vector arguments(const Vm *vm, Ref node) {
    return (Vector){argument(vm, node), OPERAND(vm, float, node, 1), OPERAND(vm, float, node, 2)};
}

static inline float combine(const Vm *vm, Command command, Ref node, float variable) {
    switch (command.form) {
    case FORM_SET: return argument(vm, node);
    case FORM_ADD: return variable + argument(vm, node);
    case FORM_MULTIPLY: return variable * argument(vm, node);
    default: return variable;
    }
}

float assigned_value(const Vm *vm, Command command, Ref node, float global) {
    if (command.verb == VERB_THIN) return fmaxf(global - argument(vm, node), 0);
    if (command.form == FORM_BARE) return INITIAL_TURTLE.state.global.variables[command.variable];
    float value = combine(vm, command, node, global);
    return command.variable == INTERNODE_COUNT ? (float)rounded(value) : value;
}

// The operands are the argument, the shader and, of P, the int that it was given.
static Paint set_paint(TurtleState *state, const Vm *vm, Command command, Ref node) {
    int32_t color = INITIAL_TURTLE.state.global.color;
    Paint paint = 0;
    if (command.verb != VERB_RESET_PAINT) {
        color = rounded(argument(vm, node));
        paint = OPERAND(vm, Ref, node, 1);
    }
    if (command.verb == VERB_PAINT && !paint && (float)OPERAND(vm, int32_t, node, 2) == argument(vm, node)) {
        uint32_t code = OPERAND(vm, uint32_t, node, 2);
        paint = code < 16 ? palette_paint(color) : rgb_paint(code);
        if (code >= 16) color = -1;
    }
    state->local.color = color, state->local.paint = paint;
    if (command.verb != VERB_PAINT_LOCALLY) state->global.color = color, state->global.paint = paint;
    return paint;
}

static Resolved draw_segment(TurtleState *state, const Vm *vm, Command command, Ref node) {
    Settings *local = &state->local;
    float diameter = command.form == FORM_SET ? OPERAND(vm, float, node, 1) : -1;
    int32_t color = command.form == FORM_SET ? OPERAND(vm, int32_t, node, 2) : -1;
    if (color < 0) color = local->color;
    Resolved segment = {combine(vm, command, node, local->variables[LENGTH]),
                        diameter < 0 ? local->variables[DIAMETER] : diameter,
                        color < 0 ? local->paint : palette_paint(color)};
    float tropism = local->variables[TROPISM];
    *local = state->global;
    local->variables[TROPISM] = tropism;
    state->rel_position = 0, state->local_scale = 0;
    state->generative_distance++;
    return segment;
}

Resolved state_pass(TurtleState *state, const Vm *vm, Command command, Ref node) {
    float *global = state->global.variables, *local = state->local.variables;
    Resolved resolved = {0};
    switch (command.verb) {
    case VERB_ASSIGN:
    case VERB_ASSIGN_LOCALLY:
        local[command.variable] = assigned_value(vm, command, node, global[command.variable]);
        if (command.verb == VERB_ASSIGN) global[command.variable] = local[command.variable];
        break;
    case VERB_ORDER: state->order = rounded(argument(vm, node)); break;
    case VERB_GENERATION: state->generative_distance = rounded(argument(vm, node)); break;
    case VERB_INC_SCALE: state->local_scale++; break;
    case VERB_PAINT:
    case VERB_PAINT_LOCALLY:
    case VERB_RESET_PAINT: resolved.paint = set_paint(state, vm, command, node); break;
    case VERB_NEXT_PAINT:
        state->local.color = state->global.color = (state->global.color + rounded(argument(vm, node))) & 15;
        resolved.paint = state->local.paint = state->global.paint = palette_paint(state->global.color);
        break;
    case VERB_THIN:
        local[DIAMETER] = global[DIAMETER] = assigned_value(vm, command, node, global[DIAMETER]);
        break;
    case VERB_SEGMENT: return draw_segment(state, vm, command, node);
    case VERB_MOVE:
        resolved.amount = combine(vm, command, node, global[LENGTH]);
        state->rel_position -= resolved.amount / global[LENGTH];
        break;
    case VERB_MOVE_BACK:
        resolved.amount = global[LENGTH] * (argument(vm, node) - 1);
        state->rel_position = 1 - argument(vm, node);
        break;
    case VERB_RV:
        resolved.amount = combine(vm, command, node, local[TROPISM]);
        local[TROPISM] = global[TROPISM];
        break;
    default: break;
    }
    return resolved;
}

static void roll(Frame *frame, double angle) { turn_axes(&frame->left, &frame->up, angle); }
static void pitch(Frame *frame, double angle) { turn_axes(&frame->up, &frame->head, angle); }
static void yaw(Frame *frame, double angle) { turn_axes(&frame->head, &frame->left, angle); }

void frame_place(Frame *frame, const Vm *vm, const Look *look) {
    if (look->matrix) {
        const Double4 *m = &AT(vm, Double4, look->matrix, 0);
        Frame local = {{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}};
        frame_compose(frame, &local);
    } else if (look->placing == PLACING_TRANSLATION) {
        frame_shift(frame, (Vector){look->x, look->y, look->z});
    } else if (look->placing == PLACING_SCALE) {
        frame_scale(frame, (Vector){look->x, look->y, look->z});
    } else if (look->placing == PLACING_ROTATION) {
        roll(frame, look->z), yaw(frame, look->y), pitch(frame, look->x);
    }
}

static void pass_null(Frame *end, const Vm *vm, const Look *look, Verb verb, Ref node, Pose *pose) {
    bool is_axis = verb >= VERB_BOX && verb <= VERB_PARALLELOGRAM;
    double length = is_axis ? argument(vm, node) : pose->resolved.amount;
    if (look) {
        frame_place(&pose->frame, vm, look);
        if (look->start != 0) frame_advance(&pose->frame, look->start * length);
        length *= (double)look->end - look->start;
    }
    if (!look || !(look->flags & LOOK_INERT)) {
        if (look) *end = pose->frame;
        frame_advance(end, length);
        if (verb == VERB_LINE && OPERAND(vm, int32_t, node, 2))
            frame_shift(end, float_tuple_vector(vm, OPERAND(vm, Ref, node, 1)));
    }
    if (verb == VERB_VERTEX) {
        float scale = OPERAND(vm, float, node, 1);
        frame_scale(&pose->frame, (Vector){scale, scale, scale});
    }
}

static bool pass_tropism(Frame *frame, Vm *vm, Verb verb, Ref node) {
    Ref goal = OPERAND(vm, Ref, node, 0);
    float strength = OPERAND(vm, float, node, 1);
    if (!goal) return true;
    Sighting target;
    if (verb == VERB_RN && !query_node(vm, goal, &target)) return false;
    Vector vector = verb == VERB_RN ? target.end.origin : tuple_vector(vm, goal);
    Frame rotation = verb == VERB_RD   ? bend_to_direction(frame, vector, strength)
                     : verb == VERB_RO ? bend_to_plane(frame, vector, strength)
                                       : bend_to_point(frame, vector, strength);
    frame_compose(frame, &rotation);
    return true;
}

bool turtle_pass(Turtle *turtle, Vm *vm, const Command *commands, Ref node, Pose *pose) {
    Command command = command_of(vm, commands, node);
    Frame *frame = &turtle->frame;
    pose->frame = *frame;
    pose->resolved = state_pass(&turtle->state, vm, command, node);
    switch (command.verb) {
    case VERB_RL: pitch(frame, radians(argument(vm, node))); break;
    case VERB_RU: yaw(frame, radians(argument(vm, node))); break;
    case VERB_RH: roll(frame, radians(argument(vm, node))); break;
    case VERB_ROTATE: {
        Vector angles = arguments(vm, node);
        pitch(frame, radians(angles.x)), yaw(frame, radians(angles.y)), roll(frame, radians(angles.z));
        break;
    }
    case VERB_TRANSLATE:
        frame_shift(frame, arguments(vm, node));
        pose->frame = *frame;
        break;
    case VERB_SCALE: frame_scale(frame, arguments(vm, node)); break;
    case VERB_ADJUST_LU: frame_level(frame); break;
    case VERB_HDIR: frame_incline(frame, radians(argument(vm, node))); break;
    case VERB_RV: frame_sink(frame, pose->resolved.amount); break;
    case VERB_RG: frame_sink(frame, 1e10); break;
    case VERB_RD:
    case VERB_RO:
    case VERB_RP:
    case VERB_RN: return pass_tropism(frame, vm, command.verb, node);
    default:
        if (command.verb >= VERB_NULL)
            pass_null(frame, vm, look_of(vm, commands, node), command.verb, node, pose);
    }
    return true;
}
