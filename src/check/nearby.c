// Spots conditions such as `distance(a, f) < r` and `f in cone(...)` on a node that a search through a
// class binds, and lets that search take its candidates from the spatial index (turtle/nearby.h).
#include <string.h>

#include "check/plan.h"

static const Tree *value_of(const Tree *tree) {
    while (tree->kind == TREE_SEQUENCE && tree->items.count) tree = tree->items.at[tree->items.count - 1];
    return tree;
}

static bool calls(const Tree *tree, const char *name) {
    return tree->kind == TREE_CALL && tree->method->owner->class.is_builtin &&
           tree->method->flags & MOD_STATIC && !strcmp(tree->method->name, name);
}

// The search for the node whose place the tree gives.
static Search *search_behind(const Tree *place, bool *at_end) {
    place = value_of(place);
    *at_end = calls(place, "endlocation");
    if (*at_end || calls(place, "location") || calls(place, "toPoint3d") || calls(place, "toTuple3d"))
        place = value_of(place->items.at[0]);
    return place->kind == TREE_LOCAL ? place->local->search : NULL;
}

// Whether the tree has one value, which is known when the search starts.
static bool is_known(const Tree *tree, const Search *search) {
    for (; tree; tree = tree->left) {
        if (tree->kind > TREE_SCOPE) return false;
        if (tree->kind == TREE_LOCAL && tree->local->name && tree->local->serial > search->last_serial)
            return false;
        for (uint32_t i = 0; tree->kind == TREE_LOCAL && i < search->unbound.count; i++)
            if (search->unbound.at[i] == tree->local) return false;
        for (uint32_t i = 0; i < tree->items.count; i++)
            if (!is_known(tree->items.at[i], search)) return false;
        if (!is_known(tree->right, search) || !is_known(tree->extra, search)) return false;
    }
    return true;
}

// `region` has the last arguments of the method of $Nearby.
static bool use_index(Checker *c, const Tree *place, const char *method, Trees region, uint32_t serial) {
    bool at_end;
    Search *search = search_behind(place, &at_end);
    if (search && search->node->local->serial <= serial) return false;
    for (uint32_t i = 0; search && i < region.count; i++)
        if (!is_known(region.at[i], search)) search = NULL;
    if (!search) return false;
    int generators = c->body->generators, effects = c->effects;
    Trees steps = {0};
    Trees arguments = TREES(c, keep(c, &steps, call_builtin(c, "$Nearby", "start", NO_ARGUMENTS)),
                            integer(c, (int32_t)search->type->class.id), boolean(c, at_end));
    for (uint32_t i = 0; i < region.count; i++) list_add(c, &arguments, region.at[i]);
    list_add(c, &steps,
             choice(c, negation(c, is_null(c, assign(c, search->node,
                                                     call_builtin(c, "$Nearby", method, arguments))))));
    search->code->items = steps;
    search->node->local->search = NULL;
    c->body->generators = generators;
    c->effects = effects;
    return true;
}

static bool narrow_by_distance(Checker *c, const Tree *distance, Tree *limit, uint32_t serial) {
    bool is_squared = calls(distance, "distanceSquared");
    if (!is_squared && !calls(distance, "distance")) return false;
    if (is_squared) limit = operation(c, DO_SQRT, limit->type, limit, NULL);
    for (int side = 0; side < 2; side++)
        if (use_index(c, distance->items.at[side], "next",
                      TREES(c, distance->items.at[!side], zero_of(c, c->null), limit), serial))
            return true;
    return false;
}

bool narrow_search(Checker *c, const Tree *test, bool wanted, uint32_t serial) {
    test = value_of(test);
    if (test->kind == TREE_NOT) return narrow_search(c, test->left, !wanted, serial);
    if (test->kind == (wanted ? TREE_AND : TREE_OR))
        return narrow_search(c, test->left, wanted, serial) || narrow_search(c, test->right, wanted, serial);
    if (wanted && calls(test, "$isIn") && !strcmp(test->method->parameters.at[1]->name, "Volume"))
        return use_index(c, test->items.at[0], "nextIn", TREES(c, test->items.at[1]), serial);
    if (test->kind != TREE_CONDITION || (test->opcode != DO_IF_LESS_D && test->opcode != DO_IF_AT_MOST_D))
        return false;
    bool left_is_near = wanted != test->x;
    return narrow_by_distance(c, value_of(left_is_near ? test->left : test->right),
                              left_is_near ? test->right : test->left, serial);
}
