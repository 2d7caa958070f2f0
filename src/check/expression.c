#include <string.h>

#include "base/suggestion.h"
#include "check/checker.h"

static Tree *check_literal(Checker *c, const Ast *ast) {
    switch ((Literal)ast->op) {
    case LITERAL_NULL: return zero_of(c, c->null);
    case LITERAL_BOOLEAN: return boolean(c, ast->value.integer);
    case LITERAL_CHAR: return retyped(c, integer(c, (int32_t)ast->value.integer), PRIMITIVE(c, CHAR));
    case LITERAL_INT: return integer(c, (int32_t)ast->value.integer);
    case LITERAL_LONG: return constant(c, PRIMITIVE(c, LONG), (Value){.l = ast->value.integer});
    case LITERAL_STRING: return string_constant(c, ast->value.string.units, ast->value.string.length);
    default: {
        Tree *real = constant(c, PRIMITIVE(c, DOUBLE), (Value){.d = ast->value.real});
        return ast->op == LITERAL_FLOAT ? convert_number(c, real, PRIMITIVE(c, FLOAT)) : real;
    }
    }
}

Tree *class_constant(Checker *c, Type *type) {
    if (type->kind != KIND_REF) return error_at(c, c->pos, "%s has no class", type->name);
    return call_builtin(c, "Class", "$of", TREES(c, integer(c, (int32_t)type->class.id)));
}

static Tree *element(Checker *c, Tree *array, Tree *index) {
    return new_tree(c, TREE_ELEMENT, array->type->element, array, index);
}

Tree *range(Checker *c, Tree *from, Tree *to) {
    from = unboxed(c, from);
    to = unboxed(c, to);
    if (is_error(c, from) || is_error(c, to))
        return SEQUENCE(c, test(c, boolean(c, true)), zero_of(c, c->error));
    if (!is_integral(from->type) || !is_integral(to->type))
        return error_at(
            c, c->pos,
            "a range needs whole numbers: write `(int)` before a bound, or use range(from, to, steps)");
    Type *type = promoted(c, from->type, to->type);
    Trees steps = {0};
    // The counter is a long, so that a range up to the largest int ends.
    Tree *first = keep(c, &steps, convert_number(c, from, PRIMITIVE(c, LONG)));
    Tree *last = keep(c, &steps, convert_number(c, to, PRIMITIVE(c, LONG))),
         *next = temporary(c, PRIMITIVE(c, LONG));
    Tree *value = temporary(c, type);
    return SEQUENCE(c, sequence(c, steps), assign(c, next, first),
                    choice(c, binary(c, OP_LESS_EQUAL, next, last)),
                    assign(c, value, convert_number(c, next, type)),
                    assign(c, next, binary(c, OP_ADD, next, integer(c, 1))), value);
}

Tree *elements_of(Checker *c, Tree *values) {
    Type *type = values->type;
    if (is_error(c, values)) return SEQUENCE(c, test(c, boolean(c, true)), values);
    if (!strncmp(type->name, "VoidTo", 6) && type->class.is_builtin) {
        declare_members(c, type);
        return call(c, type->methods.at[0], values, NO_ARGUMENTS);
    }
    Trees steps = {0};
    if (type->element) {
        Tree *array = keep(c, &steps, values),
             *last = binary(c, OP_SUBTRACT, operation(c, DO_LENGTH, PRIMITIVE(c, INT), array, NULL),
                            integer(c, 1));
        return new_tree(c, TREE_ELEMENT, type->element, SEQUENCE(c, sequence(c, steps), array),
                        range(c, integer(c, 0), last));
    }
    Tree *iterator =
        type->kind == KIND_REF ? try_method(c, values, named(c, "iterator"), NO_ARGUMENTS) : NULL;
    if (!iterator) return NULL;
    iterator = keep(c, &steps, iterator);
    return SEQUENCE(c, sequence(c, steps), choice(c, call_method(c, iterator, "hasNext", NO_ARGUMENTS)),
                    call_method(c, iterator, "next", NO_ARGUMENTS));
}

static Tree *check_elements(Checker *c, Ast *ast) {
    Tree *values = check_expression(c, ast->left), *elements = elements_of(c, values);
    return elements ? elements
                    : error_at(c, ast->pos, "[:] needs an array or a collection, but this is %s",
                               values->type->name);
}

