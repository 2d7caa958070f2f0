// Aggregates and filters. Each becomes a loop over the values of its arguments.
#include <string.h>

#include "base/suggestion.h"
#include "check/plan.h"

typedef struct {
    Checker *c;
    Tree *value, *key; // the current values of the first two arguments
    Trees start, step;
    Label *done;
    Operator op;
} Loop;

#define START(...) list_add(loop->c, &loop->start, __VA_ARGS__)
#define STEP(...) list_add(loop->c, &loop->step, __VA_ARGS__)

static Tree *accumulator(Loop *loop, Tree *initial) {
    Tree *variable = temporary(loop->c, initial->type);
    START(assign(loop->c, variable, initial));
    return variable;
}

// What an aggregate gives for no values.
static Tree *absent(Checker *c, Type *type) {
    if (type->kind != KIND_FLOAT && type->kind != KIND_DOUBLE) return zero_of(c, type);
    return convert_number(c, constant(c, PRIMITIVE(c, DOUBLE), (Value){.d = __builtin_nan("")}), type);
}

static Tree *number(Loop *loop, Tree *value) {
    value = unboxed(loop->c, value);
    return is_numeric(value->type)
               ? value
               : error_at(loop->c, loop->c->pos, "this aggregate needs numbers, not %s", value->type->name);
}

static Tree *count(Loop *loop) {
    Checker *c = loop->c;
    Tree *total = accumulator(loop, zero_of(c, PRIMITIVE(c, LONG)));
    STEP(assign(c, total, binary(c, OP_ADD, total, integer(c, 1))));
    return total;
}

static bool is_tuple(Checker *c, Type *type) {
    return type->declaration && type->class.is_builtin && find_field(c, type, named(c, "z")) &&
           !is_node(c, type);
}

static Tree *total(Loop *loop) {
    Checker *c = loop->c;
    Type *type = loop->value->type;
    if (loop->op == OP_ADD && is_tuple(c, type)) {
        Tree *sum = accumulator(
            loop, construct(c, type->declaration->flags & MOD_ABSTRACT ? builtin(c, "Vector3d") : type,
                            NO_ARGUMENTS));
        STEP(call_method(c, sum, "add", TREES(c, loop->value)));
        return sum;
    }
    Tree *value = number(loop, loop->value);
    if (is_error(c, value)) return value;
    Tree *result = accumulator(
        loop, convert_number(c, integer(c, loop->op == OP_MULTIPLY), promoted(c, value->type, value->type)));
    STEP(assign(c, result, binary(c, loop->op, result, value)));
    return result;
}

static Tree *mean(Loop *loop) {
    Checker *c = loop->c;
    Tree *sum = total(loop), *size = count(loop);
    if (is_error(c, sum)) return sum;
    if (is_numeric(sum->type)) return binary(c, OP_DIVIDE, sum, convert_number(c, size, sum->type));
    Tree *share = binary(c, OP_DIVIDE, convert_number(c, integer(c, 1), PRIMITIVE(c, DOUBLE)), size);
    return SEQUENCE(c,
                    conditional(c, binary(c, OP_GREATER, size, integer(c, 0)),
                                call_method(c, sum, "scale", TREES(c, share)), NULL),
                    sum);
}

// The value that every other one beats.
static Tree *worst(Checker *c, Type *type, Operator beats) {
    static const int64_t largest[] = {[KIND_BYTE] = INT8_MAX, INT16_MAX, UINT16_MAX, INT32_MAX, INT64_MAX};
    bool is_low = beats == OP_GREATER;
    if (!is_integral(type))
        return convert_number(
            c, constant(c, PRIMITIVE(c, DOUBLE), (Value){.d = is_low ? -__builtin_inf() : __builtin_inf()}),
            type);
    return convert_number(
        c, constant(c, PRIMITIVE(c, LONG), (Value){.l = is_low ? ~largest[type->kind] : largest[type->kind]}),
        type);
}

static Tree *extreme(Loop *loop) {
    Checker *c = loop->c;
    Tree *value = number(loop, loop->value);
    if (is_error(c, value)) return value;
    Tree *best = accumulator(loop, worst(c, value->type, loop->op)), *wins = binary(c, loop->op, value, best);
    if (!is_integral(value->type))
        wins = new_tree(c, TREE_OR, wins->type, wins, binary(c, OP_NOT_EQUAL, value, value));
    STEP(conditional(c, wins, assign(c, best, value), NULL));
    return best;
}

// Is `otherwise` until a value for which `decides` holds.
static Tree *decision(Loop *loop, Tree *decides, bool otherwise) {
    Checker *c = loop->c;
    Tree *answer = accumulator(loop, boolean(c, otherwise));
    STEP(conditional(
        c, decides, SEQUENCE(c, assign(c, answer, boolean(c, !otherwise)), jump(c, loop->done, NULL)), NULL));
    return answer;
}

