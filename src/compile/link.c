#include <string.h>

#include "base/unicode.h"
#include "compile/compile.h"
#include "library/native.h"

static NativeFunction find_native(Checker *c, const Method *method) {
    Name name = name_format(c, "%s.%s", method->owner->name, method->name);
    for (const Native *const *table = native_tables; *table; table++)
        for (const Native *native = *table; native->name; native++)
            if (!strcmp(native->name, name)) return native->function;
    error_at(c, method->declaration->pos, "the library lacks the native method %s", name);
    return NULL;
}

// An instruction that stands for a method needs a function around it where that is called virtually.
static Tree *wrap_instruction(Checker *c, Method *method) {
    Body body = {method, method->owner};
    c->body = &body;
    Trees arguments = {0};
    bool has_self = !(method->flags & MOD_STATIC);
    for (uint32_t i = has_self; i < method->locals.count; i++)
        list_add(c, &arguments, local_tree(c, method->locals.at[i]));
    Tree *result = call(c, method, has_self ? local_tree(c, method->locals.at[0]) : NULL, arguments);
    c->body = NULL;
    return new_tree(c, TREE_RETURN, NULL, result, NULL);
}

static void link_method(Checker *c, Method *method) {
    Function *function = &method->function;
    bool is_constructor = method->name[0] == '<';
    function->name = is_constructor ? method->owner->name : method->name;
    function->is_builtin = method->owner->class.is_builtin;
    function->is_generator = method->flags & IS_GENERATOR;
    function->parameter_count = method->locals.count;
    uint8_t *kinds = arena_allocate(arena_of(c), method->locals.count);
    for (uint32_t i = 0; i < method->locals.count; i++) kinds[i] = (uint8_t)method->locals.at[i]->type->kind;
    function->parameter_kinds = kinds;
    if (!method->body && method->owner->class.is_builtin && find_note(method->declaration, "Op"))
        method->body = wrap_instruction(c, method);
    if (method->body) find_last_renewals(c, method);
    if (method->body)
        emit_method(c, method);
    else if (method->flags & MOD_NATIVE)
        function->native = find_native(c, method);
    vec_push(&c->program->functions, function);
}

// Resolving a built-in field's type could load further classes, and its kind is all that is needed.
static Kind kind_of(Checker *c, const Field *field) {
    if (field->type) return field->type->kind;
    const Ast *type = field->declaration->type;
    for (Kind kind = KIND_BOOLEAN; kind < KIND_REF && !type->dimensions; kind++)
        if (c->primitives[kind]->name == type->name) return kind;
    return KIND_REF;
}

static FieldInfo describe_field(Checker *c, const Field *field) {
    Type *held = field->type && field->type->element ? field->type->element : field->type;
    bool is_builtin = field->owner->class.is_builtin;
    return (FieldInfo){field->name, field->offset, kind_of(c, field),
                       .keeps_nodes = !is_builtin && !(field->flags & (MOD_FINAL | MOD_TRANSIENT)) && held &&
                                      is_node(c, held),
                       .is_private = field->name[0] == '$' || (is_builtin && field->flags & MOD_PRIVATE)};
}

static void link_fields(Checker *c, Type *type) {
    Class *class = &type->class;
    uint32_t inherited = class->super ? class->super->field_count : 0;
    FieldInfo *fields = arena_allocate(arena_of(c), (inherited + type->fields.count) * sizeof(FieldInfo));
    if (inherited) memcpy(fields, class->super->fields, inherited * sizeof(FieldInfo));
    class->fields = fields;
    class->field_count = inherited;
    for (uint32_t i = 0; i < type->fields.count; i++)
        if (!(type->fields.at[i]->flags & MOD_STATIC))
            fields[class->field_count++] = describe_field(c, type->fields.at[i]);
    const Pattern *longest = NULL;
    for (uint32_t i = 0; i < type->patterns.count; i++)
        if (!longest || type->patterns.at[i].positions.count > longest->positions.count)
            longest = &type->patterns.at[i];
    FieldInfo *parameters =
        arena_allocate(arena_of(c), (longest ? longest->positions.count : 0) * sizeof(FieldInfo));
    class->parameters = parameters;
    for (uint32_t i = 0; longest && i < longest->positions.count; i++) {
        const FieldInfo *field = class_field(class, longest->positions.at[i]->name);
        if (field) parameters[class->parameter_count++] = *field;
    }
}

static void link_command(Checker *c, Type *type) {
    Class *class = &type->class;
    Ast *note = class->is_builtin ? find_note(type->declaration, "Turtle") : NULL;
    if (!note && class->super) {
        class->command = class->super->command;
        memcpy(class->operands, class->super->operands, sizeof class->operands);
    }
    if (!note) return;
    Text command = {0};
    text_utf16(&command, note->args->value.string.units, note->args->value.string.length);
    class->command = arena_string(arena_of(c), command.at, command.count);
    vec_free(&command);
    uint32_t count = 0;
    list_each (operand, note->args->next)
        class->operands[count++] = class_field(class, operand->name)->offset;
}

static void collect_interfaces(Checker *c, const Type *type, Types *all) {
    for (; type; type = type->super)
        for (uint32_t i = 0; i < type->interfaces.count; i++) {
            list_add(c, all, type->interfaces.at[i]);
            collect_interfaces(c, type->interfaces.at[i], all);
        }
}

static void link_class(Checker *c, Type *type) {
    Class *class = &type->class;
    if (class->lineage) return;
    if (type->super) link_class(c, type->super);
    class->super = type->super ? &type->super->class : NULL;
    class->element = type->element && type->element->kind == KIND_REF ? &type->element->class : NULL;
    class->lineage = arena_allocate(arena_of(c), (class->depth + 1) * sizeof(Class *));
    for (const Class *ancestor = class; ancestor; ancestor = ancestor->super)
        class->lineage[ancestor->depth] = ancestor;
    Types interfaces = {0};
    collect_interfaces(c, type, &interfaces);
    class->interfaces = arena_allocate(arena_of(c), (interfaces.count + 1) * sizeof(Class *));
    for (uint32_t i = 0; i < interfaces.count; i++) class->interfaces[i] = &interfaces.at[i]->class;
    link_fields(c, type);
    link_command(c, type);
}

static void link_dispatch(Checker *c, Type *type) {
    const Function **dispatch = arena_allocate(arena_of(c), c->selectors.count * sizeof(Function *));
    for (uint32_t i = 0; i < c->selectors.count; i++) {
        Method *method = c->selectors.at[i];
        Method *override = is_subtype(c, type, method->owner) ? find_override(c, type, method) : NULL;
        if (override) dispatch[i] = &override->function;
    }
    type->class.dispatch = dispatch;
}

void link_program(Checker *c) {
    Program *program = c->program;
    bool has_grown = c->selectors.count != program->selector_count;
    for (uint32_t i = 0; i < c->instantiated.count; i++)
        if (has_grown || !c->instantiated.at[i]->class.dispatch) link_dispatch(c, c->instantiated.at[i]);
    program->selector_count = c->selectors.count;
    while (program->classes.count < c->types.count) {
        Type *type = c->types.at[program->classes.count];
        declare_members(c, type);
        link_class(c, type);
        vec_push(&program->classes, &type->class);
    }
    for (size_t id = CLASS_SCRATCH + 1; id < program->classes.count; id++) {
        Class *class = &c->types.at[id]->class;
        if (!class->size && !class->is_interface && !class->element_kind) class->size = 4;
    }
    while (program->functions.count < c->reached.count)
        link_method(c, c->reached.at[program->functions.count]);
}
