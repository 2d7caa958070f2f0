// Overloads and calls.
#include <string.h>

#include "base/suggestion.h"
#include "check/checker.h"

Trees check_arguments(Checker *c, Ast *arguments) {
    Trees trees = {0};
    list_each (argument, arguments) list_add(c, &trees, check_expression(c, argument));
    return trees;
}

static bool has_error(Checker *c, Trees arguments) {
    for (uint32_t i = 0; i < arguments.count; i++)
        if (is_error(c, arguments.at[i])) return true;
    return false;
}

static int cost_of_arguments(Checker *c, const Method *method, Trees arguments, bool spreads) {
    uint32_t count = method->parameters.count;
    if (spreads ? !(method->flags & IS_VARARGS) || arguments.count + 1 < count : arguments.count != count)
        return NO_CONVERSION;
    int total = spreads ? COST_VARARGS : 0;
    for (uint32_t i = 0; i < arguments.count; i++) {
        Type *wanted = method->parameters.at[i < count ? i : count - 1];
        if (spreads && i + 1 >= count && wanted->element) wanted = wanted->element;
        int cost = conversion_cost(c, arguments.at[i]->type, wanted);
        // Where the library lacks one of Java's overloads, the object's text must not pass for it.
        bool is_stand_in = cost == COST_CONVERTER && wanted == c->string &&
                           arguments.at[i]->type != c->object && arguments.at[i]->type->kind != KIND_CHAR &&
                           method->owner->package && !strncmp(method->owner->package, "java", 4);
        if (cost == NO_CONVERSION || is_stand_in) return NO_CONVERSION;
        total += cost;
    }
    return total;
}

static bool is_more_specific(Checker *c, const Method *a, const Method *b) {
    bool differs = false;
    for (uint32_t i = 0; i < a->parameters.count && i < b->parameters.count; i++) {
        if (conversion_cost(c, a->parameters.at[i], b->parameters.at[i])) return false;
        differs |= a->parameters.at[i] != b->parameters.at[i];
    }
    return differs;
}

Method *choose_overload(Checker *c, Methods candidates, Trees arguments) {
    Method *best = NULL;
    int least = 0;
    for (uint32_t i = 0; i < candidates.count; i++) {
        Method *method = candidates.at[i];
        int cost = cost_of_arguments(c, method, arguments, false);
        if (cost == NO_CONVERSION) cost = cost_of_arguments(c, method, arguments, true);
        if (cost == NO_CONVERSION || (best && cost > least)) continue;
        if (!best || cost < least || is_more_specific(c, method, best)) best = method, least = cost;
    }
    return best;
}

Trees convert_arguments(Checker *c, Method *method, Trees arguments) {
    bool spreads =
        method->flags & IS_VARARGS && cost_of_arguments(c, method, arguments, false) == NO_CONVERSION;
    uint32_t fixed = method->parameters.count - spreads;
    Trees converted = {0}, rest = {0};
    for (uint32_t i = 0; i < arguments.count; i++)
        list_add(c, i < fixed ? &converted : &rest,
                 i < fixed ? convert(c, arguments.at[i], method->parameters.at[i]) : arguments.at[i]);
    if (spreads) list_add(c, &converted, array_with(c, method->parameters.at[fixed], rest));
    return converted;
}

static int opcode_named(const char *name) {
    static const char *const names[] = {
#define OP(name, ...) #name,
#include "vm/opcodes.h"
#undef OP
    };
    for (int opcode = 0; opcode < OPCODE_COUNT; opcode++)
        if (!strcmp(names[opcode], name)) return opcode;
    return NO_OPCODE;
}

static Tree *values_of(Checker *c, Tree *start) {
    Trees steps = {0};
    Tree *value = temporary(c, start->method->result);
    start->type = c->object;
    Tree *suspended = keep(c, &steps, start);
    list_add(c, &steps, search(c, DO_RESUME, value, NULL, suspended, 0));
    list_add(c, &steps, value);
    return sequence(c, steps);
}

static Tree *call_as(Checker *c, Method *method, Tree *receiver, Trees arguments, bool may_dispatch) {
    Trees converted = convert_arguments(c, method, arguments), all = {0};
    if (!(method->flags & MOD_STATIC)) list_add(c, &all, receiver);
    for (uint32_t i = 0; i < converted.count; i++) list_add(c, &all, converted.at[i]);
    Ast *op = method->flags & MOD_NATIVE && method->owner->class.is_builtin
                  ? find_note(method->declaration, "Op")
                  : NULL;
    if (op)
        return operation(c, opcode_named(op->args->name), method->result, all.at[0],
                         all.count > 1 ? all.at[1] : NULL);
    c->effects += !find_note(method->owner->declaration, "Pure") || !method->owner->class.is_builtin ||
                  !strcmp(method->name, "random");
    c->producer_uses +=
        method->owner->class.is_builtin && method->name[0] != '$' && !strcmp(method->owner->name, "Producer");
    Tree *tree = new_tree(c, TREE_CALL, method->result, NULL, NULL);
    tree->items = all;
    tree->method = method;
    bool is_fixed = method->flags & (MOD_STATIC | MOD_PRIVATE | MOD_FINAL) || method->name[0] == '<' ||
                    method->owner->declaration->flags & MOD_FINAL;
    tree->is_virtual = method->flags & MOD_ABSTRACT || (may_dispatch && !is_fixed);
    // Few of the model's own methods are overridden, and only those get a selector, once that is known.
    if (tree->is_virtual && (method->owner->class.is_builtin || method->flags & MOD_ABSTRACT))
        reach_virtually(c, method);
    else
        reach(c, method);
    if (method->flags & IS_GENERATOR) tree = values_of(c, tree);
    return method->flags & MOD_STATIC && receiver && receiver->kind != TREE_LOCAL
               ? SEQUENCE(c, receiver, tree)
               : tree;
}