static Tree *truth(Loop *loop, Tree *value) { return convert(loop->c, value, PRIMITIVE(loop->c, BOOLEAN)); }
static Tree *empty(Loop *loop) { return decision(loop, boolean(loop->c, true), true); }
static Tree *exist(Loop *loop) { return decision(loop, truth(loop, loop->value), false); }
static Tree *forall(Loop *loop) { return decision(loop, negation(loop->c, truth(loop, loop->value)), true); }

// Takes over each value for which `wins` holds, and then does `also`.
static Tree *selection(Loop *loop, Tree *wins, Tree *also) {
    Checker *c = loop->c;
    Tree *chosen = accumulator(loop, absent(c, loop->value->type));
    STEP(conditional(c, wins, SEQUENCE(c, assign(c, chosen, loop->value), also), NULL));
    return chosen;
}

static Tree *first(Loop *loop) {
    return selection(loop, loop->key ? truth(loop, loop->key) : boolean(loop->c, true),
                     jump(loop->c, loop->done, NULL));
}

static Tree *last(Loop *loop) { return selection(loop, boolean(loop->c, true), NULL); }

static Tree *select_extreme(Loop *loop) {
    Checker *c = loop->c;
    Tree *key = number(loop, loop->key);
    if (is_error(c, key)) return key;
    Tree *best = accumulator(loop, worst(c, key->type, loop->op));
    return selection(loop, binary(c, loop->op == OP_LESS ? OP_LESS_EQUAL : OP_GREATER_EQUAL, key, best),
                     assign(c, best, key));
}

static Tree *select_randomly(Loop *loop) {
    Checker *c = loop->c;
    if (!loop->key)
        return selection(loop, call_builtin(c, "$Aggregates", "takesOver", TREES(c, count(loop))), NULL);
    Tree *weight = temporary(c, PRIMITIVE(c, DOUBLE)), *sum = accumulator(loop, zero_of(c, weight->type));
    STEP(assign(
        c, weight,
        operation(c, DO_MAX_D, weight->type, convert(c, loop->key, weight->type), zero_of(c, weight->type))));
    STEP(assign(c, sum, binary(c, OP_ADD, sum, weight)));
    return selection(loop, call_builtin(c, "$Aggregates", "outweighs", TREES(c, weight, sum)), NULL);
}

static Tree *resized(Checker *c, Tree *array, Tree *length) {
    return retyped(c, call_builtin(c, "$Aggregates", "resized", TREES(c, array, length)), array->type);
}

static Tree *array(Loop *loop) {
    Checker *c = loop->c;
    Type *element = loop->value->type == c->null ? c->object : loop->value->type;
    Tree *values = accumulator(loop, allocation(c, DO_NEW_ARRAY, array_of(c, element), integer(c, 8))),
         *size = accumulator(loop, integer(c, 0));
    Tree *is_full = binary(c, OP_EQUAL, size, operation(c, DO_LENGTH, size->type, values, NULL));
    STEP(conditional(c, is_full, assign(c, values, resized(c, values, binary(c, OP_ADD, size, size))), NULL));
    STEP(assign(c, new_tree(c, TREE_ELEMENT, element, values, size), loop->value));
    STEP(assign(c, size, binary(c, OP_ADD, size, integer(c, 1))));
    return resized(c, values, size);
}

// The rest is the business of a class in the prelude.
static Tree *collected(Loop *loop, const char *class, Tree *value) {
    Tree *collector = accumulator(loop, construct(loop->c, builtin(loop->c, class), NO_ARGUMENTS));
    STEP(call_method(loop->c, collector, "$add", TREES(loop->c, value)));
    return call_method(loop->c, collector, "$result", NO_ARGUMENTS);
}

static Tree *string(Loop *loop) { return collected(loop, "$Listing", as_string(loop->c, loop->value)); }
static Tree *statistics(Loop *loop) { return collected(loop, "Statistics", number(loop, loop->value)); }

typedef struct {
    const char *name;
    uint32_t arguments;
    Tree *(*build)(Loop *loop); // null for a filter
    Operator op;
} Aggregate;

static const Aggregate AGGREGATES[] = {
    {"count", 1, count},
    {"sum", 1, total, OP_ADD},
    {"prod", 1, total, OP_MULTIPLY},
    {"mean", 1, mean, OP_ADD},
    {"min", 1, extreme, OP_LESS},
    {"max", 1, extreme, OP_GREATER},
    {"empty", 1, empty},
    {"exist", 1, exist},
    {"forall", 1, forall},
    {"first", 1, first},
    {"last", 1, last},
    {"selectWhere", 2, first},
    {"selectWhereMin", 2, select_extreme, OP_LESS},
    {"selectWhereMax", 2, select_extreme, OP_GREATER},
    {"selectRandomly", 1, select_randomly},
    {"selectRandomly", 2, select_randomly},
    {"array", 1, array},
    {"string", 1, string},
    {"statistics", 1, statistics},
    {"first", 2},
    {"slice", 3},
};

