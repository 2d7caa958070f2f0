// Orders the steps of a pattern: tests as early as their variables allow, then edges from bound nodes,
// and a search through a class only where nothing is bound.
#include "check/plan.h"

typedef struct {
    Checker *c;
    Plan *plan;
    Trees code;
} Schedule;

#define EMIT(...) list_add(s->c, &s->code, __VA_ARGS__)

// A local names its plan only until a step has given it a value.
static bool is_bound(const Vertex *vertex) { return !vertex->node->local->plan; }

static bool lists(const Locals *locals, const Local *local) {
    for (uint32_t i = 0; i < locals->count; i++)
        if (locals->at[i] == local) return true;
    return false;
}

static bool is_ready(const Schedule *s, const Step *step) {
    for (uint32_t i = 0; i < step->needs.count; i++) {
        const Local *needed = step->needs.at[i];
        if (!needed->plan || lists(&step->gives, needed)) continue;
        if (lists(&s->plan->locals, needed)) return false;
    }
    return true;
}

static bool may_coincide(const Plan *plan, const Vertex *a, const Vertex *b) {
    if (a->variable && (a->variable == b->variable || a->variable == b->node->local)) return true;
    for (uint32_t i = 0; i < a->aliases.count; i++)
        if (a->aliases.at[i] == b) return true;
    // The ends of a closure are one node after no repetition, and those of an edge never are.
    for (uint32_t i = 0; i < plan->steps.count; i++) {
        const Step *step = plan->steps.at[i];
        if (step->from == a && step->to == b &&
            (step->kind == STEP_CLOSURE || step->kind == STEP_EDGE || step->never_stays))
            return true;
    }
    return false;
}

static void require_distinct(Schedule *s, Vertex *vertex) {
    Checker *c = s->c;
    for (Plan *plan = s->plan; plan && s->plan->is_injective; plan = plan->outer)
        for (uint32_t i = 0; i < plan->vertices.count; i++) {
            Vertex *other = plan->vertices.at[i];
            if (other == vertex || !is_bound(other) || !may_overlap(c, vertex->node->type, other->node->type))
                continue;
            if (may_coincide(s->plan, vertex, other) || may_coincide(s->plan, other, vertex)) continue;
            Tree *differ = condition(c, DO_UNLESS_EQUAL_R, DO_IF_EQUAL_R, vertex->node, other->node, 0);
            Field *lifted = find_field(c, builtin(c, "$Graph"), named(c, "$noninjective"));
            EMIT(test(c, new_tree(c, TREE_OR, differ->type, differ, field_tree(c, NULL, lifted))));
        }
}

// The vertex has got a node, which is known to be a `type`.
static void settle(Schedule *s, Vertex *vertex, Type *type, bool is_entry) {
    Checker *c = s->c;
    for (uint32_t i = 0; i < vertex->types.count; i++)
        if (!is_subtype(c, type, vertex->types.at[i]))
            EMIT(test(c, is_instance_of(c, vertex->node, vertex->types.at[i])));
    if (s->plan->deletes && vertex->is_written && !vertex->is_context)
        EMIT(test(c, condition(c, NO_OPCODE, DO_IF_EXCLUDED, vertex->node, NULL, 0)));
    if (!is_entry) require_distinct(s, vertex);
    vertex->node->local->plan = NULL;
}

// Binds the vertex to each value, or tests it against them if it is bound.
static void arrive(Schedule *s, Vertex *vertex, Tree *values, bool may_be_null) {
    Checker *c = s->c;
    if (is_bound(vertex)) {
        EMIT(test(c, has_solution(c, test(c, condition(c, DO_IF_EQUAL_R, DO_UNLESS_EQUAL_R, values,
                                                       vertex->node, 0)))));
        return;
    }
    EMIT(assign(c, vertex->node, values));
    if (may_be_null) EMIT(test(c, negation(c, is_null(c, vertex->node))));
    settle(s, vertex, values->type, false);
}

static void follow_edge(Schedule *s, const Step *step) {
    Checker *c = s->c;
    if (is_bound(step->from) && is_bound(step->to)) {
        EMIT(test(
            c, call_builtin(c, "$Graph", "$joins",
                            TREES(c, retyped(c, step->from->node, c->node),
                                  retyped(c, step->to->node, c->node), step->tree, integer(c, step->way)))));
        return;
    }
    bool is_forward = is_bound(step->from);
    Vertex *from = is_forward ? step->from : step->to, *to = is_forward ? step->to : step->from;
    Way way = is_forward || step->way > AGAINST ? step->way : step->way == ALONG ? AGAINST : ALONG;
    Tree *cursor = new_cursor(c, &s->code, PRIMITIVE(c, LONG), step->tree);
    EMIT(search(c, DO_NEXT_NEIGHBOUR, to->node, from->node, cursor, way));
    settle(s, to, c->node, false);
}

