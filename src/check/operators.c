// Unary and binary operators: their built-in meanings, and overloads.
#include "check/checker.h"

Tree *try_operator(Checker *c, const char *sign, Tree *left, Tree *right) {
    Name name = name_format(c, "operator%s", sign);
    Methods own = {0};
    collect_methods(c, left->type, name, &own);
    Trees both = TREES(c, left, right), rest = TREES(c, right);
    Method *method = choose_overload(c, own, rest);
    if (method && !(method->flags & MOD_STATIC)) return call(c, method, left, rest);
    if (right) collect_methods(c, right->type, name, &own);
    if ((method = choose_overload(c, own, both)) && method->flags & MOD_STATIC)
        return call(c, method, NULL, both);
    return try_function(c, name, both);
}

// Greater is less with the registers exchanged, after the operands have been evaluated in their order.
static Tree *compare(Checker *c, Operator op, Tree *left, Tree *right) {
    int opcode = op <= OP_NOT_EQUAL                  ? DO_IF_EQUAL_I
                 : op == OP_LESS || op == OP_GREATER ? DO_IF_LESS_I
                                                     : DO_IF_AT_MOST_I;
    opcode = opcode_for(opcode, left->type->kind);
    Tree *tree = condition(c, opcode, opcode + 1, left, right, 0);
    tree->x = op == OP_GREATER || op == OP_GREATER_EQUAL;
    return op == OP_NOT_EQUAL ? negation(c, tree) : tree;
}

static Tree *three_way(Checker *c, Tree *left, Tree *right) {
    Trees steps = {0};
    left = keep(c, &steps, left);
    right = keep(c, &steps, right);
    Tree *rest = conditional(c, compare(c, OP_EQUAL, left, right), integer(c, 0), integer(c, -1));
    return SEQUENCE(c, sequence(c, steps),
                    conditional(c, compare(c, OP_GREATER, left, right), integer(c, 1), rest));
}

static Tree *power_of(Checker *c, Tree *left, Tree *right) {
    Type *real = PRIMITIVE(c, DOUBLE),
         *type = left->type == real || right->type == real ? real : PRIMITIVE(c, FLOAT);
    left = convert_number(c, convert_number(c, left, type), real);
    right = convert_number(c, convert_number(c, right, type), real);
    return convert_number(c, operation(c, DO_POW, real, left, right), type);
}

static Tree *on_numbers(Checker *c, Operator op, Tree *left, Tree *right) {
    static const int opcodes[] = {[OP_ADD] = DO_ADD_I,
                                  DO_SUBTRACT_I,
                                  DO_MULTIPLY_I,
                                  DO_DIVIDE_I,
                                  DO_REMAINDER_I,
                                  [OP_SHIFT_LEFT] = DO_SHIFT_LEFT_I,
                                  DO_SHIFT_RIGHT_I,
                                  DO_SHIFT_UNSIGNED_I,
                                  DO_AND_I,
                                  DO_OR_I,
                                  DO_XOR_I};
    if (op == OP_POWER) return power_of(c, left, right);
    bool shifts = op >= OP_SHIFT_LEFT && op <= OP_SHIFT_UNSIGNED;
    if (op >= OP_SHIFT_LEFT && op <= OP_BIT_XOR && (!is_integral(left->type) || !is_integral(right->type)))
        return NULL;
    Type *type = promoted(c, left->type, shifts ? left->type : right->type);
    left = convert_number(c, left, type);
    right = convert_number(c, right, shifts ? PRIMITIVE(c, INT) : type);
    if (op == OP_COMPARE) return three_way(c, left, right);
    return op >= OP_EQUAL ? compare(c, op, left, right)
                          : operation(c, opcode_for(opcodes[op], type->kind), type, left, right);
}

static Tree *on_primitives(Checker *c, Operator op, Tree *left, Tree *right) {
    if (op > OP_COMPARE) return NULL;
    if (is_numeric(left->type) && is_numeric(right->type)) return on_numbers(c, op, left, right);
    if (left->type->kind != KIND_BOOLEAN || right->type->kind != KIND_BOOLEAN || op < OP_BIT_AND ||
        op > OP_NOT_EQUAL)
        return NULL;
    return op >= OP_EQUAL ? compare(c, op, left, right)
                          : operation(c, DO_AND_I + (int)op - OP_BIT_AND, left->type, left, right);
}

static Tree *report_operands(Checker *c, const char *sign, const Tree *left, const Tree *right) {
    if (!right) return error_at(c, c->pos, "%s cannot be applied to %s", sign, left->type->name);
    return error_at(c, c->pos, "%s cannot be applied to %s and %s%s", sign, left->type->name,
                    right->type->name, sign[0] == '^' ? "; a power is written **" : "");
}

