// The edges of a pattern: bits, nodes that an edge carries, and methods.
#include <string.h>

#include "base/suggestion.h"
#include "check/pattern.h"

Tree *edge_token_bits(Checker *c, Ast *edge) {
    static const int32_t bits[] = {[TOKEN_SUCCESSOR] = EDGE_SUCCESSOR, EDGE_BRANCH, EDGE_REFINE, EDGE_ANY};
    const Ast *name = edge->left && edge->left->kind == AST_NAME ? edge->left : NULL;
    if (name && !find_variable(c, name->name)) {
        Suggestion suggestion = {.wanted = name->name};
        static const char *const known[] = {"successor", "branch",      "refine",
                                            "ancestor",  "descendants", "minDescendants"};
        for (size_t i = 0; i < COUNT_OF(known); i++) suggest(&suggestion, known[i]);
        suggest_visible(c, &suggestion, false);
        return error_once(c, name->pos, "no edge %s: declare it with `const int %s = EDGE_0;`%s", name->name,
                          name->name, hint(c, &suggestion));
    }
    return edge->left ? check_single(c, edge->left, "an edge") : integer(c, bits[edge->value.integer]);
}

Tree *carrier_bits(Checker *c, Way way, Way side) {
    return integer(c, way > AGAINST ? EDGE_INTO_CARRIER | EDGE_FROM_CARRIER
                      : way == side ? EDGE_FROM_CARRIER
                                    : EDGE_INTO_CARRIER);
}

void add_pattern_edge(Reader *r, Vertex *from, Vertex *to, Tree *mask, Way way, bool is_context,
                      uint32_t first_read) {
    add_plan_step(r, STEP_EDGE, from, to, mask, first_read)->way = way;
    if (!is_context) list_add(r->c, &r->match->edges, (MatchedEdge){from->node, to->node, mask, way});
}

static Tree *builtin_path(Reader *r, Name name, Vertex *from, Type *type) {
    Checker *c = r->c;
    Tree *start = node_of_vertex(r, from), *found = temporary(c, type);
    int32_t id = (int32_t)type->class.id;
    if (!strcmp(name, "ancestor")) {
        Tree *above = operation(c, DO_NEAREST_ABOVE, type, start, NULL);
        above->y = id;
        return SEQUENCE(c, assign(c, found, above), test(c, negation(c, is_null(c, found))), found);
    }
    int opcode = !strcmp(name, "minDescendants") ? DO_NEXT_NEAREST_BELOW
                 : !strcmp(name, "descendants")  ? DO_NEXT_BELOW
                                                 : NO_OPCODE;
    if (opcode == NO_OPCODE) return NULL;
    Trees steps = {0};
    Tree *cursor = new_cursor(c, &steps, c->object, zero_of(c, c->object));
    return SEQUENCE(c, sequence(c, steps), search(c, opcode, found, start, cursor, id), found);
}

Trees joined_trees(Checker *c, Trees first, Trees rest) {
    for (uint32_t i = 0; i < rest.count; i++) list_add(c, &first, rest.at[i]);
    return first;
}

// The new names among the arguments of basipetal and acropetal are lists, which those fill.
static void declare_edge_lists(Reader *r, Ast *method) {
    Checker *c = r->c;
    if (strcmp(method->name, "basipetal") != 0 && strcmp(method->name, "acropetal") != 0) return;
    list_each (argument, method->args) {
        if (argument->kind != AST_NAME || find_variable(c, argument->name)) continue;
        Local *list = declare_local(c, argument->name, builtin(c, "ObjectList"), argument->pos);
        Tree *made = assign(c, local_tree(c, list), construct(c, list->type, NO_ARGUMENTS));
        Step *step = add_plan_step(r, STEP_CODE, NULL, NULL, made, c->reads.count);
        plan_owns(r, list);
        list_add(c, &step->gives, list);
    }
}

