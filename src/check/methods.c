// The bodies of methods, constructors and initializers.
#include <string.h>

#include "check/checker.h"

static Tree *self(Checker *c) { return local_tree(c, c->body->self); }

// A value from outside takes the place of the declared one before anything can read it.
static Tree *initialize_field(Checker *c, Field *field) {
    Ast *variable = field->declaration;
    c->pos = variable->pos;
    Tree *object = field->flags & MOD_STATIC ? NULL : self(c), *store = NULL, *override = NULL;
    Binding *scope = c->body->scope;
    if (variable->init)
        store = assign(c, field_tree(c, object, field),
                       check_initializer(c, variable->init, field_type(c, field)));
    c->body->scope = scope;
    if (field->parameter)
        override = call_builtin(
            c, "RGG", "$override",
            TREES(c, integer(c, (int32_t)field->parameter - 1), object ? object : zero_of(c, c->null)));
    return scoped(c, SEQUENCE(c, store, override, nothing(c)));
}

// Initializers see the fields, not the constructor's parameters.
static Tree *initialize_fields(Checker *c) {
    Type *type = c->body->type;
    Binding *scope = c->body->scope;
    c->body->scope = type->scope;
    Trees steps = {0};
    list_each (member, type->declaration->body) {
        if (member->kind == AST_INITIALIZER && !(member->flags & MOD_STATIC))
            list_add(c, &steps, check_statement(c, member->body));
        Ast *variable = member->kind == AST_LOCALS     ? member->body
                        : member->kind == AST_VARIABLE ? member
                                                       : NULL;
        for (; variable; variable = member->kind == AST_LOCALS ? variable->next : NULL) {
            Field *field = find_member(type->members, variable->name)->field;
            if (!(field->flags & MOD_STATIC) && field->declaration == variable)
                list_add(c, &steps, initialize_field(c, field));
        }
    }
    c->body->scope = scope;
    return sequence(c, steps);
}

static Tree *call_constructor(Checker *c, Type *type, Trees arguments) {
    if (!type || c->body->type->is_incomplete) return nothing(c);
    Methods constructors = {0};
    collect_methods(c, type, named(c, "<init>"), &constructors);
    Method *constructor = choose_overload(c, constructors, arguments);
    if (!constructor) return report_no_overload(c, type->name, constructors, arguments);
    return type == c->object ? nothing(c) : call(c, constructor, self(c), arguments);
}

static Trees check_constructor_arguments(Checker *c, Ast *arguments) {
    Trees trees = {0};
    list_each (argument, arguments)
        list_add(c, &trees, check_single(c, argument, "the arguments of a superclass"));
    return trees;
}

static Tree *constructor_body(Checker *c, Ast *declaration) {
    Type *type = c->body->type;
    Ast *body = declaration->body, *first = body && body->kind == AST_BLOCK ? body->body : NULL;
    Ast *chained =
        first && first->kind == AST_EXPRESSION && first->left->kind == AST_CALL && !first->left->left
            ? first->left
            : NULL;
    bool calls_this = chained && !strcmp(chained->name, "this");
    if (chained && !calls_this && strcmp(chained->name, "super") != 0) chained = NULL;
    if (chained) c->pos = chained->pos;
    Tree *start = call_constructor(c, calls_this ? type : type->super,
                                   chained ? check_constructor_arguments(c, chained->args) : NO_ARGUMENTS);
    Tree *fields = calls_this ? NULL : initialize_fields(c);
    return SEQUENCE(c, start, fields,
                    chained ? check_statements(c, first->next)
                    : body  ? check_statement(c, body)
                            : NULL);
}

static Tree *module_constructor_body(Checker *c, Ast *module) {
    Type *type = c->body->type;
    Trees inherited = {0}, stores = {0};
    uint32_t index = 1;
    list_each (parameter, module->params) {
        Tree *value = local_tree(c, c->body->method->locals.at[index++]);
        if (parameter->flags & IS_INHERITED)
            list_add(c, &inherited, value);
        else if (!parameter->right)
            list_add(c, &stores,
                     assign(c, field_tree(c, self(c), find_field(c, type, parameter->name)), value));
    }
    if (module->type) c->pos = module->type->pos;
    Tree *start = call_constructor(
        c, type->super, module->flags & HAS_ARGS ? check_constructor_arguments(c, module->args) : inherited);
    list_each (expression, module->init) list_add(c, &stores, check_effect(c, expression));
    return SEQUENCE(c, start, sequence(c, stores), initialize_fields(c));
}