Tree *call(Checker *c, Method *method, Tree *receiver, Trees arguments) {
    return call_as(c, method, receiver, arguments, true);
}

bool is_hidden_method(const Checker *c, const Method *method) {
    return method->flags & MOD_PRIVATE && method->owner->class.is_builtin && method->name[0] != '$' &&
           !c->body->type->class.is_builtin;
}

static Methods methods_of(Checker *c, Type *type, Name name, bool only_static) {
    Methods all = {0}, kept = {0};
    collect_methods(c, type, name, &all);
    for (uint32_t i = 0; i < all.count; i++) {
        Method *method = all.at[i];
        if (!is_hidden_method(c, method) && (!only_static || method->flags & MOD_STATIC))
            list_add(c, &kept, method);
    }
    return kept;
}

Tree *try_method(Checker *c, Tree *receiver, Name name, Trees arguments) {
    Method *method = choose_overload(c, methods_of(c, receiver->type, name, false), arguments);
    return method ? call(c, method, receiver, arguments) : NULL;
}

// The methods that a bare name can mean come in tiers, from the innermost scope outward.
typedef struct {
    Methods methods;
    Local *object;   // of `.( )`
    Type *enclosing; // or the class around the code
} Tier;

typedef LIST(Tier) Tiers;

static Tiers tiers_of(Checker *c, Name name) {
    Tiers tiers = {0};
    for (Binding *binding = c->body->scope; binding; binding = binding->outer)
        if (!binding->name)
            list_add(c, &tiers, (Tier){methods_of(c, binding->local->type, name, false), binding->local});
    for (Type *type = c->body->type; type; type = type->outer)
        list_add(c, &tiers, (Tier){methods_of(c, type, name, false), NULL, type});
    if (c->body->is_producing) list_add(c, &tiers, (Tier){methods_of(c, builtin(c, "Producer"), name, true)});
    Types sources = static_sources(c, c->body->type->unit, name);
    Tier imported = {0};
    for (uint32_t i = 0; i < sources.count; i++) {
        Methods methods = methods_of(c, sources.at[i], name, true);
        for (uint32_t k = 0; k < methods.count; k++) list_add(c, &imported.methods, methods.at[k]);
    }
    list_add(c, &tiers, imported);
    return tiers;
}

Methods visible_methods(Checker *c, Name name) {
    Tiers tiers = tiers_of(c, name);
    Methods all = {0};
    for (uint32_t i = 0; i < tiers.count; i++)
        for (uint32_t k = 0; k < tiers.at[i].methods.count; k++) list_add(c, &all, tiers.at[i].methods.at[k]);
    return all;
}

Tree *try_function(Checker *c, Name name, Trees arguments) {
    Tiers tiers = tiers_of(c, name);
    Method *unreachable = NULL;
    for (uint32_t i = 0; i < tiers.count; i++) {
        Tier tier = tiers.at[i];
        Method *method = choose_overload(c, tier.methods, arguments);
        if (!method) continue;
        if (method->flags & MOD_STATIC) return call(c, method, NULL, arguments);
        Tree *receiver = tier.object ? use_local(c, tier.object) : enclosing_instance(c, tier.enclosing);
        if (receiver) return call(c, method, receiver, arguments);
        unreachable = method;
    }
    if (!unreachable) return NULL;
    return error_at(c, c->pos,
                    "%s belongs to the instance of %s, which this code does not see: declare it `static`",
                    name, unreachable->owner->name);
}

Tree *report_no_overload(Checker *c, const char *what, Methods candidates, Trees arguments) {
    if (has_error(c, arguments)) return zero_of(c, c->error);
    Method *fitting = NULL;
    int same_count = 0;
    for (uint32_t i = 0; i < candidates.count; i++)
        if (candidates.at[i]->parameters.count == arguments.count) fitting = candidates.at[i], same_count++;
    // With one candidate, the argument at fault can be named.
    if (same_count == 1 && has_error(c, convert_arguments(c, fitting, arguments)))
        return zero_of(c, c->error);
    Text text = {0};
    text_format(&text, "%s does not take (", what);
    for (uint32_t i = 0; i < arguments.count; i++)
        text_format(&text, "%s%s", i ? ", " : "", arguments.at[i]->type->name);
    for (uint32_t i = 0; i < candidates.count && i < 6; i++)
        text_format(&text, "%s%s",
                    !i                         ? "); there is "
                    : i + 1 < candidates.count ? ", "
                                               : " and ",
                    describe_method(c, candidates.at[i]));
    Tree *error = error_once(c, c->pos, "%s%s", text.at,
                             candidates.count > 6 ? " and more"
                             : candidates.count   ? ""
                                                  : ")");
    vec_free(&text);
    return error;
}

