// Variables: scopes, fields, properties, and what local classes capture.
#include <string.h>

#include "base/guard.h"
#include "base/suggestion.h"
#include "check/checker.h"

// Names are looked for from the innermost outward.
enum { MAX_BINDINGS = 5000 };

void add_binding(Checker *c, Name name, Local *local, Type *type) {
    int depth = c->body->scope ? c->body->scope->depth + 1 : 1;
    if (depth > MAX_BINDINGS)
        fail("at most %d variables can be in scope at once: use an array", MAX_BINDINGS);
    c->body->scope =
        arena_copy(arena_of(c), &(Binding){name, local, type, c->body->scope, depth}, sizeof(Binding));
}

Local *find_local(Checker *c, Name name) {
    for (Binding *binding = c->body->scope; binding; binding = binding->outer)
        if (binding->name == name && binding->local) return binding->local;
    return NULL;
}

Local *declare_local(Checker *c, Name name, Type *type, Pos pos) {
    Local *earlier = find_local(c, name);
    if (earlier && earlier->method == c->body->method && name[0] != '$')
        error_at(c, pos, "there is already a variable %s here: choose another name", name);
    if (type->kind == KIND_VOID) type = error_at(c, pos, "a variable cannot be void")->type;
    Local *local = new_local(c, name, type);
    add_binding(c, name, local, NULL);
    return local;
}

Field *capture(Checker *c, Type *type, Local *local) {
    for (uint32_t i = 0; i < type->fields.count; i++)
        if (type->fields.at[i]->captured == local) return type->fields.at[i];
    Field *copy = add_field(c, type, named(c, "$captured"), NULL, local->type, MOD_FINAL);
    copy->captured = local;
    return copy;
}

Tree *use_local(Checker *c, Local *local) {
    list_add(c, &c->reads, local);
    if (local->method == c->body->method) return local_tree(c, local);
    Type *type = c->body->type;
    if (!type->is_local || !c->body->self)
        return error_at(c, c->pos, "the variable %s cannot be reached from here", local->name);
    return field_tree(c, local_tree(c, c->body->self), capture(c, type, local));
}

Tree *enclosing_instance(Checker *c, Type *wanted) {
    Tree *instance = c->body->self ? local_tree(c, c->body->self) : NULL;
    for (Type *type = c->body->type; instance && !is_subtype(c, type, wanted); type = type->outer)
        instance = type->outer_instance ? field_tree(c, instance, type->outer_instance) : NULL;
    return instance;
}

static Tree *static_tree(Checker *c, Field *field) {
    Ast *value = field->declaration ? field->declaration->init : NULL;
    // The model's own constants are never folded, since they can be set from outside.
    if (field->owner->class.is_builtin && field->flags & MOD_FINAL && value && value->kind == AST_LITERAL &&
        value->op != LITERAL_STRING)
        return convert(c, check_expression(c, value), field_type(c, field));
    reach_static(c, field);
    return field_tree(c, NULL, field);
}

// Private fields of the library are not the model's business, and must not take its names.
static Field *accessible_field(Checker *c, Type *type, Name name) {
    Field *field = find_field(c, type, name);
    bool is_hidden = field && field->flags & MOD_PRIVATE && field->owner->class.is_builtin &&
                     !c->body->type->class.is_builtin;
    return is_hidden ? NULL : field;
}

static Method *accessor(Checker *c, Type *type, const char *verb, Name name, Type *value) {
    Methods methods = {0};
    collect_methods(
        c, type, name_format(c, "%s%c%s", verb, name[0] >= 'a' ? name[0] - 32 : name[0], name + 1), &methods);
    return choose_overload(c, methods, value ? TREES(c, zero_of(c, value)) : NO_ARGUMENTS);
}

Method *find_getter(Checker *c, Type *type, Name name) {
    Method *getter = accessor(c, type, "get", name, NULL);
    if (!getter) getter = accessor(c, type, "is", name, NULL);
    return getter && getter->owner->class.is_builtin && !(getter->flags & (MOD_STATIC | IS_GENERATOR))
               ? getter
               : NULL;
}