static Tree *check_index(Checker *c, Ast *ast) {
    Tree *object = check_expression(c, ast->left);
    if (is_error(c, object)) return object;
    // On a node an attribute hides a variable; on another object, such as a matrix, it is the other way
    // round.
    bool is_name =
        ast->right->kind == AST_NAME && !(ast->right->flags & IS_ENCLOSED) && object->type->declaration;
    Ast *name =
        is_name && (is_node(c, object->type) || !find_variable(c, ast->right->name)) ? ast->right : NULL;
    Tree *property = name ? find_property(c, object, name->name, true) : NULL;
    if (property) return property;
    if (name && !find_variable(c, name->name)) {
        Suggestion suggestion = {.wanted = name->name};
        suggest_members(c, &suggestion, object->type, false);
        return object->type->is_incomplete ? zero_of(c, c->error)
                                           : error_once(c, name->pos, "%s has no attribute %s%s",
                                                        object->type->name, name->name, hint(c, &suggestion));
    }
    Tree *index = check_expression(c, ast->right);
    if (is_error(c, index)) return index;
    if (object->type->element) return element(c, object, convert(c, index, PRIMITIVE(c, INT)));
    Tree *result = try_operator(c, "[]", object, index);
    if (!result) result = try_function(c, named(c, "$index"), TREES(c, object, index));
    return result ? result : error_at(c, ast->pos, "%s is not an array", object->type->name);
}

// Each item but the last is evaluated for its effect.
static Tree *check_list(Checker *c, Ast *list) {
    Trees items = {0};
    list_each (item, list) {
        bool declares_dollar = item->kind == AST_ASSIGN && !item->op && !(item->flags & IS_DEFERRED) &&
                               item->left->kind == AST_NAME && !strcmp(item->left->name, "$");
        if (declares_dollar) {
            Tree *value = check_expression(c, item->right);
            list_add(
                c, &items,
                assign(c, local_tree(c, declare_local(c, item->left->name, value->type, item->pos)), value));
        } else {
            list_add(c, &items,
                     item->kind == AST_LOCALS ? declare_variables(c, item, true) : check_expression(c, item));
        }
    }
    return sequence(c, items);
}

Tree *check_with(Checker *c, Tree *object, Ast *list) {
    if (is_error(c, object)) return object;
    Binding *scope = c->body->scope;
    Local *local = declare_local(c, named(c, "$"), object->type, c->pos);
    add_binding(c, NULL, local, NULL);
    Tree *items = check_list(c, list);
    c->body->scope = scope;
    return SEQUENCE(c, assign(c, local_tree(c, local), object), items, local_tree(c, local));
}

static Tree *new_array(Checker *c, Type *type, Tree *length) {
    return allocation(c, DO_NEW_ARRAY, type, length);
}

Tree *array_with(Checker *c, Type *type, Trees elements) {
    if (!type->element) return zero_of(c, c->error);
    Trees steps = {0}, values = {0};
    // Values that backtrack come first, so that each solution gets an array of its own.
    bool is_plain = true;
    for (uint32_t i = 0; i < elements.count; i++)
        is_plain &= leaves_locals_alone(elements.at[i]) || !c->body->generators;
    for (uint32_t i = 0; i < elements.count; i++) {
        Tree *value = convert(c, elements.at[i], type->element);
        list_add(c, &values, is_plain ? value : keep(c, &steps, value));
    }
    Tree *array = keep(c, &steps, new_array(c, type, integer(c, (int32_t)elements.count)));
    for (uint32_t i = 0; i < values.count; i++)
        list_add(c, &steps, scoped(c, assign(c, element(c, array, integer(c, (int32_t)i)), values.at[i])));
    list_add(c, &steps, array);
    return sequence(c, steps);
}

Tree *check_initializer(Checker *c, Ast *ast, Type *type) {
    if (ast->kind != AST_ARRAY) return convert(c, check_single(c, ast, "an initializer"), type);
    if (!type->element && type != c->error)
        return error_at(c, ast->pos, "{ } lists the elements of an array, but %s is needed", type->name);
    Trees elements = {0};
    list_each (item, ast->args)
        list_add(c, &elements, check_initializer(c, item, type->element ? type->element : type));
    return array_with(c, type, elements);
}

static Tree *nested_arrays(Checker *c, Type *type, Tree **lengths, uint32_t count) {
    if (count == 1) return new_array(c, type, *lengths);
    Trees steps = {0};
    Tree *array = keep(c, &steps, new_array(c, type, *lengths));
    int generators = c->body->generators;
    Tree *row = element(c, array, range(c, integer(c, 0), binary(c, OP_SUBTRACT, *lengths, integer(c, 1))));
    c->body->generators = generators;
    return SEQUENCE(
        c, sequence(c, steps),
        each(c, assign(c, row, nested_arrays(c, type->element, lengths + 1, count - 1)), nothing(c)), array);
}

static Tree *check_new_array(Checker *c, Ast *ast) {
    Type *type = check_type(c, ast->type);
    if (ast->init) return check_initializer(c, ast->init, type);
    Trees steps = {0}, lengths = {0};
    list_each (length, ast->args)
        list_add(c, &lengths, keep(c, &steps, convert(c, check_expression(c, length), PRIMITIVE(c, INT))));
    if (type == c->error) return zero_of(c, type);
    return SEQUENCE(c, sequence(c, steps), nested_arrays(c, type, lengths.at, lengths.count));
}

