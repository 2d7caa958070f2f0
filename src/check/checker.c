// Drives the checking, and keeps track of what a model can reach.
#include "check/checker.h"

#include <string.h>

#include "library/native.h"

Name named(Checker *c, const char *text) { return intern_string(c->sources, text); }

static Name name_vformat(Checker *c, const char *format, va_list arguments) {
    Text text = {0};
    text_vformat(&text, format, arguments);
    Name name = intern(c->sources, text.at, text.count);
    vec_free(&text);
    return name;
}

Name name_format(Checker *c, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Name name = name_vformat(c, format, arguments);
    va_end(arguments);
    return name;
}

Tree *error_at(Checker *c, Pos pos, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Name message = name_vformat(c, format, arguments);
    va_end(arguments);
    // What concerns an unknown type follows from the error that made it so.
    if (!c->sources->errors || !strstr(message, c->error->name)) report_error(c->sources, pos, "%s", message);
    return zero_of(c, c->error);
}

Tree *error_once(Checker *c, Pos pos, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Name message = name_vformat(c, format, arguments);
    va_end(arguments);
    // The advice that follows the cause may differ from place to place.
    size_t cause = strcspn(message, ":;");
    vec_each (earlier, &c->sources->diagnostics) {
        if (strncmp(earlier->message, message, cause) != 0 || strcspn(earlier->message, ":;") != cause)
            continue;
        if (pos < earlier->pos) earlier->pos = pos;
        return zero_of(c, c->error);
    }
    return error_at(c, pos, "%s", message);
}

static Type *special_type(Checker *c, const char *name, Kind kind) {
    Type *type = arena_new(arena_of(c), Type);
    *type = (Type){.kind = kind, .name = named(c, name), .state = TYPE_DECLARED};
    return type;
}

static void select_method(Checker *c, Method *method);

static void reach_hooks(Checker *c, Type *type) {
    for (uint32_t i = 0; type->class.is_builtin && i < type->methods.count; i++) {
        Method *method = type->methods.at[i];
        if (method->selector || !find_note(method->declaration, "Hook")) continue;
        // Making an object does not call its hooks, so what they read need not be initialized before.
        select_method(c, method);
        vec_push(&c->program->hooks, (Hook){method->name, method->selector - 1});
    }
}

void checker_init(Checker *c, Sources *sources, Program *program) {
    static const char *const primitives[] = {"void", "boolean", "byte",  "short", "char",
                                             "int",  "long",    "float", "double"};
    *c = (Checker){sources, program};
    for (Kind kind = KIND_VOID; kind < KIND_REF; kind++)
        c->primitives[kind] = special_type(c, primitives[kind], kind);
    c->null = special_type(c, "null", KIND_REF);
    c->error = special_type(c, "<unknown>", KIND_REF);
    c->builtins = arena_allocate(arena_of(c), prelude_class_count * sizeof(Type *));
    vec_push(&program->rules, (RuleInfo){0});
    // In the order of their fixed ids.
    c->object = builtin(c, "Object");
    c->string = builtin(c, "String");
    c->node = builtin(c, "Node");
    Type *root = builtin(c, "RGGRoot"), *axiom = builtin(c, "Axiom"), *scratch = builtin(c, "$Scratch");
    c->string->class.element_kind = KIND_CHAR;
    scratch->class.element_kind = KIND_INT;
    note_instantiated(c, c->string);
    note_instantiated(c, root);
    note_instantiated(c, axiom);
}

void checker_add_unit(Checker *c, Ast *ast, Name class_name) {
    Unit *unit = arena_new(arena_of(c), Unit);
    unit->imports = ast->params;
    if (class_name) {
        Ast *file = ast_new(c->sources, AST_CLASS, ast->pos);
        file->name = class_name;
        file->body = ast->body;
        ast->body = file;
    }
    list_each (declaration, ast->body) {
        if (declaration->kind != AST_CLASS && declaration->kind != AST_MODULE) {
            error_at(c, declaration->pos, "outside an .rgg file, fields and methods belong in a class");
            continue;
        }
        Member *global = add_member(c, &c->globals, declaration->name);
        if (global->type)
            error_at(c, declaration->pos, "two files or classes are named %s", declaration->name);
        global->type = new_class(c, declaration->name, declaration, unit, NULL);
        name_member_classes(c, global->type);
        if (!class_name) continue;
        unit->file = global->type;
        unit->file->is_file = true;
        list_add(c, &c->files, unit->file);
    }
}

static void use(Checker *c, Method *method) {
    Methods *uses = c->body ? &c->body->method->uses : NULL;
    if (uses && (!uses->count || uses->at[uses->count - 1] != method)) list_add(c, uses, method);
}

static void enqueue(Checker *c, Method *method) {
    if (method->is_reached || method->flags & MOD_ABSTRACT) return;
    method->is_reached = true;
    resolve_signature(c, method);
    method->function.id = c->reached.count;
    list_add(c, &c->reached, method);
    bool is_initializer =
        method->role == ROLE_STATIC_INITIALIZER || method->role == ROLE_INSTANCE_INITIALIZER;
    if (is_initializer) list_add(c, &c->roots, method);
}

void reach(Checker *c, Method *method) {
    use(c, method);
    enqueue(c, method);
}

void reach_static(Checker *c, Field *field) {
    if (field->initializer) reach(c, field->initializer);
    // A static block may fill any field of its class.
    if (field->owner->last_block) reach(c, field->owner->last_block);
}

static void reach_override(Checker *c, Type *type, Method *method) {
    Method *override = is_subtype(c, type, method->owner) ? find_override(c, type, method) : NULL;
    if (!override) return;
    enqueue(c, override);
    if (override != method) list_add(c, &method->uses, override);
}

