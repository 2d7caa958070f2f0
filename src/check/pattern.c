// Reads a pattern from left to right into a plan, declaring its variables as it goes.
#include <ctype.h>
#include <string.h>

#include "base/guard.h"
#include "check/pattern.h"

enum { MAX_VERTICES = 100 };

static void read_query(Reader *r, Ast *query);

void plan_owns(Reader *r, Local *local) {
    local->plan = r->plan;
    list_add(r->c, &r->plan->locals, local);
}

Vertex *new_vertex(Reader *r) {
    Checker *c = r->c;
    if (r->plan->vertices.count == MAX_VERTICES) fail("a pattern can have at most %d nodes", MAX_VERTICES);
    Vertex *vertex =
        arena_copy(arena_of(c), &(Vertex){temporary(c, c->node), .is_context = true}, sizeof(Vertex));
    plan_owns(r, vertex->node->local);
    list_add(c, &r->plan->vertices, vertex);
    return vertex;
}

Step *add_plan_step(Reader *r, StepKind kind, Vertex *from, Vertex *to, Tree *tree, uint32_t first_read) {
    Checker *c = r->c;
    Step *step = arena_copy(arena_of(c), &(Step){kind, from, to, tree}, sizeof(Step));
    for (uint32_t i = first_read; i < c->reads.count; i++) list_add(c, &step->needs, c->reads.at[i]);
    list_add(c, &r->plan->steps, step);
    return step;
}

Tree *node_of_vertex(Reader *r, Vertex *vertex) {
    return retyped(r->c, use_local(r->c, vertex->node->local), vertex->node->type);
}

static void require_type(Reader *r, Vertex *vertex, Type *type) {
    list_add(r->c, &vertex->types, type);
    if (is_subtype(r->c, type, vertex->node->type) || type->class.is_interface)
        vertex->node->type = vertex->node->local->type = type;
}

static void bind_variable(Reader *r, Local *local, Tree *value, uint32_t first_read) {
    Tree *binding = assign(r->c, local_tree(r->c, local), convert(r->c, value, local->type));
    Step *step = add_plan_step(r, STEP_CODE, NULL, NULL, binding, first_read);
    list_add(r->c, &step->gives, local);
}

static void give_variable(Reader *r, Name name, Tree *value, Pos pos, uint32_t first_read) {
    Local *local = declare_local(r->c, name, value->type, pos);
    plan_owns(r, local);
    bind_variable(r, local, value, first_read);
}

// A variable that the query declares without a value is bound where it first stands as a node or argument.
static Local *take_declared(Reader *r, const Ast *name) {
    Local *local = name->kind == AST_NAME ? find_local(r->c, name->name) : NULL;
    for (uint32_t i = 0; local && !(name->flags & IS_ENCLOSED) && i < r->declared.count; i++) {
        if (r->declared.at[i] != local) continue;
        r->declared.at[i] = NULL;
        return local;
    }
    return NULL;
}

// Joins the path to its next vertex.
static void extend(Reader *r, Vertex *vertex) {
    Tip tip = r->tip;
    r->tip = (Tip){vertex};
    if (!r->plan->start) r->plan->start = vertex;
    if (tip.closure)
        tip.closure->to = vertex;
    else if (tip.link)
        add_written_edge(r, tip.link, tip.tail, vertex, tip.link_is_context);
    else if (tip.tail && !tip.merges)
        add_pattern_edge(r, tip.tail, vertex, integer(r->c, tip.is_opened ? EDGE_BRANCH : EDGE_SUCCESSOR),
                         ALONG, r->contexts || tip.link_is_context, r->c->reads.count);
}

// Any node stands where an edge has none.
static void need_tail(Reader *r) {
    if (r->tip.link || !r->tip.tail) extend(r, new_vertex(r));
}

// Nodes.