static Tree *walk_call(Checker *c, const char *name, Tree *walk, Tree *node) {
    return call_builtin(c, "$Walk", name, TREES(c, walk, node ? retyped(c, node, c->node) : NULL));
}

// Each node of the walk offers its followers before it is a result itself, which makes the order pre-order.
static void follow_closure(Schedule *s, const Step *step) {
    Checker *c = s->c;
    bool is_forward = is_bound(step->from);
    Vertex *from = is_forward ? step->from : step->to, *to = is_forward ? step->to : step->from;
    Vertex *entry = is_forward ? step->body->start : step->body->end,
           *exit = is_forward ? step->body->end : step->body->start;
    Trees steps = {0};
    Tree *walk = keep(c, &steps, walk_call(c, "start", NULL, from->node)), *node = temporary(c, c->node);
    list_add(c, &steps,
             choice(c, negation(c, is_null(c, assign(c, node, walk_call(c, "next", walk, NULL))))));
    Tree *depth = keep(c, &steps, walk_call(c, "depth", walk, NULL));
    Tree *expand = each(c, schedule(c, step->body, entry, node),
                        assign(c, walk, walk_call(c, "push", walk, exit->node)));
    if (step->most) expand = conditional(c, binary(c, OP_LESS, depth, step->most), expand, NULL);
    Tree *is_result = binary(c, OP_GREATER_EQUAL, depth, step->tree);
    if (step->stop) {
        is_result = keep(c, &steps,
                         new_tree(c, TREE_AND, is_result->type, is_result,
                                  has_solution(c, schedule(c, step->stop, step->stop->start, node))));
        expand = conditional(c, negation(c, is_result), expand, NULL);
    }
    arrive(s, to, SEQUENCE(c, sequence(c, steps), expand, test(c, is_result), node), false);
}

static void follow_option(Schedule *s, const Step *step) {
    Checker *c = s->c;
    Plan *body = step->body;
    if (step->from) list_add(c, &body->start->aliases, step->from);
    Tree *matches = schedule(c, body, step->from ? body->start : NULL, step->from ? step->from->node : NULL);
    // A condition further on must not change which match is the first, or whether there is any.
    for (uint32_t i = 0; i < body->locals.count; i++) body->locals.at[i]->search = NULL;
    if (!(step->flags & IS_OPTIONAL)) {
        EMIT(test(c, has_solution(c, matches)));
    } else {
        Trees clears = {0};
        for (uint32_t i = 0; i < body->locals.count; i++)
            list_add(c, &clears,
                     assign(c, local_tree(c, body->locals.at[i]), zero_of(c, body->locals.at[i]->type)));
        EMIT(new_tree(c, TREE_OPTIONAL, NULL, matches, sequence(c, clears)));
    }
    if (!step->to) return;
    EMIT(assign(c, step->to->node, body->end->node));
    for (uint32_t i = 0; i < step->to->types.count; i++)
        EMIT(test(c, is_instance_of(c, step->to->node, step->to->types.at[i])));
    step->to->node->local->plan = NULL;
}

static void run(Schedule *s, Step *step) {
    step->is_done = true;
    switch (step->kind) {
    case STEP_CODE: EMIT(step->tree); break;
    case STEP_CONDITION:
        if (!step->follows_effects && s->plan->locals.count)
            narrow_search(s->c, step->tree, true, s->plan->locals.at[0]->serial - 1);
        EMIT(test(s->c, step->tree));
        break;
    case STEP_GIVE:
    case STEP_PATH: arrive(s, step->to, step->tree, !step->never_stays); break;
    case STEP_EDGE: follow_edge(s, step); break;
    case STEP_CLOSURE: follow_closure(s, step); break;
    case STEP_OPTION: follow_option(s, step); break;
    }
    for (uint32_t i = 0; i < step->gives.count; i++) step->gives.at[i]->plan = NULL;
}

// The less a step widens the search, the sooner it runs. Those below FOLLOWING wait for searches of classes.
typedef enum { BLOCKED, EFFECTFUL, OPTIONAL, FIRST_MATCH, FOLLOWING, JOINING, IMMEDIATE } Urgency;

