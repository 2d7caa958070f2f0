// Each node carries its place in a transform of its own, so that edges join the plant's parts directly.
#include <stdlib.h>
#include <string.h>

#include "measured/survey_graph.h"
#include "turtle/command.h"

typedef struct {
    const Survey *survey;
    Vm *vm;
    Patterns patterns;
    Ref *nodes;                 // by entity
    Ref *records;               // by entity
    Ref *names;                 // by feature
    uint32_t generation, order; // features
} Building;

static Ref string_of(Vm *vm, const char *text) { return text ? vm_string(vm, text, strlen(text)) : 0; }
static uint32_t offset_of(const Vm *vm, Ref object, const char *field) {
    return class_field(class_of(vm, object), field)->offset;
}

static void set_string(Vm *vm, Ref array, size_t index, Ref string) {
    vm_store(vm, array, ARRAY_HEADER + index * sizeof(Ref), string);
}

static Ref new_strings(const Building *building, size_t count) {
    return heap_new_array(&building->vm->heap, class_of(building->vm, building->patterns.strings), count);
}

static Ref cells_of(const Building *building, uint32_t entity) {
    const Survey *survey = building->survey;
    size_t count = 0, observations = 0;
    each_attribute(attribute, survey, entity) count++, observations = attribute->observation;
    if (!count) return building->patterns.strings;
    Ref cells = new_strings(building, 2 * (count + observations));
    count = 0;
    each_attribute(attribute, survey, entity) {
        size_t place = 2 * (count++ + attribute->observation);
        set_string(building->vm, cells, place, building->names[attribute->feature]);
        set_string(building->vm, cells, place + 1, string_of(building->vm, attribute->value));
    }
    return cells;
}

static int32_t count_or(const Building *building, uint32_t entity, uint32_t feature, int32_t otherwise) {
    double count = survey_number(building->survey, entity, feature);
    return count >= 0 && count < 1e9 ? (int32_t)count : otherwise;
}

static Ref new_record(const Building *building, uint32_t index) {
    Vm *vm = building->vm;
    const Entity *entity = &building->survey->entities.at[index];
    Ref record = building->records[index] = vm_clone(vm, building->patterns.record);
    vm_store(vm, record, offsetof(Record, name), string_of(vm, entity->name));
    vm_store(vm, record, offsetof(Record, symbol), string_of(vm, entity->symbol));
    vm_store(vm, record, offsetof(Record, cells), cells_of(building, index));
    Record *fields = &AT(vm, Record, record, 0),
           mother = AT(vm, Record, building->records[entity->parent], 0);
    fields->scale = entity->scale;
    fields->order =
        count_or(building, index, building->order, entity->parent ? mother.order + entity->is_branch : 0);
    fields->generation = count_or(building, index, building->generation, mother.generation + 1);
    return record;
}

// Copies a pattern to `frame`, as a child of an entity's node.
static Ref add_node(const Building *building, Ref pattern, uint32_t parent, int32_t edge,
                    const Frame *frame) {
    Vm *vm = building->vm;
    const Entity *above = &building->survey->entities.at[parent];
    Frame from = parent ? above->frame : GLOBAL_FRAME;
    if (parent && !above->end) frame_advance(&from, (float)above->length);
    Ref node = vm_clone(vm, pattern), look = vm_clone(vm, building->patterns.look),
        matrix = vm_clone(vm, building->patterns.matrix);
    Vector rows[] = {from.left, from.up, from.head},
           columns[] = {frame->left, frame->up, frame->head, vector_sub(frame->origin, from.origin)};
    for (int i = 0; i < 12; i++) AT(vm, Double4, matrix, 8 * i) = vector_dot(rows[i / 4], columns[i % 4]);
    vm_store(vm, look, offsetof(Look, shader), AT(vm, Ref, pattern, LOOK_OFFSET));
    vm_store(vm, look, offsetof(Look, matrix), matrix);
    vm_store(vm, node, LOOK_OFFSET, look);
    graph_append_new(&vm->graph, building->nodes[parent], node, edge);
    return node;
}

static void add_entities(const Building *building) {
    Vm *vm = building->vm;
    Ref patterns[] = {building->patterns.unit, building->patterns.complex};
    uint32_t records[] = {offset_of(vm, patterns[0], "$record"), offset_of(vm, patterns[1], "$record")};
    for (uint32_t i = 1; i < building->survey->entities.count; i++) {
        const Entity *entity = &building->survey->entities.at[i];
        bool is_complex = entity->end;
        Ref node = building->nodes[i] =
            add_node(building, patterns[is_complex], entity->parent,
                     entity->is_branch || !entity->parent ? EDGE_BRANCH : EDGE_SUCCESSOR, &entity->frame);
        vm_store(vm, node, records[is_complex], new_record(building, i));
        if (entity->complex) graph_connect(&vm->graph, building->nodes[entity->complex], node, EDGE_REFINE);
        if (is_complex) continue;
        OPERAND(vm, float, node, 0) = (float)entity->length;
        OPERAND(vm, float, node, 1) = (float)entity->diameter;
        OPERAND(vm, int32_t, node, 2) = entity->color;
    }
}

void survey_to_graph(const Survey *survey, Vm *vm, Ref plant, Patterns patterns) {
    size_t count = survey->entities.count;
    Building building = {survey,
                         vm,
                         patterns,
                         allocate(count, sizeof(Ref)),
                         allocate(count, sizeof(Ref)),
                         allocate(survey->features.count, sizeof(Ref)),
                         survey_find(survey, "generation"),
                         survey_find(survey, "order")};
    building.nodes[0] = plant, building.records[0] = patterns.record;
    Ref features = new_strings(&building, 2 * (survey->features.count - 1));
    vm_store(vm, plant, offset_of(vm, plant, "$features"), features);
    for (size_t i = 1; i < survey->features.count; i++) {
        set_string(vm, features, 2 * i - 2, building.names[i] = string_of(vm, survey->features.at[i].name));
        set_string(vm, features, 2 * i - 1, string_of(vm, survey->features.at[i].type));
    }
    add_entities(&building);
    vec_each (blade, &survey->blades) {
        Ref leaf = add_node(&building, patterns.leaf, blade->unit, EDGE_BRANCH, &blade->frame);
        OPERAND(vm, float, leaf, 0) = (float)blade->length;
        OPERAND(vm, float, leaf, 1) = (float)blade->breadth;
    }
    free(building.nodes);
    free(building.records);
    free(building.names);
}

void survey_tell(Survey *survey, Vm *vm, const char *path) {
    for (const char *line = text_string(&survey->warnings); *line; line = strchr(line, '\n') + 1)
        vm_notice(vm, "%s: warning: %.*s", path, (int)strcspn(line, "\n"), line);
}