static const Pattern *find_pattern(Checker *c, Type *type, Ast *call) {
    uint32_t count = 0;
    list_each (argument, call->args) count++;
    declare_members(c, type);
    Text counts = {0};
    for (uint32_t i = 0; i < type->patterns.count; i++) {
        if (type->patterns.at[i].positions.count == count) return vec_free(&counts), &type->patterns.at[i];
        text_format(&counts, "%s%u",
                    !i                             ? ""
                    : i + 1 < type->patterns.count ? ", "
                                                   : " or ",
                    type->patterns.at[i].positions.count);
    }
    if (counts.count && !strcmp(counts.at, "0"))
        error_at(c, call->pos,
                 "%s has no parameters: write it bare, or declare them as in `module %s(float x);`",
                 type->name, type->name);
    else if (counts.count)
        error_at(c, call->pos, "the pattern of %s has %s position%s, not %u; a bare %s matches any values",
                 type->name, counts.at, strcmp(counts.at, "1") ? "s" : "", count, type->name);
    else if (count)
        error_at(c, call->pos, "%s has no pattern with arguments: write `x:%s` and read the fields of x",
                 type->name, type->name);
    vec_free(&counts);
    return NULL;
}

static Tree *read_position(Checker *c, Tree *node, Ast *position) {
    if (position->kind == AST_VARIABLE && position->right) {
        Binding *scope = c->body->scope;
        Local *object = new_local(c, NULL, node->type);
        add_binding(c, NULL, object, NULL);
        Tree *value = check_single(c, position->right, "a module's parameter");
        c->body->scope = scope;
        return SEQUENCE(c, assign(c, local_tree(c, object), node),
                        convert(c, value, resolve_type(c, node->type, NULL, position->type)));
    }
    Tree *value = find_property(c, node, position->name, true);
    return value ? value : zero_of(c, c->error);
}

// In `a:A (a.x > 1)` the parentheses are A's arguments.
static bool is_stray_condition(Checker *c, Ast *call, Type *type) {
    const Ast *argument = call->args;
    if (!argument || argument->next || argument->kind != AST_BINARY || argument->op < OP_EQUAL ||
        argument->op > OP_IN || argument->op == OP_COMPARE)
        return false;
    declare_members(c, type);
    for (uint32_t i = 0; i < type->patterns.count; i++) {
        const Pattern *pattern = &type->patterns.at[i];
        Field *field =
            pattern->positions.count == 1 ? find_field(c, type, pattern->positions.at[0]->name) : NULL;
        if (field && field_type(c, field)->kind == KIND_BOOLEAN) return false;
    }
    error_at(c, argument->pos, "a condition needs a comma before it, as in a:%s, (a.x > 1)", type->name);
    return true;
}

static void read_arguments(Reader *r, Ast *call, Type *type, Tree *node, uint32_t first_read) {
    Checker *c = r->c;
    if (is_stray_condition(c, call, type)) return;
    const Pattern *pattern = find_pattern(c, type, call);
    uint32_t index = 0;
    list_each (argument, call->args) {
        Ast *position = pattern ? pattern->positions.at[index++] : NULL;
        if (argument->kind == AST_ANY) continue;
        c->pos = argument->pos;
        Tree *value = position ? read_position(c, retyped(c, node, type), position) : zero_of(c, c->error);
        if (argument->kind == AST_NAME && !(argument->flags & IS_ENCLOSED) &&
            !find_local(c, argument->name)) {
            give_variable(r, argument->name, value, argument->pos, first_read);
            continue;
        }
        Local *declared = take_declared(r, argument);
        if (declared) {
            bind_variable(r, declared, value, first_read);
            continue;
        }
        Tree *wanted = check_single(c, argument, "a pattern");
        Tree *equals =
            value->type->kind == KIND_REF && !is_error(c, value)
                ? call_builtin(c, "$Graph", "$equal", TREES(c, value, wanted))
                : binary(c, OP_EQUAL, value,
                         value->type->kind == KIND_FLOAT ? convert(c, wanted, value->type) : wanted);
        add_plan_step(r, STEP_CODE, NULL, NULL, test(c, equals), first_read);
    }
}

// A value that is no node stands in the graph inside a wrapper. Gives the value.
static Tree *unwrap(Reader *r, Vertex *vertex, Type *type) {
    Checker *c = r->c;
    uint32_t first_read = c->reads.count;
    bool is_light = type->kind == KIND_REF && is_subtype(c, type, builtin(c, "Light"));
    const char *content = is_light ? "Light" : type->kind == KIND_REF ? "Object" : type->name;
    require_type(r, vertex, builtin(c, name_format(c, "%c%sNode", toupper(content[0]), content + 1)));
    Tree *value = find_property(c, node_of_vertex(r, vertex), named(c, is_light ? "light" : "value"), true);
    if (type->kind == KIND_REF)
        add_plan_step(r, STEP_CODE, NULL, NULL, test(c, is_instance_of(c, value, type)), first_read);
    return retyped(c, value, type);
}