static Tree *on_references(Checker *c, Operator op, Tree *left, Tree *right) {
    if (left->type == c->null || right->type == c->null) {
        Tree *missing = is_null(c, left->type == c->null ? right : left);
        return op == OP_EQUAL ? missing : negation(c, missing);
    }
    Tree *overloaded = left->type->class.is_builtin && right->type->class.is_builtin
                           ? NULL
                           : try_operator(c, operator_text(op), left, right);
    return overloaded ? overloaded : compare(c, op, left, right);
}

Tree *binary(Checker *c, Operator op, Tree *left, Tree *right) {
    if (is_error(c, left) || is_error(c, right)) return zero_of(c, c->error);
    if (op == OP_ADD && (left->type == c->string || right->type == c->string)) {
        left = as_string(c, left);
        return call_builtin(c, "String", "$concat", TREES(c, left, as_string(c, right)));
    }
    if ((op == OP_EQUAL || op == OP_NOT_EQUAL) && left->type->kind == KIND_REF &&
        right->type->kind == KIND_REF)
        return on_references(c, op, left, right);
    Tree *result = on_primitives(c, op, unboxed(c, left), unboxed(c, right));
    if (!result) result = try_operator(c, operator_text(op), left, right);
    return result ? result : report_operands(c, operator_text(op), left, right);
}

static Tree *check_membership(Checker *c, Tree *left, Ast *values) {
    Trees steps = {0};
    int generators = c->body->generators;
    Binding *scope = c->body->scope;
    Tree *right = check_expression(c, values);
    c->body->scope = scope;
    if (c->body->generators == generators && !is_error(c, left) && !is_error(c, right)) {
        Tree *overloaded = try_function(c, named(c, "$isIn"), TREES(c, left, right));
        if (overloaded || (overloaded = try_operator(c, "in", left, right))) return overloaded;
        Tree *elements = elements_of(c, right);
        if (elements) right = elements;
    }
    left = keep(c, &steps, left);
    Tree *found = has_solution(c, test(c, binary(c, OP_EQUAL, left, right)));
    c->body->generators = generators;
    return SEQUENCE(c, sequence(c, steps), found);
}

Tree *check_binary(Checker *c, Ast *ast) {
    Type *truth = PRIMITIVE(c, BOOLEAN);
    Tree *left = check_expression(c, ast->left);
    if (ast->op == OP_IN) return check_membership(c, left, ast->right);
    if (ast->op == OP_AND || ast->op == OP_OR) {
        Tree *right = convert(c, check_single(c, ast->right, "the right of && or ||"), truth);
        return new_tree(c, ast->op == OP_AND ? TREE_AND : TREE_OR, truth, convert(c, left, truth), right);
    }
    Tree *right = check_expression(c, ast->right);
    if (ast->op == OP_RANGE) return range(c, left, right);
    if (ast->op == OP_GUARD) {
        Trees steps = {0};
        if (left->type->kind == KIND_VOID) return convert(c, left, c->object);
        left = keep(c, &steps, left);
        return SEQUENCE(c, sequence(c, steps), test(c, convert(c, right, truth)), left);
    }
    if (ast->op != OP_OVERLOADED || is_error(c, left) || is_error(c, right))
        return binary(c, ast->op, left, right);
    Tree *result = try_operator(c, ast->name, left, right);
    if (result) return result;
    return is_numeric(left->type)
               ? error_at(c, ast->pos, "%s is one token in XL: put a blank between its signs", ast->name)
               : report_operands(c, ast->name, left, right);
}

static Tree *negated(Checker *c, Tree *value) {
    Kind kind = value->type->kind;
    if (value->kind != TREE_CONSTANT)
        return operation(c, opcode_for(DO_NEGATE_I, kind), value->type, value, NULL);
    Value result = value->value;
    if (kind == KIND_INT) result.i = -result.i;
    if (kind == KIND_LONG) result.l = -result.l;
    if (kind == KIND_FLOAT) result.f = -result.f;
    if (kind == KIND_DOUBLE) result.d = -result.d;
    return constant(c, value->type, result);
}

Tree *check_unary(Checker *c, Ast *ast) {
    Tree *operand = check_expression(c, ast->left), *value = unboxed(c, operand);
    if (is_error(c, value)) return value;
    if (ast->op == OP_NOT && value->type->kind == KIND_BOOLEAN) return negation(c, value);
    if (ast->op == OP_COMPLEMENT && is_integral(value->type))
        return binary(c, OP_BIT_XOR, value, integer(c, -1));
    if ((ast->op == OP_PLUS || ast->op == OP_NEGATE) && is_numeric(value->type)) {
        value = convert_number(c, value, promoted(c, value->type, value->type));
        return ast->op == OP_PLUS ? SEQUENCE(c, value) : negated(c, value);
    }
    Tree *result = try_operator(c, operator_text(ast->op), operand, NULL);
    return result ? result : report_operands(c, operator_text(ast->op), operand, NULL);
}
