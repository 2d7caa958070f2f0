// The nodes of a class, as an array for each field.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/handles.h"
#include "turtle/census.h"
#include "turtle/query.h"

enum { ID, PARENT, POSITION, HEAD, END, FIXED_ARRAYS };
static const char *const FIXED_NAMES[] = {"id", "parent", "position", "head", "end"};

typedef struct {
    const char *type;
    XylemArrayTaker *take;
    void *context;
    Census census;
    VEC(Ref) nodes;
    void *data; // has room for three vectors of each node
} Request;

// A model's own class hides a built-in one.
static const Class *class_named(const Program *program, const char *name) {
    const Class *found = NULL;
    vec_each (class, &program->classes)
        if ((*class)->is_node && !strcmp((*class)->name, name) && (!found || found->is_builtin))
            found = *class;
    return found;
}

static void give_ids(Request *request, const Graph *graph) {
    int32_t *ids = request->data;
    for (int array = ID; array <= PARENT; array++) {
        for (size_t i = 0; i < request->nodes.count; i++) {
            Ref node = array == ID ? request->nodes.at[i] : node_parent(graph, request->nodes.at[i]);
            ids[i] = node ? (int32_t)map_get(&request->census.numbers, node) - 1 : -1;
        }
        request->take(request->context,
                      &(XylemArray){FIXED_NAMES[array], "i4", 1, {request->nodes.count}, ids});
    }
}

static bool give_frames(Request *request, Vm *vm) {
    size_t count = request->nodes.count;
    Vector *vectors = request->data;
    for (size_t i = 0; i < count; i++) {
        Sighting sighting;
        if (!query_node(vm, request->nodes.at[i], &sighting)) return false;
        vectors[i] = sighting.pose.frame.origin;
        vectors[count + i] = sighting.pose.frame.head;
        vectors[2 * count + i] = sighting.end.origin;
    }
    for (int array = POSITION; array <= END; array++, vectors += count)
        request->take(request->context, &(XylemArray){FIXED_NAMES[array], "f8", 2, {count, 3}, vectors});
    return true;
}

static void give_field(Request *request, const Vm *vm, const FieldInfo *field) {
    Kind kind = field->kind;
    size_t size = kind == KIND_BOOLEAN ? 1 : field_size(kind);
    for (size_t i = 0; i < request->nodes.count; i++)
        memcpy((char *)request->data + i * size, &AT(vm, char, request->nodes.at[i], field->offset), size);
    Text name = {0};
    for (int array = 0; array < FIXED_ARRAYS; array++)
        if (!strcmp(FIXED_NAMES[array], field->name)) text_add(&name, "field.");
    text_add(&name, field->name);
    char type[] = {kind == KIND_BOOLEAN ? 'b' : kind >= KIND_FLOAT ? 'f' : 'i', (char)('0' + size), 0};
    request->take(request->context, &(XylemArray){name.at, type, 1, {request->nodes.count}, request->data});
    vec_free(&name);
}

static XylemStatus nodes_body(XylemSimulation *simulation, void *context) {
    Request *request = context;
    Vm *vm = &simulation->vm;
    const Class *class = request->type ? class_named(vm->program, request->type) : vm->classes[CLASS_NODE];
    if (!class)
        return misuse(simulation, "%s is not the simple name of a module or class of nodes", request->type);
    if (!simulation_advance(simulation, STAGE_STARTED)) return XYLEM_FAILED;
    census_take(&request->census, &vm->graph, vm->graph.root);
    vec_each (node, &request->census.nodes)
        if (class_extends(class_of(vm, *node), class)) vec_push(&request->nodes, *node);
    request->data = allocate(request->nodes.count + 1, 3 * sizeof(Vector));
    give_ids(request, &vm->graph);
    if (!give_frames(request, vm)) return XYLEM_FAILED;
    for (const FieldInfo *field = class->fields; field < class->fields + class->field_count; field++)
        if (field->kind != KIND_REF && !field->is_private && class_field(class, field->name) == field)
            give_field(request, vm, field);
    return XYLEM_OK;
}

// A built-in class joins the program only once something names it. A wrong name gets the compiler's advice.
static XylemStatus mention(XylemSimulation *simulation, const char *type) {
    char query[256];
    snprintf(query, sizeof query, "count((* %.200s *))", type);
    return xylem_check_expression(simulation, query);
}

XylemStatus xylem_nodes(XylemSimulation *simulation, const char *type, XylemArrayTaker *take, void *context) {
    Request request = {type, take, context};
    XylemStatus status = type ? mention(simulation, type) : XYLEM_OK;
    if (!status) status = simulation_enter(simulation, nodes_body, &request);
    census_free(&request.census);
    vec_free(&request.nodes);
    free(request.data);
    return status;
}