static Type *pattern_type(Checker *c, Ast *pattern) {
    if (pattern->flags & IS_ENCLOSED) return NULL;
    if (pattern->kind == AST_CALL) {
        Type *outer = pattern->left ? as_qualifier(c, pattern->left) : NULL;
        return outer           ? member_class(c, outer, pattern->name)
               : pattern->left ? NULL
                               : find_type(c, c->body->type, c->body->scope, pattern->name);
    }
    Tree *variable = pattern->kind == AST_NAME ? find_variable(c, pattern->name) : NULL;
    return variable && is_node(c, variable->type) ? NULL : as_type(c, pattern);
}

static bool read_predicate(Reader *r, Ast *pattern, Vertex *vertex) {
    Checker *c = r->c;
    Methods methods = visible_methods(c, pattern->name);
    for (uint32_t i = 0; i < methods.count; i++) {
        Method *method = methods.at[i];
        if (method->result->kind != KIND_BOOLEAN || !method->parameters.count ||
            !is_node(c, method->parameters.at[0]))
            continue;
        uint32_t first_read = c->reads.count;
        require_type(r, vertex, method->parameters.at[0]);
        Trees arguments =
            joined_trees(c, TREES(c, node_of_vertex(r, vertex)), check_arguments(c, pattern->args));
        Tree *holds = try_function(c, pattern->name, arguments);
        add_plan_step(r, STEP_CODE, NULL, NULL,
                      test(c, holds ? holds : report_no_overload(c, pattern->name, methods, arguments)),
                      first_read);
        return true;
    }
    return false;
}

static void read_given(Reader *r, Ast *pattern, Vertex *vertex) {
    Checker *c = r->c;
    uint32_t first_read = c->reads.count;
    Tree *value = check_expression(c, pattern);
    if (!is_error(c, value) && !is_node(c, value->type) && !value->type->class.is_interface)
        value = error_once(c, pattern->pos,
                           "a pattern needs a module or a node, but this is %s: a condition stands in "
                           "parentheses, as in A(x), (x > 1)",
                           value->type->name);
    if (!vertex->types.count) vertex->node->type = vertex->node->local->type = value->type;
    if (value->kind == TREE_LOCAL) vertex->variable = value->local;
    vertex->is_given = r->match->may_stray = true;
    add_plan_step(r, STEP_GIVE, NULL, vertex, value, first_read);
}

void describe_vertex(Reader *r, Ast *pattern, Vertex *vertex) {
    Checker *c = r->c;
    c->pos = pattern->pos;
    Local *declared = take_declared(r, pattern);
    if (declared && is_node(c, declared->type)) {
        uint32_t first_read = c->reads.count;
        require_type(r, vertex, declared->type);
        vertex->variable = declared;
        bind_variable(r, declared, node_of_vertex(r, vertex), first_read);
        return;
    }
    Type *type = pattern_type(c, pattern);
    bool is_bare =
        !(pattern->flags & IS_ENCLOSED) &&
        (pattern->kind == AST_CALL ? !pattern->left
                                   : pattern->kind == AST_NAME && !find_variable(c, pattern->name));
    if (!type && is_bare && read_predicate(r, pattern, vertex)) return;
    if (!type && is_bare && !visible_methods(c, pattern->name).count && !is_aggregate(pattern->name, 1) &&
        !is_aggregate(pattern->name, 2)) {
        report_missing_type(c, c->body->type, pattern->pos, pattern->name, true);
        type = c->error;
    }
    if (!type) {
        read_given(r, pattern, vertex);
        return;
    }
    uint32_t first_read = c->reads.count;
    bool is_wrapped = type != c->error && !is_node(c, type) && !type->class.is_interface && type != c->object;
    if (!is_wrapped) require_type(r, vertex, type);
    vertex->value = is_wrapped ? unwrap(r, vertex, type) : NULL;
    if (pattern->kind == AST_CALL)
        read_arguments(r, pattern, type, is_wrapped ? vertex->value : node_of_vertex(r, vertex), first_read);
}