static bool is_small_beside(const Tree *small, const Tree *literal) {
    return small->type->kind < KIND_INT && literal->type->kind == KIND_INT &&
           literal->kind == TREE_CONSTANT && narrows_freely(literal, small->type);
}

static Tree *check_conditional(Checker *c, Ast *ast) {
    Tree *holds = convert(c, check_expression(c, ast->condition), PRIMITIVE(c, BOOLEAN));
    Tree *then = check_single(c, ast->then, "a branch of ?:"),
         *otherwise = check_single(c, ast->otherwise, "a branch of ?:");
    Type *type = common_type(c, then->type, otherwise->type);
    // As in Java, `flag ? 'a' : 0` is a char.
    if (type->kind == KIND_INT && is_small_beside(then, otherwise)) type = then->type;
    if (type->kind == KIND_INT && is_small_beside(otherwise, then)) type = otherwise->type;
    if (type->kind == KIND_VOID) return conditional(c, holds, then, otherwise);
    return conditional(c, holds, convert(c, then, type), convert(c, otherwise, type));
}

static Tree *check_this(Checker *c, Ast *ast) {
    Type *type = ast->type ? check_type(c, ast->type) : c->body->type;
    Tree *instance = enclosing_instance(c, type);
    if (!instance)
        return error_at(c, ast->pos, "there is no instance of %s here, since this code is static",
                        type->name);
    return ast->kind == AST_SUPER ? retyped(c, instance, type->is_incomplete ? c->error : type->super)
                                  : instance;
}

static Tree *check_instanceof(Checker *c, Ast *ast) {
    Tree *value = check_expression(c, ast->left);
    Type *type = check_type(c, ast->type);
    if (value->type->kind != KIND_REF || type->kind != KIND_REF)
        return error_at(c, ast->pos, "instanceof needs an object and a class");
    return is_instance_of(c, value, type);
}

static Tree *check_kind(Checker *c, Ast *ast) {
    switch (ast->kind) {
    case AST_LITERAL: return check_literal(c, ast);
    case AST_NAME: return check_name(c, ast);
    case AST_THIS:
    case AST_SUPER: return check_this(c, ast);
    case AST_SELECT: return check_select(c, ast);
    case AST_CALL: return check_call(c, ast);
    case AST_INDEX: return check_index(c, ast);
    case AST_ELEMENTS: return check_elements(c, ast);
    case AST_WITH: return check_with(c, check_expression(c, ast->left), ast->args);
    case AST_NEW: return check_new(c, ast);
    case AST_NEW_ARRAY: return check_new_array(c, ast);
    case AST_CLASS_OF: return class_constant(c, check_type(c, ast->type));
    case AST_CAST: return cast(c, check_expression(c, ast->left), check_type(c, ast->type));
    case AST_INSTANCEOF: return check_instanceof(c, ast);
    case AST_UNARY: return ast->op >= OP_PRE_INCREMENT ? check_increment(c, ast) : check_unary(c, ast);
    case AST_BINARY: return check_binary(c, ast);
    case AST_ASSIGN: return check_assign(c, ast);
    case AST_CONDITIONAL: return check_conditional(c, ast);
    case AST_COMMA: return check_list(c, ast->args);
    case AST_LAMBDA: return check_lambda(c, ast);
    case AST_QUERY: return check_query(c, ast);
    case AST_ROOT: return call_builtin(c, "Library", "$root", NO_ARGUMENTS);
    case AST_ARRAY: return error_at(c, ast->pos, "outside a declaration, write `new TYPE[] { ... }`");
    default: return error_at(c, ast->pos, "a value is missing here");
    }
}

Tree *check_expression(Checker *c, Ast *ast) {
    Pos outer = c->pos;
    c->pos = ast->pos;
    Tree *tree = check_kind(c, ast);
    c->pos = outer;
    return tree;
}

Tree *check_single(Checker *c, Ast *ast, const char *where) {
    int generators = c->body->generators;
    Binding *scope = c->body->scope;
    Tree *tree = check_expression(c, ast);
    c->body->scope = scope;
    if (c->body->generators == generators) return tree;
    c->body->generators = generators;
    if (is_error(c, tree)) return tree;
    return error_at(c, ast->pos,
                    "this can have many values, but %s takes one: use an aggregate such as first(...), "
                    "sum(...) or exist(...)",
                    where);
}

Tree *check_condition(Checker *c, Ast *ast) {
    Tree *tree = check_single(c, ast, "a condition");
    if (ast->kind == AST_ASSIGN && tree->type->kind != KIND_BOOLEAN && !is_error(c, tree))
        return error_at(c, ast->pos, "= assigns; to compare, write ==");
    return convert(c, tree, PRIMITIVE(c, BOOLEAN));
}