static void select_method(Checker *c, Method *method) {
    if (method->selector) return;
    resolve_signature(c, method);
    list_add(c, &c->selectors, method);
    method->selector = c->selectors.count;
    for (uint32_t i = 0; i < c->instantiated.count; i++) reach_override(c, c->instantiated.at[i], method);
}

void reach_virtually(Checker *c, Method *method) {
    use(c, method);
    select_method(c, method);
}

void note_instantiated(Checker *c, Type *type) {
    if (type->is_instantiated || type == c->error) return;
    type->is_instantiated = true;
    declare_members(c, type);
    for (Type *super = type; super; super = super->super) reach_hooks(c, super);
    list_add(c, &c->instantiated, type);
    for (uint32_t i = 0; i < c->selectors.count; i++) reach_override(c, type, c->selectors.at[i]);
}

static void reach_all_of(Checker *c, Type *type) {
    declare_members(c, type);
    check_inheritance(c, type);
    if (type->declaration->kind == AST_MODULE) note_instantiated(c, type);
    for (uint32_t i = 0; i < type->fields.count; i++) {
        Field *field = type->fields.at[i];
        Type *held = field_type(c, field)->element ? field->type->element : field->type;
        bool may_keep = !(field->flags & (MOD_STATIC | MOD_FINAL | MOD_TRANSIENT)) && is_node(c, type);
        c->program->has_node_fields |= may_keep && is_node(c, held);
    }
    for (uint32_t i = 0; i < type->initializers.count; i++) enqueue(c, type->initializers.at[i]);
    for (uint32_t i = 0; i < type->methods.count; i++) {
        Method *method = type->methods.at[i];
        resolve_signature(c, method);
        // A made-up constructor that nobody calls must not be blamed for the lack of one to call.
        if (method->role != ROLE_DEFAULT_CONSTRUCTOR || !type->methods.at[0]->overload) enqueue(c, method);
    }
}

void check_class_now(Checker *c, Type *type) {
    reach_all_of(c, type);
    for (uint32_t i = 0; i < type->methods.count; i++)
        if (type->methods.at[i]->is_reached) check_method(c, type->methods.at[i]);
    for (Member *member = type->members; member; member = member->hh.next)
        if (member->type) check_class_now(c, member->type);
}

void checker_check_model(Checker *c) {
    for (uint32_t id = 0, count = c->types.count; id < count; id++)
        if (!c->types.at[id]->class.is_builtin && c->types.at[id]->declaration)
            reach_all_of(c, c->types.at[id]);
}

Method *checker_add_expression(Checker *c, Type *type, Ast *expression) {
    Method *method = new_method(c, type, named(c, "expression"), ROLE_EXPRESSION, expression, 0);
    enqueue(c, method);
    return method;
}

typedef struct {
    Method *method;
    uint32_t next_use;
} Visit;

// A static block must not overtake an initializer above it that is waiting for its own turn.
static bool is_too_early(const Method *block, const Visit *path, size_t depth) {
    for (size_t i = 0; block->role == ROLE_STATIC_INITIALIZER && !block->field && i < depth; i++) {
        const Method *waiting = path[i].method;
        if (waiting->role == ROLE_STATIC_INITIALIZER && waiting->owner == block->owner &&
            waiting->declaration->pos < block->declaration->pos)
            return true;
    }
    return false;
}

// An initializer runs after those whose fields it may read, and otherwise in textual order.
static void order_initializers(Checker *c, Method *root) {
    VEC(Visit) path = {0};
    if (!root->is_ordered) vec_push(&path, (Visit){root});
    root->is_ordered = true;
    while (path.count) {
        Visit *visit = &vec_last(&path);
        Method *method = visit->method;
        if (visit->next_use < method->uses.count) {
            Method *used = method->uses.at[visit->next_use++];
            // An instance comes after its statics, whatever the methods that they call might use.
            bool waits = used->role == ROLE_INSTANCE_INITIALIZER && root->role != ROLE_INSTANCE_INITIALIZER &&
                         path.count > 1;
            if (used->is_ordered || waits || is_too_early(used, path.at, path.count)) continue;
            used->is_ordered = true;
            vec_push(&path, (Visit){used});
            continue;
        }
        bool is_initializer =
            method->role == ROLE_STATIC_INITIALIZER || method->role == ROLE_INSTANCE_INITIALIZER;
        if (is_initializer) list_add(c, &c->initializers, method);
        path.count--;
    }
    vec_free(&path);
}

void checker_finish(Checker *c) {
    while (c->checked < c->reached.count || c->overridden.count) {
        if (c->checked < c->reached.count)
            check_method(c, c->reached.at[c->checked++]);
        else
            reach_virtually(c, c->overridden.at[--c->overridden.count]);
    }
    // The library's own statics first, since natives and hooks may read them at any time.
    for (uint32_t i = 0; i < c->roots.count; i++)
        if (c->roots.at[i]->owner->class.is_builtin) order_initializers(c, c->roots.at[i]);
    // Then file by file, its statics and its instance, whose initializers may fill what later files read.
    Method *instance = NULL;
    for (uint32_t i = 0; i < c->roots.count; i++) {
        Method *root = c->roots.at[i];
        if (instance && !root->owner->class.is_builtin && root->owner->unit != instance->owner->unit)
            order_initializers(c, instance);
        if (root->role == ROLE_INSTANCE_INITIALIZER)
            instance = root;
        else
            order_initializers(c, root);
    }
    if (instance) order_initializers(c, instance);
    c->roots.count = 0;
    c->reads.count = 0;
}
