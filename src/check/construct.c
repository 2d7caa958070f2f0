// Making objects: `new`, anonymous and local classes, and lambdas.

#include "check/checker.h"

// Inlining. A constructor that only stores pure functions of its parameters leaves no trace but those
// stores, so they can stand for it, at any later time.

static bool is_pure_operation(const Tree *tree) {
    int opcode = tree->opcode;
    bool divides = opcode == DO_DIVIDE_I || opcode == DO_REMAINDER_I || opcode == DO_DIVIDE_L ||
                   opcode == DO_REMAINDER_L;
    return (opcode < DO_MOVE_R && !divides && !tree->extra) || (opcode >= DO_I_TO_L && opcode < DO_GOTO);
}

// The value with the parameters replaced by the arguments, or null if it is not pure.
static Tree *substitute(Checker *c, Tree *value, const Method *constructor, Trees arguments) {
    switch (value->kind) {
    case TREE_CONSTANT: return value;
    case TREE_FIELD: return !value->left && value->field->flags & MOD_FINAL ? value : NULL;
    case TREE_LOCAL:
        for (uint32_t i = 0; i < arguments.count; i++)
            if (constructor->locals.at[i + 1] == value->local) return arguments.at[i];
        return NULL;
    case TREE_SEQUENCE:
        return value->items.count == 1 ? substitute(c, value->items.at[0], constructor, arguments) : NULL;
    case TREE_OPERATION: {
        if (!is_pure_operation(value)) return NULL;
        Tree *left = substitute(c, value->left, constructor, arguments);
        Tree *right = value->right ? substitute(c, value->right, constructor, arguments) : NULL;
        return left && (right || !value->right) ? operation(c, value->opcode, value->type, left, right)
                                                : NULL;
    }
    default: return NULL;
    }
}

static bool inline_constructor(Checker *c, Method *constructor, Trees arguments, Construction *construction,
                               int depth);

static bool inline_statement(Checker *c, Tree *tree, Method *constructor, Trees arguments,
                             Construction *construction, int depth) {
    Local *self = constructor->locals.at[0];
    if (tree->kind == TREE_SCOPE)
        return inline_statement(c, tree->left, constructor, arguments, construction, depth);
    if (tree->kind == TREE_SEQUENCE) {
        for (uint32_t i = 0; i < tree->items.count; i++)
            if (!inline_statement(c, tree->items.at[i], constructor, arguments, construction, depth))
                return false;
        return true;
    }
    if (tree->kind == TREE_CALL && tree->method->name[0] == '<' && tree->items.at[0]->kind == TREE_LOCAL &&
        tree->items.at[0]->local == self) {
        Trees passed = {0};
        for (uint32_t i = 1; i < tree->items.count; i++) {
            list_add(c, &passed, substitute(c, tree->items.at[i], constructor, arguments));
            if (!passed.at[i - 1]) return false;
        }
        return inline_constructor(c, tree->method, passed, construction, depth + 1);
    }
    Tree *target = tree->kind == TREE_ASSIGN ? tree->left : NULL;
    if (!target || target->kind != TREE_FIELD || !target->left || target->left->kind != TREE_LOCAL ||
        target->left->local != self)
        return false;
    Tree *value = substitute(c, tree->right, constructor, arguments);
    if (!value || (target->type->kind == KIND_REF && value->kind != TREE_CONSTANT)) return false;
    for (uint32_t i = 0; i < construction->stores.count; i++)
        if (construction->stores.at[i].field == target->field) construction->stores.at[i].value = NULL;
    if (value->kind != TREE_CONSTANT || value->value.l)
        list_add(c, &construction->stores, (Store){target->field, value});
    return true;
}

static bool inline_constructor(Checker *c, Method *constructor, Trees arguments, Construction *construction,
                               int depth) {
    enum { MAX_DEPTH = 16 };
    if (depth > MAX_DEPTH || c->inlining > MAX_DEPTH) return false;
    reach(c, constructor);
    c->inlining++;
    check_method(c, constructor);
    c->inlining--;
    return constructor->body &&
           inline_statement(c, constructor->body, constructor, arguments, construction, depth);
}

