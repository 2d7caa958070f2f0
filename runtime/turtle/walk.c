#include "turtle/walk.h"

#include "rewrite/producer.h"
#include "turtle/query.h"

enum { MAX_INSTANTIATION_DEPTH = 1000 };

typedef struct {
    Turtle turtle;
    Heritage heritage;
} Place;

// Where the walk goes on after a subtree or a bracket.
typedef struct {
    Place place;
    Ref sibling;
} Fork;

typedef struct {
    Vm *vm;
    Visitor visitor;
    const Command *commands;
    VEC(Fork) forks;
    Ref owner; // while it is being instantiated
    uint32_t depth;
    size_t instances;
} Walk;

static WalkOrder visit_node(Walk *walk, Ref node, Place *place);

// Visits `node`, its later siblings, and all below them.
static bool walk_siblings(Walk *walk, Ref node, Place place) {
    const Graph *graph = &walk->vm->graph;
    size_t base = walk->forks.count;
    while (node) {
        Ref sibling = node_sibling(graph, node);
        if (sibling) vec_push(&walk->forks, (Fork){place, sibling});
        state_enter(&place.turtle.state, graph, node);
        WalkOrder order = visit_node(walk, node, &place);
        if (order == WALK_FAILED) return false;
        node = order == WALK_ON ? node_child(graph, node) : 0;
        if (node || walk->forks.count == base) continue;
        const Fork *fork = &vec_pop(&walk->forks);
        place = fork->place, node = fork->sibling;
    }
    return true;
}

// Leaves `place` at the end of `top`.
static bool walk_subtree(Walk *walk, Ref top, Place *place) {
    WalkOrder order = visit_node(walk, top, place);
    Ref child = order == WALK_ON ? node_child(&walk->vm->graph, top) : 0;
    return child ? walk_siblings(walk, child, *place) : order != WALK_FAILED;
}

// The word is what was pinned from `start` on.
static bool walk_word(Walk *walk, size_t start, Place *place) {
    Vm *vm = walk->vm;
    size_t base = walk->forks.count;
    for (size_t i = start, end = vm->pinned.count; i < end; i++) {
        Ref item = vm->pinned.at[i];
        if (item == WORD_OPEN)
            vec_push(&walk->forks, (Fork){*place});
        else if (item == WORD_CLOSE)
            *place = vec_pop(&walk->forks).place;
        else if (!walk_subtree(walk, item, place))
            return false;
    }
    walk->forks.count = base;
    return true;
}

static bool run_rule(Walk *walk, Ref node) {
    Vm *vm = walk->vm;
    const char *name = class_of(vm, node)->name;
    uint64_t derivations = vm->rewriter.derivations;
    if (walk->depth > MAX_INSTANTIATION_DEPTH)
        vm_raise(vm, FAULT_FATAL,
                 "instantiation rules are nested more than %d deep at %s: give the rule a condition that "
                 "ends it",
                 MAX_INSTANTIATION_DEPTH, name);
    else if (walk->instances > vm->graph.limit)
        vm_raise(vm, FAULT_FATAL, "the instantiation rule of %s passes the limit of %zu nodes", name,
                 vm->graph.limit);
    else if (!instantiate(vm, node))
        return false;
    else if (vm->rewriter.derivations != derivations)
        vm_raise(vm, FAULT_FATAL, "the instantiation rule of %s changes the graph while it is being drawn",
                 name);
    else
        return true;
    vm->fault.rule = graph_origin(&vm->graph, walk->owner);
    return false;
}

static bool walk_instances(Walk *walk, Ref node, Place place) {
    size_t start = walk->vm->pinned.count;
    if (!walk->depth++) walk->owner = node;
    bool is_done = run_rule(walk, node) && walk_word(walk, start, &place);
    walk->vm->pinned.count = start;
    walk->depth--;
    return is_done;
}

static WalkOrder visit_node(Walk *walk, Ref node, Place *place) {
    Visit visit;
    visit.node = node, visit.owner = walk->depth ? walk->owner : node;
    visit.command = command_of(walk->vm, walk->commands, node);
    visit.end = &place->turtle.frame, visit.heritage = &place->heritage;
    walk->instances += walk->depth > 0;
    TurtleState before = place->turtle.state;
    if (!turtle_pass(&place->turtle, walk->vm, walk->commands, node, &visit.pose)) return WALK_FAILED;
    WalkOrder order = walk->visitor.visit(walk->visitor.context, &visit);
    if (order != WALK_ON || !visit.command.instantiates || !walk->visitor.instantiates) return order;
    return walk_instances(walk, node, (Place){{before, visit.pose.frame}, place->heritage}) ? WALK_ON
                                                                                            : WALK_FAILED;
}

bool turtle_walk(Vm *vm, Ref top, Visitor visitor) {
    Walk walk = {vm, visitor, commands_of(vm)};
    Place place = {0};
    bool is_done = query_turtle(vm, top, &place.turtle) && walk_subtree(&walk, top, &place);
    vec_free(&walk.forks);
    return is_done;
}