Tree *find_property(Checker *c, Tree *object, Name name, bool by_accessors) {
    Field *field = accessible_field(c, object->type, name);
    if (field && field->flags & MOD_STATIC)
        return leaves_locals_alone(object) ? static_tree(c, field)
                                           : SEQUENCE(c, object, static_tree(c, field));
    if (field) return field_tree(c, object, field);
    Method *getter = by_accessors ? find_getter(c, object->type, name) : NULL;
    if (!getter) return NULL;
    Tree *tree = call(c, getter, object, NO_ARGUMENTS);
    if (tree->kind == TREE_CALL) tree->setter = accessor(c, object->type, "set", name, getter->result);
    return tree;
}

static Tree *find_static(Checker *c, Type *type, Name name) {
    Field *field = accessible_field(c, type, name);
    if (field && field->flags & MOD_STATIC) return static_tree(c, field);
    Types parts =
        type->class.is_builtin && !strcmp(type->name, "Library") ? implicit_classes(c, name) : (Types){0};
    for (uint32_t i = 0; i < parts.count; i++)
        if ((field = accessible_field(c, parts.at[i], name)) && field->flags & MOD_STATIC)
            return static_tree(c, field);
    return NULL;
}

// Searches the bindings from `scope` up to those of the class around.
static Tree *find_bound(Checker *c, Binding *scope, const Type *type, Name name) {
    for (; scope && scope != type->scope; scope = scope->outer) {
        if (!scope->local) continue;
        if (scope->name == name) return use_local(c, scope->local);
        if (!scope->name && accessible_field(c, scope->local->type, name))
            return find_property(c, use_local(c, scope->local), name, false);
    }
    return NULL;
}

Tree *find_variable(Checker *c, Name name) {
    Binding *scope = c->body->scope;
    Field *unreachable = NULL;
    for (Type *type = c->body->type; type; scope = type->scope, type = type->outer) {
        Tree *found = find_bound(c, scope, type, name);
        if (found) return found;
        Field *field = accessible_field(c, type, name);
        if (!field) continue;
        if (field->flags & MOD_STATIC) return static_tree(c, field);
        Tree *instance = enclosing_instance(c, type);
        if (instance) return field_tree(c, instance, field);
        if (!unreachable) unreachable = field;
    }
    Types sources = static_sources(c, c->body->type->unit, name);
    for (uint32_t i = 0; i < sources.count; i++) {
        Tree *found = find_static(c, sources.at[i], name);
        if (found) return found;
    }
    if (!unreachable || find_type(c, c->body->type, c->body->scope, name)) return NULL;
    return error_at(
        c, c->pos,
        "%s belongs to the instance of %s, which this code does not see: declare it `static` or `const`",
        name, unreachable->owner->name);
}

static Name dotted_path(Checker *c, const Ast *ast) {
    if (ast->flags & IS_ENCLOSED || (ast->kind != AST_NAME && ast->kind != AST_SELECT)) return NULL;
    if (ast->kind == AST_NAME) return ast->name;
    Name prefix = dotted_path(c, ast->left);
    return prefix ? name_format(c, "%s.%s", prefix, ast->name) : NULL;
}

Type *as_type(Checker *c, Ast *ast) {
    Name path = dotted_path(c, ast);
    return path ? find_dotted_type(c, c->body->type, c->body->scope, path) : NULL;
}

static Ast *first_part(Ast *ast) {
    while (ast->kind == AST_SELECT) ast = ast->left;
    return ast;
}

// By its spelling, unless it is more likely a misspelt variable.
static bool may_be_class(Checker *c, Name name) {
    if (name[0] < 'A' || name[0] > 'Z' || !strpbrk(name, "aeiouy") || c->body->type->is_incomplete)
        return false;
    Suggestion suggestion = {.wanted = name};
    suggest_visible(c, &suggestion, false);
    return !suggestion.best;
}

Type *as_qualifier(Checker *c, Ast *ast) {
    Ast *first = first_part(ast);
    if (first->kind != AST_NAME) return NULL;
    Tree *variable = find_variable(c, first->name);
    if (variable && variable->type->kind == KIND_REF) return NULL;
    // A file that is named after a built-in class is meant where its statics are asked for.
    Type *type = as_type(c, ast);
    if (type || variable || find_type(c, c->body->type, c->body->scope, first->name)) return type;
    // A class that we lack is reported alike wherever it stands, and so only once.
    bool is_class = ast == first ? may_be_class(c, ast->name)
                                 : first->name[0] >= 'a' && ast->name[0] <= 'Z' && ast->left != first;
    if (!is_class || !dotted_path(c, ast)) return NULL;
    report_missing_type(c, c->body->type, first->pos, dotted_path(c, ast), false);
    return c->error;
}

