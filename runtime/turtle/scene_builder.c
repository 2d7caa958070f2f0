#include "scene/mesh.h"
#include "turtle/builder.h"
#include "turtle/solid.h"
#include "vm/project.h"

enum { MAX_CLONERS = UINT8_MAX };

static const char LIKELY_CAUSES[] =
    "look for a division by zero, or the root or logarithm of a negative number";

bool builder_refuse(Builder *builder, const char *format, ...) {
    Vm *vm = builder->vm;
    const Visit *visit = builder->visit;
    Text message = {0};
    text_format(&message, "cannot draw %s", class_of(vm, visit->node)->name);
    if (visit->owner != visit->node)
        text_format(&message, ", which %s instantiates", class_of(vm, visit->owner)->name);
    text_add(&message, ": ");
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);
    vm_raise(vm, FAULT_FATAL, "%s", text_string(&message));
    vm->fault.rule = graph_origin(&vm->graph, visit->owner);
    vec_free(&message);
    return false;
}

static bool check_geometry(Builder *builder, const Shape *shape) {
    if (!isfinite((double)shape->size[0] + shape->size[1] + shape->size[2]))
        return builder_refuse(builder, "its size is NaN or infinite; %s", LIKELY_CAUSES);
    if (shape_is_placed(shape)) return true;
    const Heritage *heritage = builder->visit->heritage;
    if (!heritage->spoiler || heritage->spoiler == builder->visit->node)
        return builder_refuse(builder, "its transform is NaN or infinite");
    const Class *spoiler = class_of(builder->vm, heritage->spoiler);
    builder_refuse(builder, "its place is NaN or infinite because of a %s before it; %s", spoiler->name,
                   builder->commands[spoiler->id].verb == VERB_RO
                       ? "RO cannot bend a head that points along its vector"
                       : LIKELY_CAUSES);
    builder->vm->fault.rule = graph_origin(&builder->vm->graph, heritage->spoiler_owner);
    return false;
}

static uint8_t layer_of(const Vm *vm, Ref node) {
    Ref extras = map_get(&vm->extras, node);
    return extras ? AT(vm, int32_t, extras, 0) : 0;
}

// The first operand of a line, point, label or sensor, which is null until the model asks for it.
static Vector own_color(const Builder *builder, float unset) {
    Ref color = OPERAND(builder->vm, Ref, builder->visit->node, 0);
    return color ? float_tuple_vector(builder->vm, color) : (Vector){unset, unset, unset};
}

static uint32_t add_label(Builder *builder) {
    Text caption = {0};
    Ref string = OPERAND(builder->vm, Ref, builder->visit->node, 1);
    if (string) vm_text(builder->vm, string, &caption);
    vec_push(&builder->scene->labels, copy_string(text_string(&caption)));
    vec_free(&caption);
    return builder->scene->labels.count - 1;
}

static bool add_shape(Builder *builder, Shape *shape) {
    uint32_t material = builder->visit->heritage->material;
    if (shape->kind >= SHAPE_LINE)
        material = plain_material(builder, own_color(builder, shape->kind == SHAPE_LABEL));
    else if (!material && !material_of(builder, 0, &material))
        return false;
    shape->material = material - 1;
    if (shape->kind == SHAPE_LABEL) shape->detail = add_label(builder);
    if (shape->kind == SHAPE_MESH && !add_surface(builder, shape)) return false;
    vec_push(&builder->scene->shapes, *shape);
    return true;
}

static bool add_sensor(Builder *builder, Shape place) {
    Vm *vm = builder->vm;
    Ref node = builder->visit->node;
    Vector color = own_color(builder, 1);
    place.size[0] = OPERAND(vm, float, node, 1), place.size[1] = OPERAND(vm, float, node, 2);
    if (!check_geometry(builder, &place)) return false;
    vec_push(&builder->scene->sensors, (Sensor){place.at,
                                                place.size[0],
                                                place.size[1],
                                                {color.x, color.y, color.z},
                                                OPERAND(vm, int32_t, node, 3),
                                                place.node,
                                                place.layer,
                                                place.cloner});
    return true;
}