// The vertex of this pattern that a name stands for.
static Vertex *vertex_named(Reader *r, const Ast *name) {
    Local *local = name && name->kind == AST_NAME ? find_local(r->c, name->name) : NULL;
    for (uint32_t i = 0; local && i < r->plan->vertices.count; i++) {
        Vertex *vertex = r->plan->vertices.at[i];
        if (vertex->node->local == local || vertex->variable == local) return vertex;
    }
    return NULL;
}

static void read_label(Reader *r, Ast *node, Vertex *vertex) {
    Checker *c = r->c;
    Local *local = vertex->node->local;
    if (vertex->value || local->name) {
        uint32_t first_read = c->reads.count;
        Tree *itself = node_of_vertex(r, vertex);
        give_variable(r, node->name, vertex->value ? vertex->value : itself, node->pos, first_read);
        return;
    }
    declare_local(c, node->name, local->type, node->pos);
    c->body->scope->local = local;
    local->name = node->name;
}

// The embedding's *out* is the last node outside contexts and brackets.
static void note_end(Reader *r, Vertex *vertex) {
    if (r->contexts || r->brackets) return;
    r->out = vertex;
    r->optional_out = NULL;
}

static void read_node(Reader *r, Ast *node) {
    Checker *c = r->c;
    c->pos = node->pos;
    bool merges = r->tip.merges && !r->tip.link;
    Vertex *vertex = merges ? r->tip.tail : vertex_named(r, node->left);
    bool is_known = vertex && !merges;
    if (!vertex) vertex = new_vertex(r);
    if (node->type) vertex->value = unwrap(r, vertex, check_type(c, node->type));
    if (node->left && !is_known) describe_vertex(r, node->left, vertex);
    if (node->name) read_label(r, node, vertex);
    list_each (alias, node->args) {
        if (!vertex_named(r, alias))
            error_at(c, alias->pos, "%s is not an earlier node of this pattern", alias->name);
        list_add(c, &vertex->aliases, vertex_named(r, alias));
    }
    vertex->is_written = true;
    vertex->is_context &= r->contexts > 0;
    extend(r, vertex);
    r->tip.link_is_context = r->contexts > 0;
    if (!r->in && !r->contexts && !r->brackets) r->in = vertex;
    note_end(r, vertex);
}

// Sub-patterns.

// With `start`, it goes on from a node as that tip would. Without `match`, all of it is context.
static Reader read_part(Reader *r, Ast *query, const Tip *start, Match *match) {
    Checker *c = r->c;
    Plan plan = {.is_injective = r->plan->is_injective, .deletes = match && r->plan->deletes};
    Reader part = {c, arena_copy(arena_of(c), &plan, sizeof plan),
                   match ? match : arena_new(arena_of(c), Match), .effects = r->effects};
    if (start) {
        need_tail(&part);
        part.tip = (Tip){part.tip.tail, .merges = start->merges, .is_opened = start->is_opened,
                         .link_is_context = start->link_is_context};
    }
    read_query(&part, query);
    part.plan->end = part.tip.tail;
    return part;
}

static void list_replaced(Reader *r, const Plan *plan, uint32_t from) {
    for (uint32_t i = from; i < plan->vertices.count; i++)
        if (!plan->vertices.at[i]->is_context) list_add(r->c, &r->match->nodes, plan->vertices.at[i]->node);
}

static void take_over_locals(Reader *r, Step *step, const Plan *part) {
    for (uint32_t i = 0; i < part->locals.count; i++) {
        list_add(r->c, &step->gives, part->locals.at[i]);
        list_add(r->c, &r->plan->locals, part->locals.at[i]);
    }
}