static bool choose_constructor(Checker *c, Type *type, Trees arguments, bool keeps_locals,
                               Construction *construction) {
    Methods constructors = {0};
    collect_methods(c, type, named(c, "<init>"), &constructors);
    *construction = (Construction){type, choose_overload(c, constructors, arguments)};
    if (!construction->constructor) {
        if (!type->is_incomplete) report_no_overload(c, type->name, constructors, arguments);
        return false;
    }
    if (is_hidden_method(c, construction->constructor)) {
        error_at(c, c->pos, "a model cannot make a %s with `new`", type->name);
        return false;
    }
    arguments = convert_arguments(c, construction->constructor, arguments);
    for (uint32_t i = 0; i < arguments.count; i++) {
        Tree *argument = arguments.at[i];
        list_add(c, &construction->arguments,
                 keeps_locals && argument->kind == TREE_LOCAL ? argument
                                                              : keep(c, &construction->steps, argument));
    }
    return true;
}

static bool has_captures(const Type *type) {
    for (; type; type = type->super)
        if (type->is_local || type->outer_instance) return true;
    return false;
}

bool prepare_construction(Checker *c, Type *type, Trees arguments, bool keeps_locals,
                          Construction *construction) {
    if (type == c->error) return false;
    if (!type->declaration || type->declaration->flags & (MOD_ABSTRACT | IS_INTERFACE)) {
        error_at(c, c->pos, "%s is abstract: only its subclasses can be made", type->name);
        return false;
    }
    if (!choose_constructor(c, type, arguments, keeps_locals, construction)) return false;
    construction->is_inlined =
        !has_captures(type) &&
        inline_constructor(c, construction->constructor, construction->arguments, construction, 0);
    return true;
}

Tree *store_fields(Checker *c, const Construction *construction, Tree *object) {
    Trees stores = {0};
    for (uint32_t i = 0; i < construction->stores.count; i++) {
        Store store = construction->stores.at[i];
        if (store.value) list_add(c, &stores, assign(c, field_tree(c, object, store.field), store.value));
    }
    return scoped(c, sequence(c, stores));
}

// What an inner class sees of its surroundings is stored before any constructor runs.
static void store_captures(Checker *c, Type *type, Construction *construction, Tree *object) {
    // A class that makes an instance of itself cannot know yet which variables its later methods use.
    for (Binding *binding = type->is_open ? type->scope : NULL; binding; binding = binding->outer)
        if (binding->local) capture(c, type, binding->local);
    Tree *outer = construction->outer;
    if (type->outer_instance && !(outer && is_subtype(c, outer->type, type->outer)))
        outer = enclosing_instance(c, type->outer);
    for (uint32_t i = 0; i < type->fields.count; i++) {
        Field *field = type->fields.at[i];
        Tree *value = field->captured                 ? use_local(c, field->captured)
                      : field == type->outer_instance ? outer
                                                      : NULL;
        if (value) list_add(c, &construction->steps, assign(c, field_tree(c, object, field), value));
    }
}

Tree *finish_construction(Checker *c, Construction *construction) {
    Type *type = construction->type;
    Trees *steps = &construction->steps;
    Tree *object = keep(c, steps, allocation(c, is_node(c, type) ? DO_NEW_NODE : DO_NEW, type, NULL));
    for (Type *part = type; part; part = part->super) store_captures(c, part, construction, object);
    list_add(c, steps,
             construction->is_inlined ? store_fields(c, construction, object)
                                      : call(c, construction->constructor, object, construction->arguments));
    list_add(c, steps, object);
    return sequence(c, *steps);
}

Tree *construct(Checker *c, Type *type, Trees arguments) {
    if (type == c->string) return call_builtin(c, "String", "$new", arguments);
    bool keeps_locals = true;
    for (uint32_t i = 0; i < arguments.count; i++) keeps_locals &= leaves_locals_alone(arguments.at[i]);
    Construction construction;
    return prepare_construction(c, type, arguments, keeps_locals, &construction)
               ? finish_construction(c, &construction)
               : zero_of(c, c->error);
}

static Type *new_local_class(Checker *c, Name name, Ast *declaration) {
    Type *type = new_class(c, name, declaration, c->body->type->unit, c->body->type);
    type->is_local = true;
    type->has_outer = c->body->self != NULL;
    type->scope = c->body->scope;
    return type;
}

void check_local_class(Checker *c, Ast *ast) {
    Type *type = new_local_class(c, ast->name, ast);
    add_binding(c, ast->name, NULL, type);
    type->scope = c->body->scope;
    name_member_classes(c, type);
    type->is_open = true;
    check_class_now(c, type);
    type->is_open = false;
}