static bool add_cloner(Builder *builder) {
    Vm *vm = builder->vm;
    const Visit *visit = builder->visit;
    if (builder->purpose == PURPOSE_DISPLAY) return true;
    if (visit->heritage->cloner) return builder_refuse(builder, "it stands below another GridClonerNode");
    if (builder->scene->cloners.count == MAX_CLONERS)
        return builder_refuse(builder, "a scene can have at most %d of them", MAX_CLONERS);
    Cloner cloner;
    Vector axes[] = {visit->pose.frame.left, visit->pose.frame.up};
    for (int i = 0; i < 2; i++) {
        int32_t count = OPERAND(vm, int32_t, visit->node, 2 * i);
        Vector step = vector_scale(axes[i], OPERAND(vm, float, visit->node, 2 * i + 1));
        if (count < 1 || !isfinite(vector_length(step)))
            return builder_refuse(builder, "its counts must be at least 1, and its distances finite");
        cloner.count[i] = count;
        cloner.step[i][0] = step.x, cloner.step[i][1] = step.y, cloner.step[i][2] = step.z;
    }
    vec_push(&builder->scene->cloners, cloner);
    visit->heritage->cloner = builder->scene->cloners.count;
    return true;
}

static bool add_null(Builder *builder) {
    Vm *vm = builder->vm;
    const Visit *visit = builder->visit;
    Verb verb = visit->command.verb;
    if (builder->has_sweeps) note_section(builder);
    if (verb == VERB_CLONER) return add_cloner(builder);
    Shape shape = {.node = visit->owner, .cloner = visit->heritage->cloner};
    Frame frame = visit->pose.frame;
    bool is_solid = solid_of(vm, builder->commands, visit->node, visit->pose.resolved, &frame, &shape);
    if (!is_solid && verb != VERB_SENSOR && verb != VERB_LIGHT_NODE) return true;
    shape.at = placement_of(&frame);
    shape.layer = layer_of(vm, visit->node);
    if (!check_geometry(builder, &shape)) return false;
    if (is_solid) return add_shape(builder, &shape);
    if (verb == VERB_SENSOR) return add_sensor(builder, shape);
    return add_lamp(builder, (Lamp){.at = shape.at, .node = shape.node, .layer = shape.layer},
                    OPERAND(vm, Ref, visit->node, 0));
}

static WalkOrder add_node(void *context, const Visit *visit) {
    Builder *builder = context;
    builder->visit = visit;
    const Frame *end = visit->end;
    Vector sum = vector_add(vector_add(end->left, end->up), vector_add(end->head, end->origin));
    if (!isfinite(sum.x + sum.y + sum.z) && !visit->heritage->spoiler)
        visit->heritage->spoiler = visit->node, visit->heritage->spoiler_owner = visit->owner;
    Paint paint = own_shader(builder->vm, builder->commands, visit->node);
    if (!paint) paint = visit->pose.resolved.paint;
    if ((paint || visit->command.verb == VERB_SEGMENT) &&
        !material_of(builder, paint, &visit->heritage->material))
        return WALK_FAILED;
    return visit->command.verb < VERB_NULL || add_null(builder) ? WALK_ON : WALK_FAILED;
}

bool scene_build(Vm *vm, ScenePurpose purpose, Scene *scene) {
    *scene = (Scene){0};
    Builder builder = {vm, commands_of(vm), purpose, scene};
    for (size_t id = 0; id < vm->program->classes.count; id++)
        builder.has_sweeps |= builder.commands[id].verb == VERB_SURFACE;
    Visitor visitor = {add_node, &builder, .instantiates = true};
    Ref scenery;
    bool is_built = turtle_walk(vm, vm->graph.root, visitor) && project_scenery(vm, &scenery) &&
                    (!scenery || turtle_walk(vm, scenery, visitor));
    materials_free(&builder);
    map_free(&builder.meshes);
    mesh_free(&builder.draft);
    vec_free(&builder.sections);
    vec_free(&builder.outlines);
    if (!is_built) scene_free(scene);
    return is_built;
}
