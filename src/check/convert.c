// Conversions between types: Java's, and XL's double to float, valueOf and toT methods.
#include <string.h>

#include "check/checker.h"

static const char *const WRAPPERS[KIND_REF] = {"",        "Boolean", "Byte",  "Short", "Character",
                                               "Integer", "Long",    "Float", "Double"};

static Type *wrapped_type(Checker *c, const Type *type) {
    for (Kind kind = KIND_BOOLEAN; type->package && kind < KIND_REF; kind++)
        if (!strcmp(type->name, WRAPPERS[kind])) return c->primitives[kind];
    return NULL;
}

static bool widens(const Type *from, const Type *to) {
    return from == to ||
           (is_numeric(from) && is_numeric(to) && from->kind < to->kind && to->kind != KIND_CHAR);
}

static bool passes_as(Checker *c, Type *from, Type *to) {
    return widens(from, to) || is_subtype(c, from, to);
}

// Of the static methods that make a `to` from one argument, the one whose parameter is nearest to `from`.
static Method *nearest_converter(Checker *c, Methods candidates, Type *from, Type *to) {
    Method *best = NULL;
    for (uint32_t i = 0; i < candidates.count; i++) {
        Method *method = candidates.at[i];
        if (!(method->flags & MOD_STATIC) || method->parameters.count != 1 ||
            !is_subtype(c, method->result, to))
            continue;
        Type *source = method->parameters.at[0];
        if (passes_as(c, from, source) && (!best || passes_as(c, source, best->parameters.at[0])))
            best = method;
    }
    return best;
}

// A method toT() of the value, else T.valueOf(S), else a function toT(S) that the code can see.
static Method *find_converter(Checker *c, Type *from, Type *to) {
    if (!to->declaration || from == c->null || !c->body || to == c->object || to == c->node) return NULL;
    Name name = name_format(c, "to%s", to->name);
    Methods own = {0}, makers = {0};
    collect_methods(c, from, name, &own);
    Method *found = choose_overload(c, own, NO_ARGUMENTS);
    if (found && !(found->flags & (MOD_STATIC | IS_GENERATOR)) && is_subtype(c, found->result, to))
        return found;
    collect_methods(c, to, named(c, "valueOf"), &makers);
    bool narrows = from->kind == KIND_DOUBLE && wrapped_type(c, to) == PRIMITIVE(c, FLOAT);
    found = nearest_converter(c, makers, narrows ? PRIMITIVE(c, FLOAT) : from, to);
    return found ? found : nearest_converter(c, visible_methods(c, name), from, to);
}

int conversion_cost(Checker *c, Type *from, Type *to) {
    if (passes_as(c, from, to)) return from->kind == KIND_VOID && to != c->error ? NO_CONVERSION : 0;
    if (from->kind == KIND_VOID || to->kind == KIND_VOID) return NO_CONVERSION;
    if (from->kind == KIND_DOUBLE && to->kind == KIND_FLOAT) return COST_NARROWING;
    if (from->kind != KIND_REF && to->kind == KIND_REF && !is_node(c, to) &&
        is_subtype(c, builtin(c, WRAPPERS[from->kind]), to))
        return COST_BOXING;
    if (wrapped_type(c, from) && to->kind != KIND_REF) {
        int cost = conversion_cost(c, wrapped_type(c, from), to);
        return cost == NO_CONVERSION ? cost : cost + COST_BOXING;
    }
    return find_converter(c, from, to) ? COST_CONVERTER : NO_CONVERSION;
}

static Value fold(Value value, Kind from, Kind to) {
    bool is_real = from >= KIND_FLOAT;
    double real = from == KIND_FLOAT ? value.f : value.d;
    int64_t whole = from == KIND_LONG ? value.l
                    : !is_real        ? value.i
                    : to == KIND_LONG ? truncate_to_long(real)
                                      : truncate_to_int(real);
    Value result = {.l = 0};
    switch (to) {
    case KIND_FLOAT: result.f = is_real ? (float)real : (float)whole; break;
    case KIND_DOUBLE: result.d = is_real ? real : (double)whole; break;
    case KIND_LONG: result.l = whole; break;
    default:
        result.i = to == KIND_BYTE    ? (int8_t)whole
                   : to == KIND_SHORT ? (int16_t)whole
                   : to == KIND_CHAR  ? (uint16_t)whole
                                      : (int32_t)whole;
    }
    return result;
}

Tree *convert_number(Checker *c, Tree *value, Type *to) {
    static const int opcodes[4][4] = {{0, DO_I_TO_L, DO_I_TO_F, DO_I_TO_D},
                                      {DO_L_TO_I, 0, DO_L_TO_F, DO_L_TO_D},
                                      {DO_F_TO_I, DO_F_TO_L, 0, DO_F_TO_D},
                                      {DO_D_TO_I, DO_D_TO_L, DO_D_TO_F, 0}};
    Type *from = value->type;
    if (from == to) return value;
    if (value->kind == TREE_CONSTANT) return constant(c, to, fold(value->value, from->kind, to->kind));
    int row = from->kind > KIND_INT ? (int)from->kind - KIND_INT : 0,
        column = to->kind > KIND_INT ? (int)to->kind - KIND_INT : 0;
    if (row != column)
        value = operation(c, opcodes[row][column], c->primitives[KIND_INT + column], value, NULL);
    if (to->kind >= KIND_INT || widens(from, to)) return retyped(c, value, to);
    return operation(c, DO_I_TO_BYTE + (int)to->kind - KIND_BYTE, to, value, NULL);
}

Tree *unboxed(Checker *c, Tree *value) {
    Type *primitive = wrapped_type(c, value->type);
    return primitive ? call_method(c, value, name_format(c, "%sValue", primitive->name), NO_ARGUMENTS)
                     : value;
}