static Tree *construct_anonymous(Checker *c, Type *base, Ast *members, Trees arguments) {
    if (base == c->error) return zero_of(c, base);
    if (!base->declaration || base == c->string)
        return error_at(c, c->pos, "%s cannot be extended", base->name);
    Ast *declaration = ast_new(c->sources, AST_NEW, c->pos);
    declaration->body = members;
    Type *type = new_local_class(c, name_format(c, "%s$1", base->name), declaration);
    link_type(c, base);
    type->super = base->class.is_interface ? c->object : base;
    if (base->class.is_interface) list_add(c, &type->interfaces, base);
    name_member_classes(c, type);
    Construction construction;
    if (!choose_constructor(c, type->super, arguments, false, &construction)) return zero_of(c, c->error);
    check_class_now(c, type);
    Method *initializers = new_method(c, type, named(c, "<fields>"), ROLE_FIELD_INITIALIZERS, declaration, 0);
    reach(c, initializers);
    check_method(c, initializers);
    construction.type = type;
    Trees steps = {0};
    Tree *object = keep(c, &steps, finish_construction(c, &construction));
    return SEQUENCE(c, sequence(c, steps), call(c, initializers, object, NO_ARGUMENTS), object);
}

static Tree *construct_inner(Checker *c, Ast *ast) {
    Trees steps = {0};
    Tree *outer = keep(c, &steps, check_expression(c, ast->left));
    if (is_error(c, outer)) return outer;
    Type *type = member_class(c, outer->type, ast->type->name);
    if (!type) return error_at(c, ast->type->pos, "%s has no class %s", outer->type->name, ast->type->name);
    if (ast->flags & HAS_BODY)
        return error_at(c, ast->pos, "after `.new` a class cannot have a body: declare a subclass of %s",
                        type->name);
    Construction construction;
    if (!prepare_construction(c, type, check_arguments(c, ast->args), false, &construction))
        return zero_of(c, c->error);
    construction.outer = outer;
    return SEQUENCE(c, sequence(c, steps), finish_construction(c, &construction));
}

Tree *check_new(Checker *c, Ast *ast) {
    if (ast->left) return construct_inner(c, ast);
    Type *type = check_type(c, ast->type);
    Trees arguments = check_arguments(c, ast->args);
    return ast->flags & HAS_BODY ? construct_anonymous(c, type, ast->body, arguments)
                                 : construct(c, type, arguments);
}

static Ast *new_ast(Checker *c, AstKind kind, const char *name, Ast *type, Ast *left) {
    Ast *ast = ast_new(c->sources, kind, c->pos);
    ast->name = name ? named(c, name) : NULL;
    ast->type = type;
    ast->left = left;
    return ast;
}

// All reference types count as Object in the name and the method of a lambda's interface.
static const char *erased(const Type *type) { return type->kind == KIND_REF ? "Object" : type->name; }

static Name capitalized(Checker *c, const char *word) {
    return name_format(c, "%c%s", word[0] & ~0x20, word + 1);
}

Tree *check_lambda(Checker *c, Ast *ast) {
    Type *parameter = ast->params ? check_type(c, ast->params->type) : PRIMITIVE(c, VOID),
         *result = check_type(c, ast->type);
    if (parameter == c->error || result == c->error) return zero_of(c, c->error);
    bool generates = ast->flags & IS_GENERATOR;
    Name from = capitalized(c, erased(parameter)), to = capitalized(c, erased(result));
    Ast *method = new_ast(c, AST_METHOD, name_format(c, "evaluate%s", to),
                          new_ast(c, AST_TYPE, erased(result), NULL, NULL), NULL);
    method->flags = ast->flags & IS_GENERATOR;
    method->body = new_ast(c, AST_BLOCK, NULL, NULL, NULL);
    method->body->body = new_ast(c,
                                 generates                   ? AST_YIELD
                                 : result->kind == KIND_VOID ? AST_EXPRESSION
                                                             : AST_RETURN,
                                 NULL, NULL, ast->left);
    if (ast->params) {
        method->params =
            new_ast(c, AST_VARIABLE, "$argument", new_ast(c, AST_TYPE, erased(parameter), NULL, NULL), NULL);
        Ast *locals = new_ast(c, AST_LOCALS, NULL, NULL, NULL);
        locals->body = new_ast(c, AST_VARIABLE, ast->params->name, ast->params->type, NULL);
        locals->body->init =
            new_ast(c, AST_CAST, NULL, ast->params->type, new_ast(c, AST_NAME, "$argument", NULL, NULL));
        locals->next = method->body->body;
        method->body->body = locals;
    }
    Type *interface =
        find_type(c, c->object, NULL, name_format(c, "%sTo%s%s", from, to, generates ? "Generator" : ""));
    return retyped(c, construct_anonymous(c, interface, method, NO_ARGUMENTS), interface);
}