static Urgency urgency(const Schedule *s, const Step *step) {
    if (!is_ready(s, step)) return BLOCKED;
    if (step->kind == STEP_CONDITION) return step->has_effects ? EFFECTFUL : IMMEDIATE;
    if (step->kind == STEP_CODE || step->kind == STEP_GIVE) return IMMEDIATE;
    if (step->kind == STEP_OPTION)
        return step->from && !is_bound(step->from) ? BLOCKED
               : step->flags & IS_OPTIONAL         ? OPTIONAL
                                                   : FIRST_MATCH;
    if (is_bound(step->from) && is_bound(step->to)) return JOINING;
    if ((is_bound(step->from) ? step->to : step->from)->ends_option) return BLOCKED;
    bool is_reversible = step->kind == STEP_EDGE || (step->kind == STEP_CLOSURE && !step->stop);
    return is_bound(step->from) || (is_reversible && is_bound(step->to)) ? FOLLOWING : BLOCKED;
}

// The first of the most urgent. Conditions keep their order, among themselves and after blocks of code.
static Step *next_step(const Schedule *s, Urgency least) {
    Step *best = NULL;
    bool condition_waits = false;
    for (uint32_t i = 0; i < s->plan->steps.count; i++) {
        Step *step = s->plan->steps.at[i];
        if (step->is_done || (step->kind == STEP_CONDITION && condition_waits)) continue;
        condition_waits |= step->kind == STEP_CONDITION || step->is_block;
        if (urgency(s, step) >= least) best = step, least = urgency(s, step) + 1;
    }
    return best;
}

static bool has_ready_option(const Schedule *s, const Vertex *end) {
    for (uint32_t i = 0; i < s->plan->steps.count; i++) {
        const Step *step = s->plan->steps.at[i];
        if (step->kind == STEP_OPTION && step->to == end) return urgency(s, step) != BLOCKED;
    }
    return false;
}

// The leftmost vertex with a type, unless a step that runs only one way leads to it. None if an option
// comes before it, since that may lead there.
static Vertex *choose_start(const Schedule *s) {
    Vertex *best = NULL;
    int best_score = -1;
    for (uint32_t i = 0; i < s->plan->vertices.count; i++) {
        Vertex *vertex = s->plan->vertices.at[i];
        if (!is_bound(vertex) && vertex->ends_option && has_ready_option(s, vertex)) return best;
        if (is_bound(vertex) || vertex->is_given) continue;
        bool is_led_to = false;
        for (uint32_t k = 0; k < s->plan->steps.count; k++) {
            const Step *step = s->plan->steps.at[k];
            is_led_to |= step->to == vertex && (step->kind == STEP_PATH || step->stop);
        }
        int score = (is_led_to ? 0 : 2) + (vertex->node->type != s->c->node);
        if (score > best_score) best = vertex, best_score = score;
    }
    return best;
}

static void search_class(Schedule *s, Vertex *vertex) {
    Checker *c = s->c;
    Type *type = is_node(c, vertex->node->type) ? vertex->node->type : c->node;
    Trees code = {0};
    Tree *cursor = new_cursor(c, &code, PRIMITIVE(c, LONG), zero_of(c, PRIMITIVE(c, LONG)));
    list_add(c, &code, search(c, DO_NEXT_OF_CLASS, vertex->node, NULL, cursor, (int32_t)type->class.id));
    Search *whole =
        arena_copy(arena_of(c), &(Search){sequence(c, code), vertex->node, type, .last_serial = c->serial},
                   sizeof(Search));
    for (uint32_t i = 0; i < s->plan->locals.count; i++)
        if (s->plan->locals.at[i]->plan) list_add(c, &whole->unbound, s->plan->locals.at[i]);
    vertex->node->local->search = whole;
    EMIT(whole->code);
    settle(s, vertex, type, false);
}

Tree *schedule(Checker *c, Plan *plan, Vertex *entry, Tree *node) {
    Schedule *s = &(Schedule){c, plan};
    if (entry) {
        EMIT(assign(c, entry->node, node));
        settle(s, entry, node->type, true);
    }
    for (;;) {
        Step *step = next_step(s, FOLLOWING);
        Vertex *start = step ? NULL : choose_start(s);
        if (!step && !start) step = next_step(s, EFFECTFUL);
        if (step)
            run(s, step);
        else if (start)
            search_class(s, start);
        else
            break;
    }
    for (uint32_t i = 0; i < plan->steps.count; i++)
        if (!plan->steps.at[i]->is_done)
            return error_at(c, c->pos, "the parts of this pattern depend on each other in a circle");
    return sequence(c, s->code);
}