// A method serves as an edge if it takes the left node, and perhaps the right one or its class.
static bool add_method_edge(Reader *r, Ast *method, Vertex *from, Vertex *to) {
    Checker *c = r->c;
    declare_edge_lists(r, method);
    uint32_t first_read = c->reads.count;
    Methods visible = visible_methods(c, method->name);
    Tree *path = method->args || (visible.count && !visible.at[0]->owner->class.is_builtin)
                     ? NULL
                     : builtin_path(r, method->name, from, to->node->type);
    if (path) {
        add_plan_step(r, STEP_PATH, from, to, path, first_read)->never_stays =
            strcmp(method->name, "descendants") != 0;
        return true;
    }
    Methods own_methods = {0};
    collect_methods(c, from->node->type, method->name, &own_methods);
    if (!visible.count && !own_methods.count) return false;
    Trees arguments = check_arguments(c, method->args);
    Tree *start = node_of_vertex(r, from), *any_class = zero_of(c, builtin(c, "Class"));
    Method *relation = choose_overload(c, visible, joined_trees(c, TREES(c, start, to->node), arguments));
    bool is_own = !relation;
    if (is_own) relation = choose_overload(c, own_methods, joined_trees(c, TREES(c, to->node), arguments));
    if (relation && relation->result->kind == KIND_BOOLEAN) {
        arguments = joined_trees(c, TREES(c, is_own ? NULL : start, node_of_vertex(r, to)), arguments);
        Tree *holds =
            is_own ? try_method(c, start, method->name, arguments) : try_function(c, method->name, arguments);
        add_plan_step(r, STEP_CODE, NULL, NULL, test(c, holds), first_read);
        return true;
    }
    bool takes_class = choose_overload(c, visible, joined_trees(c, TREES(c, start, any_class), arguments)) ||
                       choose_overload(c, own_methods, joined_trees(c, TREES(c, any_class), arguments));
    if (takes_class) arguments = joined_trees(c, TREES(c, class_constant(c, to->node->type)), arguments);
    if (!(path = try_function(c, method->name, joined_trees(c, TREES(c, start), arguments))))
        path = try_method(c, start, method->name, arguments);
    if (!path && choose_overload(c, visible, arguments)) return false; // it may give the edge's bits
    if (!path || path->type->kind != KIND_REF)
        path = error_at(c, method->pos,
                        "%s cannot lead from %s to %s: as an edge, a method takes both nodes and gives a "
                        "boolean, or takes the first and gives nodes",
                        method->name, start->type->name, to->node->type->name);
    r->match->may_stray = true;
    add_plan_step(r, STEP_PATH, from, to, path, first_read);
    return true;
}

void add_written_edge(Reader *r, Ast *edge, Vertex *from, Vertex *to, bool is_context) {
    Checker *c = r->c;
    Ast *inner = edge->left;
    Way way = (Way)edge->op;
    c->pos = inner ? inner->pos : edge->pos;
    bool is_named =
        inner && !(inner->flags & IS_ENCLOSED) &&
        (inner->kind == AST_CALL ? !inner->left : inner->kind == AST_NAME && !find_variable(c, inner->name));
    if (is_named && add_method_edge(r, inner, way == AGAINST ? to : from, way == AGAINST ? from : to)) {
        if (way > AGAINST)
            error_at(c, inner->pos, "a method leads one way: write -%s-> or <-%s-", inner->name, inner->name);
        return;
    }
    uint32_t first_read = c->reads.count;
    if (!is_named || !find_type(c, c->body->type, c->body->scope, inner->name)) {
        add_pattern_edge(r, from, to, convert(c, edge_token_bits(c, edge), PRIMITIVE(c, INT)), way,
                         is_context, first_read);
        return;
    }
    Vertex *carrier = new_vertex(r);
    describe_vertex(r, inner, carrier);
    carrier->is_written = true;
    carrier->is_context = is_context;
    add_pattern_edge(r, from, carrier, carrier_bits(c, way, AGAINST), way, is_context, c->reads.count);
    add_pattern_edge(r, carrier, to, carrier_bits(c, way, ALONG), way, is_context, c->reads.count);
}