static Tree *report_mismatch(Checker *c, const Tree *value, const Type *to) {
    const Type *from = value->type;
    if (from->kind == KIND_VOID)
        return error_at(c, value->pos, "this has no value, but %s is needed", to->name);
    if (is_numeric(from) && is_numeric(to))
        return error_at(c, value->pos,
                        "%s does not fit into %s without loss: write `(%s)` before the value to cut it",
                        from->name, to->name, to->name);
    if (from->kind == KIND_REF && to->kind == KIND_REF && is_subtype(c, (Type *)to, (Type *)from))
        return error_at(c, value->pos, "this is known only to be %s: write `(%s)` before it", from->name,
                        to->name);
    return error_at(c, value->pos, "%s is needed here, but this is %s", to->name, from->name);
}

bool is_constant(const Tree *tree) {
    switch (tree->kind) {
    case TREE_CONSTANT: return true;
    case TREE_LOCAL: return tree->local->is_constant;
    case TREE_FIELD: return !tree->left && tree->field->flags & MOD_FINAL;
    case TREE_OPERATION:
        return !tree->extra && tree->left && is_constant(tree->left) &&
               (!tree->right || is_constant(tree->right));
    default: return false;
    }
}

bool narrows_freely(const Tree *value, const Type *to) {
    if (value->kind != TREE_CONSTANT || to->kind >= KIND_INT) return is_constant(value);
    return fold(value->value, KIND_INT, to->kind).i == value->value.i;
}

static Tree *converted(Checker *c, Tree *value, Method *converter) {
    if (converter->flags & MOD_STATIC) return call(c, converter, NULL, TREES(c, value));
    Trees steps = {0};
    value = keep(c, &steps, value);
    return SEQUENCE(c, sequence(c, steps),
                    conditional(c, is_null(c, value), zero_of(c, converter->result),
                                call(c, converter, value, NO_ARGUMENTS)));
}

Tree *convert(Checker *c, Tree *value, Type *to) {
    Type *from = value->type;
    if (from == c->error || to == c->error) return zero_of(c, c->error);
    if (from == to && from->kind != KIND_VOID) return value;
    Type *small = wrapped_type(c, to) ? wrapped_type(c, to) : to;
    if (is_integral(from) && from->kind <= KIND_INT && is_integral(small) && small != from &&
        narrows_freely(value, small))
        return convert(c, convert_number(c, value, small), to);
    int cost = conversion_cost(c, from, to);
    if (cost == NO_CONVERSION) return report_mismatch(c, value, to);
    if (cost == COST_CONVERTER) return retyped(c, converted(c, value, find_converter(c, from, to)), to);
    if (to->kind != KIND_REF) return convert_number(c, unboxed(c, value), to);
    if (from->kind != KIND_REF) value = call_builtin(c, WRAPPERS[from->kind], "valueOf", TREES(c, value));
    return retyped(c, value, to);
}

Tree *cast(Checker *c, Tree *value, Type *to) {
    Type *from = value->type;
    if (is_numeric(from) && is_numeric(to)) return convert_number(c, value, to);
    int cost = conversion_cost(c, from, to);
    bool is_downcast = cost == COST_CONVERTER && from->kind == KIND_REF && may_overlap(c, from, to);
    if (cost != NO_CONVERSION && !is_downcast) return convert(c, value, to);
    if (from->kind == KIND_REF && to->kind != KIND_REF && to->kind != KIND_VOID) {
        if (!wrapped_type(c, from)) value = cast(c, value, builtin(c, WRAPPERS[to->kind]));
        return is_error(c, value) ? value : cast(c, unboxed(c, value), to);
    }
    if (from->kind != KIND_REF || !may_overlap(c, from, to))
        return error_at(c, c->pos, "%s can never be %s", from->name, to->name);
    Tree *checked = temporary(c, to);
    return SEQUENCE(c, assign(c, checked, value),
                    instruction(c, DO_CHECK_CAST, checked, NULL, NULL, (int32_t)to->class.id, 0), checked);
}

Type *promoted(Checker *c, Type *a, Type *b) {
    Kind kind = a->kind > b->kind ? a->kind : b->kind;
    return c->primitives[kind < KIND_INT ? KIND_INT : kind];
}

Tree *as_string(Checker *c, Tree *value) {
    if (value->type == c->string || is_error(c, value)) return value;
    if (value->type->kind == KIND_VOID) return report_mismatch(c, value, c->string);
    return call_builtin(c, "String", "valueOf",
                        TREES(c, value->type->kind == KIND_REF ? retyped(c, value, c->object) : value));
}

static Type *shared_interface(Checker *c, Type *a, Type *b) {
    if (a->class.is_interface && is_subtype(c, b, a)) return a;
    Type *found = NULL;
    for (uint32_t i = 0; i < a->interfaces.count && !found; i++)
        found = shared_interface(c, a->interfaces.at[i], b);
    return found || !a->super ? found : shared_interface(c, a->super, b);
}

Type *common_type(Checker *c, Type *a, Type *b) {
    if (a == b || b == c->error) return b;
    if (a == c->error) return a;
    Type *left = wrapped_type(c, a) ? wrapped_type(c, a) : a,
         *right = wrapped_type(c, b) ? wrapped_type(c, b) : b;
    if (left == right) return left;
    if (is_numeric(left) && is_numeric(right)) return promoted(c, left, right);
    if (a->kind != KIND_REF || b->kind != KIND_REF) return c->object;
    if (is_subtype(c, a, b)) return b;
    Type *super = a;
    for (link_type(c, a); !is_subtype(c, b, super);) super = super->super;
    Type *shared = super == c->object ? shared_interface(c, a, b) : NULL;
    return shared ? shared : super;
}