static void read_closure(Reader *r, Ast *closure) {
    Checker *c = r->c;
    need_tail(r);
    uint32_t first_read = c->reads.count;
    Binding *scope = c->body->scope;
    Plan *body = read_part(r, closure, &(Tip){.merges = true}, NULL).plan;
    c->body->scope = scope;
    if (body->start == body->end) error_at(c, closure->pos, "what is repeated needs an edge, as in (> A)+");
    Tree *least = convert(c, check_single(c, closure->left, "a count"), PRIMITIVE(c, INT));
    Tree *most =
        closure->right ? convert(c, check_single(c, closure->right, "a count"), PRIMITIVE(c, INT)) : NULL;
    Plan *stop = closure->then ? read_part(r, closure->then, &(Tip){.merges = true}, NULL).plan : NULL;
    Step *step = add_plan_step(r, STEP_CLOSURE, r->tip.tail, NULL, least, first_read);
    step->body = body;
    step->most = most;
    step->stop = stop;
    r->tip = (Tip){r->tip.tail, .link = closure, .closure = step};
    bool ends_path = !closure->next && !r->contexts;
    if (!stop && !ends_path) return;
    if (stop) take_over_locals(r, step, stop);
    need_tail(r);
    bool repeats = least->kind == TREE_CONSTANT && least->value.i > 0;
    Type *type = stop ? stop->start->node->type : repeats ? body->end->node->type : c->node;
    require_type(r, step->to, type);
    r->tip.merges = true;
    note_end(r, step->to);
}

// An option of one node, perhaps with branches, stands in a path as a node does.
static bool is_like_node(const Ast *option) {
    const Ast *path = option->body;
    if (!path || path->kind != AST_PATH || !path->body || path->body->kind != AST_NODE) return false;
    list_each (element, path->body->next)
        if (element->kind != AST_BRANCH && element->kind != AST_CODE) return false;
    return true;
}

static void read_option(Reader *r, Ast *option) {
    Checker *c = r->c;
    if (r->tip.link) need_tail(r), r->tip.merges = true;
    uint32_t first_read = c->reads.count;
    Vertex *from = r->tip.tail;
    Tip start = r->tip;
    start.merges |= !is_like_node(option) && !start.is_opened;
    Reader part = read_part(r, option, from ? &start : NULL, r->contexts ? NULL : r->match);
    Plan *body = part.plan;
    if (!r->contexts) list_replaced(r, body, from != NULL);
    body->outer = r->plan;
    Step *step = add_plan_step(r, STEP_OPTION, from, NULL, NULL, first_read);
    step->body = body;
    step->flags = option->flags;
    take_over_locals(r, step, body);
    if (!body->end) return;
    step->to = new_vertex(r);
    step->to->is_given = step->to->ends_option = true;
    step->to->node->type = step->to->node->local->type = body->end->node->type;
    r->tip = (Tip){step->to, .merges = !is_like_node(option), .link_is_context = r->contexts > 0};
    if (r->contexts || r->brackets || !part.out) return;
    if (r->in && option->flags & IS_OPTIONAL) {
        r->optional_out = part.out->node;
        return;
    }
    r->match->may_stray |= !r->in && option->flags & IS_OPTIONAL;
    if (!r->in) r->in = part.in;
    note_end(r, part.out);
}

static void read_elements(Reader *r, Ast *elements);

static void read_branch(Reader *r, Ast *branch) {
    need_tail(r);
    Tip tip = r->tip;
    r->tip.is_opened = true;
    r->tip.merges = false;
    r->brackets++;
    read_elements(r, branch->body);
    if (r->tip.link) need_tail(r);
    r->brackets--;
    r->tip = tip;
    r->tip.merges = false;
}

static bool is_unset(const Ast *code, Name name) {
    list_each (variable, code->kind == AST_LOCALS ? code->body : NULL)
        if (variable->name == name) return !variable->init;
    return false;
}

static void read_code(Reader *r, Ast *code) {
    Checker *c = r->c;
    uint32_t first_read = c->reads.count;
    Binding *scope = c->body->scope;
    // As if it read the node before it, the code waits until that is bound.
    if (r->tip.tail) node_of_vertex(r, r->tip.tail);
    Tree *statements = check_statements(c, code->kind == AST_CODE ? code->body : NULL);
    if (code->kind == AST_LOCALS) statements = declare_variables(c, code, false);
    Step *step = add_plan_step(r, STEP_CODE, NULL, NULL, statements, first_read);
    step->is_block = code->kind == AST_CODE;
    for (Binding *binding = c->body->scope; binding != scope; binding = binding->outer) {
        if (!binding->local) continue;
        plan_owns(r, binding->local);
        Locals *list = is_unset(code, binding->name) ? &r->declared : &step->gives;
        list_add(c, list, binding->local);
    }
    // Code that names a declared variable is taken to set it.
    for (uint32_t i = 0; i < r->declared.count; i++)
        for (uint32_t k = 0; step->is_block && k < step->needs.count; k++) {
            if (step->needs.at[k] != r->declared.at[i]) continue;
            list_add(c, &step->gives, r->declared.at[i]);
            r->declared.at[i] = NULL;
        }
}