static Tree *method_body(Checker *c, Method *method) {
    Tree *body = check_statement(c, method->declaration->body);
    if (method->flags & IS_GENERATOR)
        return SEQUENCE(c, instruction(c, DO_GENERATE, NULL, NULL, NULL, 0, 0), body);
    if (method->result->kind == KIND_VOID) return body;
    if (method->declaration->body->end) c->pos = method->declaration->body->end;
    // Published models rely on getting 0, false or null.
    Tree *end = new_tree(c, TREE_RETURN, NULL, zero_of(c, method->result), NULL);
    return SEQUENCE(c, body, new_tree(c, TREE_FALL_OFF, NULL, end, NULL));
}

// Gives each value of the expression to the host, as text and, if it is one, as a number.
static Tree *expression_body(Checker *c, Ast *expression) {
    Trees steps = {0};
    Tree *value = check_expression(c, expression);
    if (value->type->kind == KIND_VOID || is_error(c, value)) return each(c, value, nothing(c));
    value = keep(c, &steps, value);
    Tree *number = constant(c, PRIMITIVE(c, DOUBLE), (Value){.d = __builtin_nan("")});
    if (is_numeric(value->type)) number = convert_number(c, value, PRIMITIVE(c, DOUBLE));
    if (value->type->kind == KIND_BOOLEAN)
        number = convert_number(c, retyped(c, value, PRIMITIVE(c, INT)), PRIMITIVE(c, DOUBLE));
    Tree *text = value->type->element
                     ? check_aggregate(c, named(c, "string"), TREES(c, value), c->body->generators)
                     : as_string(c, value);
    if (is_node(c, value->type)) text = zero_of(c, c->null);
    Tree *node = is_node(c, value->type) ? value : zero_of(c, c->null);
    return each(c, sequence(c, steps), call_builtin(c, "RGG", "$result", TREES(c, text, number, node)));
}

static Tree *instance_body(Checker *c, Method *method) {
    // INSTANCE is set first, so that what the field initializers call can use it.
    Tree *instance = field_tree(c, NULL, method->field);
    Tree *made = assign(c, instance, allocation(c, DO_NEW_NODE, method->owner, NULL));
    Tree *constructed = call_method(c, instance, "<init>", NO_ARGUMENTS);
    if (constructed->kind == TREE_CALL) check_method(c, constructed->method);
    // GroIMP makes each file twice. Models whose { } blocks fill static fields have come to rely on that,
    // with a block that reads what a later one sets.
    Tree *once = scoped(c, SEQUENCE(c, made, constructed));
    return SEQUENCE(c, once, method->owner->fills_statics ? once : NULL);
}

static Tree *body_of(Checker *c, Method *method) {
    Ast *declaration = method->declaration;
    switch (method->role) {
    case ROLE_METHOD: return method_body(c, method);
    case ROLE_CONSTRUCTOR: return constructor_body(c, declaration);
    case ROLE_MODULE_CONSTRUCTOR: return module_constructor_body(c, declaration);
    case ROLE_DEFAULT_CONSTRUCTOR: {
        Tree *start = call_constructor(c, method->owner->super, NO_ARGUMENTS);
        return SEQUENCE(c, start, initialize_fields(c));
    }
    case ROLE_FIELD_INITIALIZERS: return initialize_fields(c);
    case ROLE_STATIC_INITIALIZER:
        return method->field ? initialize_field(c, method->field) : check_statement(c, declaration->body);
    case ROLE_INSTANCE_INITIALIZER: return instance_body(c, method);
    case ROLE_INSTANTIATION: return check_instantiation(c, declaration->then);
    default: return expression_body(c, declaration);
    }
}

void check_method(Checker *c, Method *method) {
    if (method->is_checked) return;
    method->is_checked = true;
    Checker outer = *c;
    Body body = {method, method->owner, .scope = method->owner->scope};
    c->body = &body;
    c->pos = method->declaration->pos;
    if (!(method->flags & MOD_STATIC))
        list_add(c, &method->locals, body.self = new_local(c, NULL, method->owner));
    Ast *parameter = method->declaration->params;
    for (uint32_t i = 0; i < method->parameters.count; i++, parameter = parameter->next)
        list_add(c, &method->locals,
                 declare_local(c, parameter->name, method->parameters.at[i], parameter->pos));
    if (!(method->flags & MOD_NATIVE)) method->body = body_of(c, method);
    c->body = outer.body;
    c->pos = outer.pos;
    c->effects = outer.effects;
    c->producer_uses = outer.producer_uses;
}
