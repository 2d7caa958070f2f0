// The wood of any graph, as the turtle draws it.
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/numeral.h"
#include "measured/survey_graph.h"
#include "turtle/solid.h"
#include "turtle/walk.h"

// The scale of plants that were not read from an MTG: segments, below the plant at scale 1.
enum { SEGMENT_SCALE = 2 };

// Where a class keeps what was measured, and where the fields start that the model has declared.
typedef struct {
    bool is_known;
    uint32_t record, features, first_own;
} ClassNote;

typedef struct {
    Survey *survey;
    Vm *vm;
    const Command *commands;
    ClassNote *classes;
    Map numbers;    // of the measured nodes' entities
    VEC(Ref) nodes; // by entity; 0 unless it was measured
    Text text;
    Heritage *owner; // of the node that is being instantiated
    Frame owner_end;
} Gathering;

// The walk hands these two down in the scene builder's fields: the last entity, and whether a branch follows
// it.
#define LAST_ENTITY section
#define HAS_BRANCHED cloner

static const ClassNote *note_of(Gathering *gathering, Ref node) {
    const Class *class = class_of(gathering->vm, node), *builtin = class;
    ClassNote *note = &gathering->classes[class->id];
    if (note->is_known) return note;
    while (!builtin->is_builtin) builtin = builtin->super;
    const FieldInfo *record = class_field(builtin, "$record"), *features = class_field(builtin, "$features");
    *note =
        (ClassNote){true, record ? record->offset : 0, features ? features->offset : 0, builtin->field_count};
    return note;
}

// Lasts until the next call.
static const char *read_string(Gathering *gathering, Ref string) {
    gathering->text.count = 0;
    vm_text(gathering->vm, string, &gathering->text);
    return text_string(&gathering->text);
}

static const char *keep_text(Gathering *gathering) {
    return arena_string(&gathering->survey->arena, text_string(&gathering->text), gathering->text.count);
}

static const char *keep_string(Gathering *gathering, Ref string) {
    return string && read_string(gathering, string) ? keep_text(gathering) : NULL;
}

static void take_features(Gathering *gathering, Ref array) {
    const Ref *cells = array ? ELEMENTS(gathering->vm, Ref, array) : NULL;
    for (int32_t i = 0; array && i < length_of(gathering->vm, array); i += 2) {
        uint32_t feature = survey_feature(gathering->survey, read_string(gathering, cells[i]));
        gathering->survey->features.at[feature].type = keep_string(gathering, cells[i + 1]);
    }
}

static void take_cells(Gathering *gathering, uint32_t entity, Ref array) {
    const Ref *cells = ELEMENTS(gathering->vm, Ref, array);
    uint32_t observation = 0;
    for (int32_t i = 0; i < length_of(gathering->vm, array); i += 2) {
        observation += !cells[i];
        if (!cells[i + 1]) continue;
        uint32_t feature = survey_feature(gathering->survey, read_string(gathering, cells[i]));
        survey_set(gathering->survey, entity, feature, observation, keep_string(gathering, cells[i + 1]));
    }
}

// Null for what is neither a finite number nor a string.
static const char *field_text(Gathering *gathering, Ref node, const FieldInfo *field) {
    Value value = vm_load(gathering->vm, node, field->offset, field->kind);
    if (field->kind == KIND_REF)
        return value.r && class_of(gathering->vm, value.r)->id == CLASS_STRING
                   ? keep_string(gathering, value.r)
                   : NULL;
    gathering->text.count = 0;
    double number = field->kind == KIND_FLOAT ? value.f : value.d;
    if (field->kind <= KIND_LONG)
        text_long(&gathering->text, field->kind == KIND_LONG ? value.l : value.i);
    else if (isfinite(number))
        text_decimal(&gathering->text, number, decimals_for(number, field->kind == KIND_FLOAT ? 7 : 15));
    return gathering->text.count ? keep_text(gathering) : NULL;
}

static void take_fields(Gathering *gathering, uint32_t entity, Ref node) {
    const Class *class = class_of(gathering->vm, node);
    for (uint32_t i = note_of(gathering, node)->first_own; i < class->field_count; i++) {
        const FieldInfo *field = &class->fields[i];
        const char *value = *field->name == '$' ? NULL : field_text(gathering, node, field);
        if (value)
            survey_set(gathering->survey, entity, survey_feature(gathering->survey, field->name), 0, value);
    }
}

// False if the node is no piece of wood.
static bool take_shape(const Gathering *gathering, const Visit *visit, Entity *unit) {
    Frame frame = visit->pose.frame;
    Shape shape;
    if (visit->command.verb < VERB_NULL ||
        !solid_of(gathering->vm, gathering->commands, visit->node, visit->pose.resolved, &frame, &shape) ||
        shape.kind != SHAPE_FRUSTUM)
        return false;
    double stretch = vector_length(frame.head);
    Vector head =
        stretch > 0 ? vector_scale(frame.head, copysign(1, shape.size[0]) / stretch) : GLOBAL_FRAME.head;
    unit->frame = (Frame){frame.left, frame.up, head, frame.origin};
    unit->length = fabsf(shape.size[0]) * stretch;
    unit->diameter = ((double)fabsf(shape.size[1]) + fabsf(shape.size[2])) * vector_length(frame.left);
    if (visit->command.verb == VERB_SEGMENT && visit->command.form == FORM_SET)
        unit->color = OPERAND(gathering->vm, int32_t, visit->node, 2);
    return true;
}