static void read_elements(Reader *r, Ast *elements) {
    list_each (element, elements) {
        switch (element->kind) {
        case AST_NODE: read_node(r, element); break;
        case AST_EDGE:
            need_tail(r);
            r->tip = (Tip){r->tip.tail, .link = element, .link_is_context = r->contexts > 0};
            break;
        case AST_BRANCH: read_branch(r, element); break;
        case AST_CONTEXT:
            r->contexts++;
            read_query(r, element);
            r->contexts--;
            break;
        case AST_REPEAT: read_closure(r, element); break;
        case AST_OPTION: read_option(r, element); break;
        default: read_code(r, element);
        }
    }
}

static void read_condition(Reader *r, Ast *condition) {
    Checker *c = r->c;
    uint32_t first_read = c->reads.count;
    int effects = c->effects;
    Tree *holds = check_condition(c, condition->left);
    Step *step = add_plan_step(r, STEP_CONDITION, NULL, NULL, holds, first_read);
    step->has_effects = c->effects != effects;
    step->follows_effects = c->effects != r->effects;
}

// The first path goes on from the tip, and the tip is left at the end of the last.
static void read_query(Reader *r, Ast *query) {
    if (query->kind == AST_QUERY && query->left)
        error_at(r->c, query->pos, "queries on another graph are not supported");
    list_each (option, query->args) {
        if (option->kind == AST_CALL && !strcmp(option->name, "noninjective"))
            r->plan->is_injective = false;
        else
            error_at(r->c, option->pos,
                     "a condition comes after the pattern and a comma, as in `a:A, (a.x > 0)`");
    }
    bool is_first = true;
    uint32_t declared = r->declared.count;
    list_each (part, query->body) {
        if (part->kind == AST_CONDITION) read_condition(r, part);
        if (part->kind == AST_LOCALS) read_code(r, part);
        if (part->kind != AST_PATH) continue;
        if (!is_first && r->tip.link) need_tail(r);
        if (!is_first) r->tip = (Tip){0};
        is_first = false;
        read_elements(r, part->body);
    }
    if (!r->contexts && r->tip.link) need_tail(r);
    // Those that nothing has bound keep their zero.
    for (; r->declared.count > declared; r->declared.count--)
        if (r->declared.at[r->declared.count - 1]) r->declared.at[r->declared.count - 1]->plan = NULL;
}

// A rule would delete such an edge, and with it whatever hangs on it.
static void refuse_loose_edges(Checker *c, const Ast *query) {
    list_each (path, query->body)
        list_each (element, path->kind == AST_PATH ? path->body : NULL)
            if (element->kind == AST_EDGE && (element == path->body || !element->next))
                error_at(c, element->pos, "this edge needs a node at both ends; `x:.` stands for any node");
}

Match check_pattern(Checker *c, Ast *query, bool deletes) {
    Match match = {0};
    Pos pos = c->pos;
    int generators = c->body->generators;
    Plan *plan = arena_copy(arena_of(c), &(Plan){.is_injective = true, .deletes = deletes}, sizeof(Plan));
    Reader reader = {c, plan, &match, .effects = c->effects};
    if (deletes) refuse_loose_edges(c, query);
    read_query(&reader, query);
    c->pos = pos;
    match.generator = schedule(c, plan, NULL, NULL);
    c->body->generators = generators + 1;
    match.is_one_node = plan->vertices.count == 1 && !match.nodes.count;
    list_replaced(&reader, plan, 0);
    Vertex *out = reader.out;
    match.in = reader.in ? reader.in->node : NULL;
    match.out = out ? out->node : NULL;
    match.value = out && out->value ? out->value : match.out;
    if (out && reader.optional_out)
        match.out = conditional(c, is_null(c, reader.optional_out), retyped(c, out->node, c->node),
                                retyped(c, reader.optional_out, c->node));
    return match;
}

Tree *check_query(Checker *c, Ast *ast) {
    Match match = check_pattern(c, ast, false);
    return SEQUENCE(c, match.generator, match.value ? match.value : zero_of(c, c->node));
}
