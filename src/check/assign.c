// Assignments: immediate, compound, deferred and to rates.
#include "check/checker.h"

static bool is_assignable(const Tree *tree) {
    return tree->kind == TREE_LOCAL || tree->kind == TREE_FIELD || tree->kind == TREE_ELEMENT ||
           (tree->kind == TREE_CALL && tree->setter);
}

static Tree *validate_target(Checker *c, const Ast *ast, Tree *target) {
    if (is_error(c, target)) return target;
    if (!is_assignable(target) || ast->kind == AST_THIS || ast->kind == AST_CALL)
        return error_at(c, ast->pos, "only a variable, a field or an element of an array can be assigned to");
    c->effects++;
    const Field *field = target->kind == TREE_FIELD ? target->field : NULL;
    if (field && field->flags & MOD_STATIC && c->body->method->name[0] == '<')
        c->body->type->fills_statics = true;
    if (field && field->captured)
        return error_at(c, ast->pos, "%s belongs to the method around, so it cannot change here",
                        field->captured->name);
    if (field && field->flags & MOD_FINAL && field->declaration->init)
        return error_at(c, ast->pos, "%s is a constant: declare it `static` instead of `const` to change it",
                        field->name);
    return target;
}

// The same place, with its object and index evaluated once by `steps`.
static Tree *settled(Checker *c, Tree *target, Trees *steps, bool keeps_locals) {
    Tree *place = arena_copy(arena_of(c), target, sizeof(Tree));
    if (place->kind == TREE_CALL) place->items = TREES(c, keep(c, steps, place->items.at[0]));
    if (place->left && !(keeps_locals && place->left->kind == TREE_LOCAL))
        place->left = keep(c, steps, place->left);
    if (place->right && !(keeps_locals && place->right->kind == TREE_LOCAL))
        place->right = keep(c, steps, place->right);
    return place;
}

// The turtle keeps what it has computed until a field that it may have read changes.
static bool concerns_turtle(Checker *c, const Tree *target) {
    if (target->kind != TREE_FIELD || !target->left || !target->field->owner->class.is_builtin ||
        !is_node(c, target->field->owner))
        return false;
    return c->body->method->name[0] != '<' || target->left->kind != TREE_LOCAL ||
           target->left->local != c->body->self;
}

static Tree *store(Checker *c, Tree *target, Tree *value) {
    if (is_error(c, value)) return value;
    Trees steps = {0};
    if (target->kind == TREE_CALL) {
        Tree *object = keep(c, &steps, target->items.at[0]);
        value = keep(c, &steps, value);
        return SEQUENCE(c, sequence(c, steps), call(c, target->setter, object, TREES(c, value)), value);
    }
    if (!concerns_turtle(c, target)) return assign(c, target, value);
    value = keep(c, &steps, assign(c, target, value));
    return SEQUENCE(c, sequence(c, steps), instruction(c, DO_TOUCH, NULL, NULL, NULL, 0, 0), value);
}

// Compound assignments narrow silently, as in Java.
static Tree *combined(Checker *c, Operator op, Tree *old, Tree *operand) {
    Tree *value = binary(c, op, old, operand);
    Type *plain = unboxed(c, old)->type;
    if (is_numeric(value->type) && is_numeric(plain)) value = convert_number(c, value, plain);
    return convert(c, value, old->type);
}

static Tree *check_deferred(Checker *c, Ast *ast, Tree *target, Tree *value) {
    static const Deferral deferrals[OP_EQUAL] = {
        [OP_ADD] = DEFER_ADD,     DEFER_SUBTRACT, DEFER_MULTIPLY, DEFER_DIVIDE,
        [OP_BIT_AND] = DEFER_AND, DEFER_OR,       DEFER_XOR};
    if (target->kind == TREE_CALL)
        return error_at(c, ast->left->pos,
                        "this attribute cannot be assigned to at the derivation: write = instead");
    if (target->kind != TREE_FIELD || !target->left || !is_node(c, target->left->type))
        return error_at(c, ast->left->pos,
                        "a deferred assignment needs a field of a node, or a top-level field that is not "
                        "static; elsewhere write =");
    Kind kind = target->type->kind;
    int32_t offset = (int32_t)target->field->offset;
    if (ast->op == OP_RATE) {
        if (kind != KIND_DOUBLE)
            return error_at(c, ast->left->pos, "only a double has a rate: declare %s as double",
                            target->field->name);
        return call_builtin(c, "$Rates", "add",
                            TREES(c, target->left, integer(c, offset), convert(c, value, target->type)));
    }
    Deferral deferral = deferrals[ast->op];
    bool fits =
        !ast->op || (deferral >= DEFER_AND ? kind <= KIND_LONG : deferral && is_numeric(target->type));
    if (!fits)
        return error_at(c, ast->pos, ":%s= cannot be applied to %s", operator_text(ast->op),
                        target->type->name);
    return instruction(c, opcode_for(DO_DEFER_I, kind), convert(c, value, target->type), target->left, NULL,
                       offset, (int32_t)(kind | deferral << 8));
}

Tree *check_assign(Checker *c, Ast *ast) {
    bool may_be_overloaded = ast->op && !(ast->flags & IS_DEFERRED) && ast->op != OP_RATE;
    Tree *target = may_be_overloaded ? check_expression(c, ast->left) : NULL, *value = NULL;
    if (target && target->type->kind == KIND_REF && target->type != c->string && !is_error(c, target)) {
        value = check_expression(c, ast->right);
        Tree *overloaded = is_error(c, value) ? value
                                              : try_operator(c, name_format(c, "%s=", operator_text(ast->op)),
                                                             target, value);
        if (overloaded) return overloaded;
    }
    target = validate_target(c, ast->left, target ? target : check_expression(c, ast->left));
    if (!value)
        value = ast->right->kind == AST_ARRAY ? check_initializer(c, ast->right, target->type)
                                              : check_expression(c, ast->right);
    if (is_error(c, target) || is_error(c, value)) return zero_of(c, c->error);
    if (ast->flags & IS_DEFERRED || ast->op == OP_RATE) return check_deferred(c, ast, target, value);
    if (!ast->op) return store(c, target, convert(c, value, target->type));
    Trees steps = {0};
    target = settled(c, target, &steps, leaves_locals_alone(value) && leaves_locals_alone(target));
    // `total += (* A *).v` must read the total anew for each value.
    if (c->body->generators) value = keep(c, &steps, value);
    return SEQUENCE(c, sequence(c, steps), store(c, target, combined(c, ast->op, target, value)));
}

Tree *check_increment(Checker *c, Ast *ast) {
    Tree *target = validate_target(c, ast->left, check_expression(c, ast->left));
    if (is_error(c, target)) return target;
    if (!is_numeric(unboxed(c, target)->type))
        return error_at(c, ast->pos, "%s needs a number", operator_text(ast->op));
    Trees steps = {0};
    target = settled(c, target, &steps, leaves_locals_alone(target));
    bool is_postfix = ast->op >= OP_POST_INCREMENT,
         adds = ast->op == OP_PRE_INCREMENT || ast->op == OP_POST_INCREMENT;
    Tree *old = is_postfix ? keep(c, &steps, target) : target;
    Tree *changed = store(c, target, combined(c, adds ? OP_ADD : OP_SUBTRACT, old, integer(c, 1)));
    return SEQUENCE(c, sequence(c, steps), changed, is_postfix ? old : NULL);
}