static uint32_t add_entity(Gathering *gathering, const Visit *visit, Entity entity, Ref record) {
    Survey *survey = gathering->survey;
    Record fields = record ? AT(gathering->vm, Record, record, 0) : (Record){0};
    entity.scale = entity.parent  ? survey->entities.at[entity.parent].scale
                   : fields.scale ? fields.scale
                                  : SEGMENT_SCALE;
    entity.name = keep_string(gathering, fields.name);
    if (fields.scale == entity.scale) entity.symbol = keep_string(gathering, fields.symbol);
    uint32_t index = survey_add(survey, entity);
    vec_push(&gathering->nodes, entity.symbol ? visit->node : 0);
    if (entity.symbol) map_put(&gathering->numbers, visit->node, index);
    if (record) take_cells(gathering, index, fields.cells);
    take_fields(gathering, index, visit->owner);
    return index;
}

static WalkOrder take_node(void *context, const Visit *visit) {
    Gathering *gathering = context;
    Vm *vm = gathering->vm;
    Heritage *heritage = visit->heritage;
    const ClassNote *note = note_of(gathering, visit->node);
    bool is_instance = visit->node != visit->owner;
    if (!is_instance) gathering->owner = heritage, gathering->owner_end = *visit->end;
    if (note->features) take_features(gathering, AT(vm, Ref, visit->node, note->features));
    // The branches that hold a measured plant's scales are not the plant's own.
    Ref above = node_parent(&vm->graph, visit->node),
        record = note->record ? AT(vm, Ref, visit->node, note->record) : 0;
    if (record && above && note_of(gathering, above)->features && AT(vm, Record, record, 0).scale)
        heritage->LAST_ENTITY = 0;
    heritage->HAS_BRANCHED |= node_edge(&vm->graph, visit->node) == EDGE_BRANCH;
    Entity entity = {.parent = heritage->LAST_ENTITY, .color = -1, .frame = visit->pose.frame};
    if (!take_shape(gathering, visit, &entity) && !record) return WALK_ON;
    Vector tip = tip_of(&entity);
    if (!isfinite(tip.x + tip.y + tip.z + entity.diameter)) {
        survey_refuse(gathering->survey, NULL, "the place or size of a %s is NaN or infinite",
                      class_of(vm, visit->node)->name);
        return WALK_FAILED;
    }
    // An instantiation rule has no edges. What ends where its module ends carries the axis on.
    bool carries_on =
        is_instance && vector_length(vector_sub(tip, gathering->owner_end.origin)) <= 1e-5 * entity.length;
    bool turns_off =
        is_instance && vector_dot(entity.frame.head, vector_unit(gathering->owner_end.head)) < 0.9999;
    entity.is_branch = entity.parent && (heritage->HAS_BRANCHED || turns_off);
    *heritage = (Heritage){.LAST_ENTITY = add_entity(gathering, visit, entity, record)};
    if (carries_on) *gathering->owner = *heritage;
    return WALK_ON;
}

// What has grown on a measured entity joins its complex.
static void find_complexes(Gathering *gathering) {
    Entity *entities = gathering->survey->entities.at;
    for (uint32_t i = 1; i < gathering->nodes.count; i++) {
        Ref node = gathering->nodes.at[i];
        Ref whole =
            node ? graph_neighbour(&gathering->vm->graph, node, EDGE_REFINE, AGAINST, &(EdgeCursor){0}) : 0;
        uint32_t complex = whole ? map_get(&gathering->numbers, whole) : 0;
        entities[i].complex = complex && entities[complex].scale == entities[i].scale - 1
                                  ? complex
                                  : entities[entities[i].parent].complex;
        survey_note_component(gathering->survey, i);
    }
}

bool survey_of_graph(Survey *survey, Vm *vm) {
    Gathering gathering = {survey, vm, commands_of(vm),
                           allocate(vm->program->classes.count, sizeof(ClassNote))};
    vec_push(&gathering.nodes, 0);
    bool is_whole = turtle_walk(vm, vm->graph.root, (Visitor){take_node, &gathering, .instantiates = true});
    if (is_whole) find_complexes(&gathering);
    map_free(&gathering.numbers);
    vec_free(&gathering.nodes);
    vec_free(&gathering.text);
    free(gathering.classes);
    return is_whole && (survey->entities.count > 1 ||
                        survey_refuse(survey, NULL, "the plant has no segments or cylinders"));
}
