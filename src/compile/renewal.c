// Finds the rules `A(x) ==> A(f(x))` that may write their result straight into the node, without a
// draft (rewrite/shortcuts.h): those after which, up to the end of a step, nothing can come upon an A.
// Fields and arrays do not count, since the nodes that they refer to are never reused.
#include <string.h>

#include "compile/compile.h"

enum { MAX_CALL_NESTING = 6, MAX_VISITS = 20000 };

typedef struct {
    Checker *c;
    const Tree *renewal;
    int visits;
} Lookout;

static bool can_find(Lookout *lookout, const Tree *tree, int nesting);

static bool call_can_find(Lookout *lookout, const Tree *call, int nesting) {
    const Method *method = call->method;
    if (method->owner->class.is_builtin &&
        (!strcmp(method->owner->name, "Producer") || !strcmp(method->owner->name, "$Chance")))
        return false;
    bool is_open = call->is_virtual && method->selector;
    return is_open || !method->body || nesting == MAX_CALL_NESTING ||
           can_find(lookout, method->body, nesting + 1);
}

static bool search_can_find(const Lookout *lookout, const Tree *search) {
    if (search->inverse != DO_NEXT_OF_CLASS)
        return (search->inverse > DO_NEXT_OF_CLASS && search->inverse <= DO_NEXT_BELOW) ||
               search->inverse == DO_RESUME;
    return search->left->local != lookout->renewal->left->local &&
           is_subtype(lookout->c, lookout->renewal->type, lookout->c->types.at[search->y]);
}

static bool may_hold(const Lookout *lookout, const Local *local) {
    bool is_older = local->serial < lookout->renewal->left->local->serial;
    return local->name && is_older && may_overlap(lookout->c, local->type, lookout->renewal->type);
}

static bool can_find(Lookout *lookout, const Tree *tree, int nesting) {
    for (; tree; tree = tree->left) {
        if (++lookout->visits > MAX_VISITS) return true;
        if (tree->kind == TREE_CALL && call_can_find(lookout, tree, nesting)) return true;
        if (tree->kind == TREE_CONDITION && search_can_find(lookout, tree)) return true;
        if (tree->kind == TREE_OPERATION && tree->opcode == DO_NEAREST_ABOVE) return true;
        if (tree->kind == TREE_LOCAL && !nesting && may_hold(lookout, tree->local)) return true;
        if (tree->kind == TREE_ASSIGN && tree->left->kind == TREE_FIELD && !tree->left->left &&
            tree->type->kind == KIND_REF)
            return true;
        for (uint32_t i = 0; i < tree->items.count; i++)
            if (can_find(lookout, tree->items.at[i], nesting)) return true;
        if (can_find(lookout, tree->right, nesting) || can_find(lookout, tree->extra, nesting)) return true;
    }
    return false;
}

static void flatten(Checker *c, Tree *tree, Trees *steps) {
    if (tree->kind == TREE_SCOPE) flatten(c, tree->left, steps);
    for (uint32_t i = 0; tree->kind == TREE_SEQUENCE && i < tree->items.count; i++)
        flatten(c, tree->items.at[i], steps);
    if (tree->kind != TREE_SCOPE && tree->kind != TREE_SEQUENCE) list_add(c, steps, tree);
}

// The instruction, if the step is such a rule and its pattern is one node without a label.
static Tree *renewal_in(Checker *c, const Tree *step) {
    if (step->kind != TREE_FINALLY || step->left->kind != TREE_EACH) return NULL;
    Trees pattern = {0}, production = {0};
    flatten(c, step->left->left, &pattern);
    flatten(c, step->left->right, &production);
    int choices = 0;
    for (uint32_t i = 0; i < pattern.count; i++)
        choices += pattern.at[i]->kind == TREE_CHOICE || pattern.at[i]->kind == TREE_OPTIONAL;
    for (uint32_t i = 0; i < production.count && choices == 1; i++) {
        Tree *value = production.at[i]->kind == TREE_ASSIGN ? production.at[i]->right : NULL;
        if (value && value->kind == TREE_OPERATION && value->opcode == DO_RENEW && !value->left->local->name)
            return value;
    }
    return NULL;
}

void find_last_renewals(Checker *c, Method *method) {
    if (!method->owner->is_file || method->role != ROLE_METHOD || !(method->flags & MOD_PUBLIC) ||
        method->parameters.count)
        return;
    Trees steps = {0};
    flatten(c, method->body, &steps);
    for (uint32_t first = steps.count; first--;) {
        if (steps.at[first]->kind == TREE_JUMP && steps.at[first]->label->is_backward) return;
        Tree *renewal = renewal_in(c, steps.at[first]);
        Lookout lookout = {c, renewal};
        uint32_t next = first;
        while (renewal && next < steps.count && !can_find(&lookout, steps.at[next], 0)) next++;
        if (next == steps.count) renewal->opcode = DO_RENEW_AT_ONCE;
    }
}