static const Aggregate *find_aggregate(Name name, uint32_t argument_count) {
    for (size_t i = 0; i < COUNT_OF(AGGREGATES); i++)
        if (AGGREGATES[i].arguments == argument_count && !strcmp(AGGREGATES[i].name, name))
            return &AGGREGATES[i];
    return NULL;
}

bool is_aggregate(Name name, uint32_t argument_count) { return find_aggregate(name, argument_count); }

Tree *report_aggregate_use(Checker *c, Name name) {
    for (uint32_t count = 1; count <= 3; count++) {
        if (!find_aggregate(name, count)) continue;
        static const char *const examples[] = {"", "(* F *).length", "(* f:F *), f.length", "(* F *), 2, 5"};
        bool tests = !strcmp(name, "exist") || !strcmp(name, "forall") || !strcmp(name, "selectWhere");
        return error_at(c, c->pos, "%s takes %u argument%s, as in %s(%s%s)", name, count,
                        count > 1 ? "s" : "", name, examples[count], tests ? " > 1" : "");
    }
    return NULL;
}

void suggest_aggregates(Suggestion *suggestion) {
    for (size_t i = 0; i < COUNT_OF(AGGREGATES); i++) suggest(suggestion, AGGREGATES[i].name);
}

// The values at the positions from `from` up to `to`. It stops the generator, which may have no end.
static Tree *filter(Checker *c, Tree *values, Tree *from, Tree *to) {
    Type *whole = PRIMITIVE(c, LONG);
    Trees steps = {0};
    Tree *position = temporary(c, whole), *end = temporary(c, whole);
    Label *done = new_label(c);
    list_add(c, &steps, assign(c, position, zero_of(c, whole)));
    // The first choice is left for good by way of `done`, which fails.
    Label *begin = new_label(c);
    list_add(c, &steps,
             SEQUENCE(c, jump(c, begin, NULL), label_tree(c, done), test(c, boolean(c, false)),
                      label_tree(c, begin)));
    done->is_backward = true;
    values = keep(c, &steps, values);
    from = keep(c, &steps, convert(c, from, whole));
    list_add(c, &steps, assign(c, end, convert(c, to, whole)));
    list_add(c, &steps, assign(c, position, binary(c, OP_ADD, position, integer(c, 1))));
    list_add(c, &steps, jump(c, done, binary(c, OP_GREATER, position, end)));
    // After the last wanted value, the next is not even asked for.
    Tree *is_fresh = temporary(c, PRIMITIVE(c, BOOLEAN));
    Tree *stop = SEQUENCE(c, jump(c, done, binary(c, OP_EQUAL, position, end)), boolean(c, false));
    list_add(c, &steps, assign(c, is_fresh, boolean(c, true)));
    list_add(c, &steps, choice(c, new_tree(c, TREE_OR, is_fresh->type, is_fresh, stop)));
    list_add(c, &steps, assign(c, is_fresh, boolean(c, false)));
    return SEQUENCE(c, sequence(c, steps), test(c, binary(c, OP_GREATER, position, from)), values);
}

// The class of a query that is nothing but a search through it, or null.
static const Type *whole_class(const Tree *values) {
    const Search *search = NULL;
    if (values->kind == TREE_SEQUENCE && values->items.count == 2 && values->items.at[1]->kind == TREE_LOCAL)
        search = values->items.at[1]->local->search;
    const Tree *steps = search ? values->items.at[0] : NULL;
    return steps && steps->items.count == 1 && steps->items.at[0] == search->code ? search->type : NULL;
}

Tree *check_aggregate(Checker *c, Name name, Trees arguments, int generators) {
    const Aggregate *aggregate = find_aggregate(name, arguments.count);
    Tree *values = arguments.at[0];
    if (values->type->element && c->body->generators == generators) values = elements_of(c, values);
    if (values->type->kind == KIND_VOID)
        return c->body->generators = generators, convert(c, values, c->object);
    if (!aggregate->build)
        return filter(c, values, arguments.count == 3 ? arguments.at[1] : integer(c, 0),
                      arguments.at[arguments.count - 1]);
    if (aggregate->build == count && whole_class(values)) {
        c->body->generators = generators;
        int effects = c->effects;
        Tree *size =
            call_builtin(c, "$Graph", "$count", TREES(c, integer(c, (int32_t)whole_class(values)->class.id)));
        c->effects = effects;
        return size;
    }
    Loop loop = {c, .done = new_label(c), .op = aggregate->op};
    Trees next = {0};
    loop.value = keep(c, &next, values);
    if (arguments.count > 1) loop.key = keep(c, &next, arguments.at[1]);
    Tree *result = aggregate->build(&loop);
    c->body->generators = generators;
    return SEQUENCE(c, sequence(c, loop.start), scoped(c, each(c, sequence(c, next), sequence(c, loop.step))),
                    label_tree(c, loop.done), result);
}