void suggest_members(Checker *c, Suggestion *suggestion, Type *type, bool methods) {
    for (; type; type = type->super) {
        declare_members(c, type);
        for (Member *member = type->members; member; member = member->hh.next) {
            uint32_t flags = methods         ? member->methods ? member->methods->flags : 0
                             : member->field ? member->field->flags
                                             : 0;
            bool is_internal = member->name[0] == '$' || member->name[0] == '<' ||
                               (flags & MOD_PRIVATE && type->class.is_builtin);
            if (!is_internal && (methods ? member->methods != NULL : member->field != NULL))
                suggest(suggestion, member->name);
        }
    }
}

void suggest_visible(Checker *c, Suggestion *suggestion, bool methods) {
    for (Binding *binding = c->body->scope; binding; binding = binding->outer) {
        if (binding->name && !methods) suggest(suggestion, binding->name);
        if (!binding->name) suggest_members(c, suggestion, binding->local->type, methods);
    }
    for (Type *type = c->body->type; type; type = type->outer) suggest_members(c, suggestion, type, methods);
    if (methods) suggest_aggregates(suggestion);
    Types sources = static_sources(c, c->body->type->unit, NULL);
    for (uint32_t i = 0; i < sources.count; i++) suggest_members(c, suggestion, sources.at[i], methods);
}

const char *hint(Checker *c, const Suggestion *suggestion) {
    return suggestion->best && strcmp(suggestion->best, suggestion->wanted) != 0
               ? name_format(c, "; did you mean %s?", suggestion->best)
               : "";
}

Tree *check_name(Checker *c, Ast *ast) {
    Tree *found = find_variable(c, ast->name);
    for (Binding *binding = c->body->scope; binding && !found; binding = binding->outer)
        if (!binding->name) found = find_property(c, use_local(c, binding->local), ast->name, true);
    if (!found && c->body->self) found = find_property(c, local_tree(c, c->body->self), ast->name, true);
    if (found) return found;
    if (c->body->type->is_incomplete) return zero_of(c, c->error);
    if (as_type(c, ast))
        return error_at(
            c, ast->pos,
            "%s is a type, not a value: `new %s(...)` makes one, and `(* %s *)` finds those in the graph",
            ast->name, ast->name, ast->name);
    if ((found = report_missing_import(c, ast->name))) return found;
    Suggestion suggestion = {.wanted = ast->name};
    suggest_visible(c, &suggestion, false);
    return error_once(c, ast->pos, "no variable %s%s", ast->name,
                      suggestion.best ? hint(c, &suggestion) : ": declare it first");
}

static Tree *report_no_field(Checker *c, Type *type, Name name) {
    if (type == c->error || type->is_incomplete) return zero_of(c, c->error);
    Methods methods = {0};
    collect_methods(c, type, name, &methods);
    if (methods.count)
        return error_at(c, c->pos, "%s is a method of %s: write `%s()`", name, type->name, name);
    Suggestion suggestion = {.wanted = name};
    suggest_members(c, &suggestion, type, false);
    return error_once(c, c->pos, "%s has no field %s%s", type->name, name, hint(c, &suggestion));
}

Tree *check_select(Checker *c, Ast *ast) {
    Type *type = as_qualifier(c, ast->left);
    if (type) {
        Member *file = ast->left->kind == AST_NAME ? find_member(c->globals, ast->left->name) : NULL;
        Tree *found = find_static(c, type, ast->name);
        if (!found && file) found = find_static(c, file->type, ast->name);
        if (!found && find_field(c, type, ast->name))
            return error_at(c, ast->pos, "%s is not static, so it needs an instance of %s", ast->name,
                            type->name);
        return found ? found : report_no_field(c, type, ast->name);
    }
    Tree *object = check_expression(c, ast->left);
    if (object->type->element && !strcmp(ast->name, "length"))
        return operation(c, DO_LENGTH, PRIMITIVE(c, INT), object, NULL);
    Tree *found = find_property(c, object, ast->name, true);
    return found ? found : report_no_field(c, object->type, ast->name);
}