static Tree *call_member(Checker *c, Type *type, Tree *receiver, Name name, Trees arguments,
                         bool may_dispatch) {
    if (type == c->error) return zero_of(c, type);
    Methods candidates = methods_of(c, type, name, false);
    Method *method = choose_overload(c, candidates, arguments);
    if (method && !receiver && !(method->flags & MOD_STATIC))
        return error_at(c, c->pos, "%s is not static, so it needs an instance of %s", name, type->name);
    if (method && !may_dispatch && method->flags & MOD_ABSTRACT)
        return error_at(c, c->pos, "%s of %s is abstract", name, type->name);
    if (method && type->element && !strcmp(name, "clone"))
        return retyped(c, call(c, method, receiver, arguments), type);
    if (method) return call_as(c, method, receiver, arguments, may_dispatch);
    if (type->is_incomplete) return zero_of(c, c->error);
    if (candidates.count)
        return report_no_overload(c, name_format(c, "%s.%s", type->name, name), candidates, arguments);
    Suggestion suggestion = {.wanted = name};
    suggest_members(c, &suggestion, type, true);
    return error_once(c, c->pos, "%s has no method %s%s", type->name, name, hint(c, &suggestion));
}

Tree *call_method(Checker *c, Tree *receiver, const char *name, Trees arguments) {
    return call_member(c, receiver->type, receiver, named(c, name), arguments, true);
}

Tree *call_builtin(Checker *c, const char *class, const char *name, Trees arguments) {
    return call_member(c, builtin(c, class), NULL, named(c, name), arguments, true);
}

static bool model_declares(Checker *c, Name name, Trees arguments) {
    Method *method = choose_overload(c, visible_methods(c, name), arguments);
    return method && !method->owner->class.is_builtin;
}

static Tree *report_no_function(Checker *c, Name name, Trees arguments) {
    Methods candidates = visible_methods(c, name);
    if (candidates.count) return report_no_overload(c, name, candidates, arguments);
    if (c->body->type->is_incomplete) return zero_of(c, c->error);
    Tree *misused = report_aggregate_use(c, name);
    if (misused) return misused;
    if (find_type(c, c->body->type, c->body->scope, name))
        return error_at(c, c->pos, "outside a right side, write `new %s(...)`", name);
    Tree *unimported = report_missing_import(c, name);
    if (unimported) return unimported;
    Suggestion suggestion = {.wanted = name};
    suggest_visible(c, &suggestion, true);
    return error_once(c, c->pos, "no method %s%s", name, hint(c, &suggestion));
}

Tree *check_call(Checker *c, Ast *ast) {
    if (!strcmp(ast->name, "this") || !strcmp(ast->name, "super"))
        return error_at(c, ast->pos, "%s(...) can only be the first statement of a constructor", ast->name);
    Type *type = ast->left ? as_qualifier(c, ast->left) : NULL;
    Tree *receiver = ast->left && !type ? check_expression(c, ast->left) : NULL;
    Binding *scope = c->body->scope;
    int generators = c->body->generators;
    int effects = c->effects;
    uint32_t serial = c->serial;
    Trees arguments = check_arguments(c, ast->args);
    if (receiver)
        return call_member(c, receiver->type, receiver, ast->name, arguments, ast->left->kind != AST_SUPER);
    bool may_aggregate = !type || (type->class.is_builtin && !strcmp(type->name, "Operators"));
    if (may_aggregate && is_aggregate(ast->name, arguments.count) &&
        (c->body->generators > generators || !model_declares(c, ast->name, arguments))) {
        bool is_quantifier = !strcmp(ast->name, "exist") || !strcmp(ast->name, "forall");
        if (is_quantifier && c->effects == effects)
            narrow_search(c, arguments.at[0], ast->name[0] == 'e', serial);
        c->body->scope = scope;
        return has_error(c, arguments) ? (c->body->generators = generators, zero_of(c, c->error))
                                       : check_aggregate(c, ast->name, arguments, generators);
    }
    Member *file = type && ast->left->kind == AST_NAME ? find_member(c->globals, ast->left->name) : NULL;
    if (file && methods_of(c, file->type, ast->name, true).count) type = file->type;
    if (type) return call_member(c, type, NULL, ast->name, arguments, true);
    Tree *result = try_function(c, ast->name, arguments);
    return result ? result : report_no_function(c, ast->name, arguments);
}
