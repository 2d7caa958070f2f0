// Rules and their right sides.
#include "check/checker.h"
#include "rewrite/producer.h"

// An item of a right side, checked but not yet turned into code.
typedef struct {
    AstKind kind; // AST_NODE, AST_BRANCH for `[`, AST_GROUP for `]`, or AST_CODE for all else
    Tree *code;   // or the node, if it is not constructed here
    Tree *bits, *carrier;
    Way way;
    Construction construction;
    bool is_new; // made by a constructor that stands here
    Pos pos;     // of a node or a comma
} Item;

typedef LIST(Item) Items;

static Tree *producer(Checker *c, const char *name, Trees arguments) {
    return call_builtin(c, "Producer", name, arguments);
}

// The type that an item makes, unless a method or a variable of that name comes first.
static Type *constructed_type(Checker *c, Ast *ast) {
    if (ast->flags & IS_ENCLOSED) return NULL;
    if (ast->kind == AST_SELECT) return as_type(c, ast);
    if (ast->kind == AST_CALL && ast->left) {
        Ast path = *ast;
        path.kind = AST_SELECT;
        return as_type(c, &path);
    }
    if (ast->kind != AST_NAME && ast->kind != AST_CALL) return NULL;
    Type *type = find_type(c, c->body->type, c->body->scope, ast->name);
    Tree *variable = type && ast->kind == AST_NAME ? find_variable(c, ast->name) : NULL;
    if (!type || (variable && is_node(c, variable->type))) return NULL;
    Methods methods = visible_methods(c, ast->name);
    uint32_t count = 0;
    list_each (argument, ast->args) count++;
    for (uint32_t i = 0; i < methods.count; i++)
        if (methods.at[i]->parameters.count == count) return NULL;
    return type;
}

static Trees check_node_arguments(Checker *c, Ast *arguments) {
    Trees trees = {0};
    list_each (argument, arguments) list_add(c, &trees, check_single(c, argument, "the argument of a node"));
    return trees;
}

// An item's expression, in which a type stands for its constructor, also before `.( )` or a call.
static Tree *check_node_value(Checker *c, Ast *ast, Item *item) {
    c->pos = ast->pos;
    Type *type = constructed_type(c, ast);
    if (type) {
        Trees arguments = check_node_arguments(c, ast->args);
        if (!item || !is_node(c, type)) return construct(c, type, arguments);
        item->is_new = prepare_construction(c, type, arguments, c->body->keeps_locals, &item->construction);
        return item->is_new ? NULL : zero_of(c, c->error);
    }
    if (ast->flags & IS_ENCLOSED) return check_single(c, ast, "a node");
    if (ast->kind == AST_WITH) return check_with(c, check_node_value(c, ast->left, NULL), ast->args);
    if (ast->kind == AST_CALL && ast->left && ast->left->kind != AST_NAME &&
        (ast->left->kind == AST_WITH || (ast->left->kind == AST_CALL && constructed_type(c, ast->left)))) {
        Tree *receiver = check_node_value(c, ast->left, NULL);
        return call_method(c, receiver, ast->name, check_node_arguments(c, ast->args));
    }
    bool is_bare = ast->kind == AST_CALL ? !ast->left : ast->kind == AST_NAME && !find_variable(c, ast->name);
    if (is_bare && !visible_methods(c, ast->name).count && !is_aggregate(ast->name, 1) &&
        !is_aggregate(ast->name, 2)) {
        check_node_arguments(c, ast->args);
        report_missing_type(c, c->body->type, ast->pos, ast->name, true);
        return zero_of(c, c->error);
    }
    Ast call = *ast;
    if (is_bare) call.kind = AST_CALL;
    return check_single(c, &call, "a node");
}

static Tree *as_node(Checker *c, Tree *value) {
    if (is_node(c, value->type) || is_error(c, value) || value->type == c->null) return value;
    if (value->type->class.is_interface || value->type == c->object)
        return call_builtin(c, "$Graph", "$asNode", TREES(c, value));
    Tree *wrapped = try_function(c, named(c, "toNode"), TREES(c, value));
    return wrapped ? wrapped : call_builtin(c, "$Graph", "$asNode", TREES(c, value));
}

static Item check_node(Checker *c, Ast *node, Ast *edge) {
    Item item = {AST_NODE, .pos = node->pos};
    if (edge) {
        c->pos = edge->pos;
        Tree *inner = edge->left && constructed_type(c, edge->left) ? check_node_value(c, edge->left, NULL)
                                                                    : edge_token_bits(c, edge);
        if (is_node(c, inner->type))
            item.carrier = inner;
        else
            item.bits = convert(c, inner, PRIMITIVE(c, INT));
        item.way = (Way)edge->op;
        if (c->body->is_instantiating) error_at(c, edge->pos, "an instantiation rule cannot have edges");
    }
    if (!node->left) return (Item){AST_CODE, error_at(c, node->pos, "a right side needs a node here")};
    item.code = check_node_value(c, node->left, node->name ? NULL : &item);
    if (!item.code) return item;
    if (node->left->kind == AST_ROOT && c->body->is_instantiating)
        error_at(c, node->pos, "an instantiation rule cannot name the root");
    if (item.code->type->kind == KIND_VOID) {
        const Ast *call = node->left;
        if (call->kind == AST_CALL && call->left && call->left->kind == AST_CALL &&
            constructed_type(c, call->left))
            report_warning(c->sources, call->pos,
                           "%s gives no node, so the %s is lost: write %s(...).(%s(...))", call->name,
                           call->left->name, call->left->name, call->name);
        return (Item){AST_CODE, edge ? convert(c, item.code, c->node) : item.code};
    }
    if (item.code->type->element && node->next && node->next->kind == AST_BRANCH)
        report_warning(
            c->sources, node->next->pos,
            "in a right side [ opens a branch: write an array's element in backquotes, as in `n[0]`");
    item.is_new = constructed_type(c, node->left->kind == AST_WITH ? node->left->left : node->left) &&
                  is_node(c, item.code->type);
    if (node->name)
        item.code =
            assign(c, local_tree(c, declare_local(c, node->name, item.code->type, node->pos)), item.code);
    item.code = as_node(c, item.code);
    return item;
}

static Tree *check_items(Checker *c, Ast *first);
static Tree *check_control_item(Checker *c, Ast *ast);

static Tree *check_item_body(Checker *c, Ast *ast) {
    if (ast->kind == AST_BLOCK) return check_statement(c, ast);
    Tree *control = check_control_item(c, ast);
    if (control) return control;
    Ast alone = *ast;
    alone.next = NULL;
    return check_items(c, &alone);
}

// The items of a switch are checked one by one, so each edge is grouped with its node.
static void group_edges(Checker *c, Ast *items) {
    list_each (item, items) {
        if (item->kind != AST_EDGE || !item->next || item->next->kind != AST_NODE) continue;
        Ast *edge = arena_copy(arena_of(c), item, sizeof(Ast));
        *item = (Ast){AST_GROUP, .pos = edge->pos, .next = edge->next->next, .body = edge};
        edge->next->next = NULL;
    }
}

static Tree *check_control_item(Checker *c, Ast *ast) {
    if (ast->kind == AST_SWITCH) group_edges(c, ast->body);
    return check_control(c, ast, check_item_body);
}

static Item check_other_item(Checker *c, Ast *ast) {
    c->pos = ast->pos;
    if (ast->kind == AST_SEPARATOR && c->body->is_instantiating)
        error_at(c, ast->pos, "an instantiation rule cannot have commas: blanks stand between its nodes");
    if (ast->kind == AST_SEPARATOR)
        return (Item){AST_CODE, producer(c, "$separate", NO_ARGUMENTS), .pos = ast->pos};
    if (ast->kind == AST_CODE) return (Item){AST_CODE, check_statements(c, ast->body)};
    if (ast->kind != AST_GROUP) return (Item){AST_CODE, check_control_item(c, ast)};
    Binding *scope = c->body->scope;
    Tree *group = scoped(c, check_items(c, ast->body));
    c->body->scope = scope;
    return (Item){AST_CODE, group};
}

static void collect_items(Checker *c, Ast *first, Items *items) {
    Ast *edge = NULL;
    list_each (ast, first) {
        if (edge && ast->kind != AST_NODE) break;
        if (ast->kind == AST_BRANCH) {
            list_add(c, items, (Item){AST_BRANCH});
            collect_items(c, ast->body, items);
            list_add(c, items, (Item){AST_GROUP});
        } else if (ast->kind != AST_EDGE) {
            list_add(c, items, ast->kind == AST_NODE ? check_node(c, ast, edge) : check_other_item(c, ast));
        }
        edge = ast->kind == AST_EDGE ? ast : NULL;
    }
    if (edge) error_at(c, edge->pos, "this edge needs a node after it");
}

static Tree *add_node(Checker *c, Tree *node, Tree *bits, Way way) {
    return producer(c, "$add", TREES(c, node, bits, integer(c, way)));
}

static Tree *produce_item(Checker *c, Item *item) {
    if (item->kind == AST_CODE) return item->code;
    if (item->kind != AST_NODE)
        return producer(c, item->kind == AST_BRANCH ? "$open" : "$close", NO_ARGUMENTS);
    Tree *node = item->code ? item->code : finish_construction(c, &item->construction);
    c->pos = item->pos;
    Tree *added = add_node(c, node, item->bits ? item->bits : integer(c, 0), item->way);
    if (item->carrier) {
        Way way = item->way == EITHER_WAY ? ALONG : item->way;
        added = SEQUENCE(c, add_node(c, item->carrier, carrier_bits(c, way, AGAINST), way),
                         add_node(c, node, carrier_bits(c, way, ALONG), way));
    }
    // A label outlives its item; all other registers can be used again, however long the word.
    return item->code ? added : scoped(c, added);
}

static Tree *produce_items(Checker *c, Items items) {
    Trees code = {0};
    for (uint32_t i = 0; i < items.count; i++) list_add(c, &code, produce_item(c, &items.at[i]));
    list_add(c, &code, nothing(c));
    return sequence(c, code);
}

static Tree *check_items(Checker *c, Ast *first) {
    Items items = {0};
    collect_items(c, first, &items);
    return produce_items(c, items);
}

// Fixed forms. A right side of new nodes and brackets alone needs no producer: everything is evaluated
// first, and then the nodes are made and linked by instructions that cannot fail.

static bool has_fixed_form(Items items) {
    enum { MAX_FIXED_ITEMS = 500 };
    for (uint32_t i = 0; i < items.count; i++) {
        const Item *item = &items.at[i];
        if (item->kind == AST_CODE ||
            (item->kind == AST_NODE && (!item->is_new || item->bits || item->carrier)))
            return false;
    }
    return items.count <= MAX_FIXED_ITEMS && (!items.count || items.at[0].kind == AST_NODE);
}

static bool is_inlined(const Item *item) { return !item->code && item->construction.is_inlined; }

typedef struct {
    Tree *node, *last_child;
    bool is_plain; // no constructor has had the chance to link it
} Parent;

static Tree *link_item(Checker *c, Parent *parent, Parent child, bool is_branch) {
    Tree *previous = parent->last_child;
    parent->last_child = child.node;
    parent->is_plain &= child.is_plain;
    if (parent->is_plain)
        return instruction(c, previous ? DO_LINK_AFTER : DO_LINK_FIRST, child.node, parent->node, previous, 0,
                           is_branch);
    return instruction(c, DO_LINK_LAST, child.node, parent->node, NULL, 0,
                       is_branch ? EDGE_BRANCH : EDGE_SUCCESSOR);
}

static Tree *stamp(Checker *c, Items items, Tree *old) {
    Trees evaluate = {0}, link = {0};
    if (items.count == 1 && is_inlined(items.at) && items.at->construction.type == old->type) {
        Construction *construction = &items.at->construction;
        Tree *draft = keep(c, &construction->steps, allocation(c, DO_RENEW, old->type, old));
        return SEQUENCE(c, sequence(c, construction->steps), store_fields(c, construction, draft));
    }
    LIST(Parent *) open = {0};
    Parent *tip = NULL;
    Tree *first = zero_of(c, c->null);
    bool is_branch = false;
    for (Item *item = items.at; item < items.at + items.count; item++) {
        if (item->kind == AST_BRANCH) list_add(c, &open, tip);
        if (item->kind == AST_GROUP) tip = open.at[--open.count];
        if (item->kind != AST_NODE) {
            // After an inner bracket, a node that follows `[` is still the first of its branch.
            is_branch = open.count && tip == open.at[open.count - 1];
            continue;
        }
        Parent *made = arena_copy(arena_of(c), &(Parent){.is_plain = is_inlined(item)}, sizeof(Parent));
        if (made->is_plain) {
            list_add(c, &evaluate, sequence(c, item->construction.steps));
            made->node = keep(c, &link, allocation(c, DO_SPROUT, item->construction.type, NULL));
            list_add(c, &link, store_fields(c, &item->construction, made->node));
        } else {
            made->node =
                keep(c, &evaluate, item->code ? item->code : finish_construction(c, &item->construction));
            list_add(c, &link, instruction(c, DO_ADOPT, made->node, NULL, NULL, 0, 0));
        }
        if (tip) list_add(c, &link, link_item(c, tip, *made, is_branch));
        if (!tip) first = made->node;
        tip = made;
        is_branch = false;
    }
    return SEQUENCE(c, sequence(c, evaluate), sequence(c, link),
                    instruction(c, DO_REPLACE, old, first, tip ? tip->node : first, 0, 0));
}

// Rules.

// Whether the list has anything in it that might change a variable.
static bool assigns_anywhere(const Ast *first) {
    list_each (ast, first) {
        if (ast->kind == AST_ASSIGN || ast->kind == AST_CODE ||
            (ast->kind == AST_UNARY && ast->op >= OP_PRE_INCREMENT))
            return true;
        const Ast *parts[] = {ast->left, ast->right,     ast->body, ast->args,
                              ast->init, ast->condition, ast->then, ast->otherwise};
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            if (assigns_anywhere(parts[i])) return true;
    }
    return false;
}

// Nothing can refer to a part after a comma that has only new nodes without labels.
static void warn_of_lost_part(Checker *c, Items items) {
    Pos comma = 0;
    bool has_nodes = false;
    for (const Item *item = items.at; items.count && item <= items.at + items.count; item++) {
        bool is_end = item == items.at + items.count;
        if (is_end || (item->kind == AST_CODE && item->pos)) {
            if (comma && has_nodes) break;
            comma = is_end ? 0 : item->pos;
            has_nodes = false;
        } else if (item->code || item->carrier) {
            comma = 0;
        } else {
            has_nodes = true;
        }
    }
    if (comma)
        report_warning(c->sources, comma,
                       "what follows this comma is joined to nothing, and so is lost: blanks stand between "
                       "the nodes of a word");
}

static bool replaces_one_node(const Match *match) {
    return match->nodes.count == 1 && match->nodes.at[0] == match->in && match->in == match->out &&
           !match->may_stray && !match->edges.count;
}

static Tree *check_production(Checker *c, Ast *first, ProductionKind kind, const Match *match) {
    Body outer = *c->body;
    Target abandon = {NULL, new_label(c), NULL, true, outer.targets};
    c->body->targets = &abandon;
    c->body->is_producing = true;
    c->body->is_instantiating = kind == PRODUCE_WORD;
    c->body->keeps_locals = !assigns_anywhere(first);
    c->body->regions++;
    int uses = c->producer_uses;
    Pos pos = c->pos;
    Items items = {0};
    collect_items(c, first, &items);
    if (match) warn_of_lost_part(c, items);
    c->pos = pos;
    *c->body = outer;
    if (match && kind == PRODUCE_REPLACING && replaces_one_node(match) && uses == c->producer_uses &&
        has_fixed_form(items))
        return stamp(c, items, match->in);
    Tree *none = zero_of(c, c->null);
    Trees start = TREES(
        c, producer(c, "$begin",
                    TREES(c, integer(c, kind), match && match->in ? retyped(c, match->in, c->node) : none,
                          match && match->out ? retyped(c, match->out, c->node) : none)));
    for (uint32_t i = 0; match && i < match->nodes.count; i++)
        list_add(c, &start, producer(c, "$matchNode", TREES(c, retyped(c, match->nodes.at[i], c->node))));
    for (uint32_t i = 0; match && i < match->edges.count; i++) {
        MatchedEdge edge = match->edges.at[i];
        list_add(c, &start,
                 producer(c, "$matchEdge",
                          TREES(c, retyped(c, edge.from, c->node), retyped(c, edge.to, c->node), edge.mask,
                                integer(c, edge.way))));
    }
    Tree *body = produce_items(c, items);
    c->pos = pos;
    body = SEQUENCE(c, body, producer(c, "$finish", NO_ARGUMENTS));
    return SEQUENCE(c, sequence(c, start),
                    new_tree(c, TREE_FINALLY, NULL, body, producer(c, "$end", NO_ARGUMENTS)),
                    label_tree(c, abandon.exit));
}

static Tree *check_update(Checker *c, Ast *statement) {
    Target abandon = {NULL, new_label(c), NULL, true, c->body->targets};
    c->body->targets = &abandon;
    Tree *body = check_statements(c, statement);
    c->body->targets = abandon.outer;
    return SEQUENCE(c, body, label_tree(c, abandon.exit));
}

static Tree *check_rule(Checker *c, Ast *rule) {
    Binding *scope = c->body->scope;
    c->pos = rule->pos;
    vec_push(&c->program->rules, (RuleInfo){rule->pos, rule->end});
    Trees steps = {0};
    Tree *before = keep(
        c, &steps, producer(c, "$enterRule", TREES(c, integer(c, (int32_t)c->program->rules.count - 1))));
    c->body->regions++;
    Match match = check_pattern(c, rule->left, rule->op != ARROW_UPDATE);
    Trees tests = TREES(c, match.generator);
    // An earlier match may have used up a node that was bound before it.
    for (uint32_t i = 0; rule->op != ARROW_UPDATE && !match.is_one_node && i < match.nodes.count; i++) {
        Tree *node = match.nodes.at[i], *is_free = condition(c, NO_OPCODE, DO_IF_EXCLUDED, node, NULL, 0);
        list_add(c, &tests, test(c, new_tree(c, TREE_OR, is_free->type, is_null(c, node), is_free)));
    }
    list_add(c, &tests, test(c, condition(c, NO_OPCODE, DO_UNLESS_ACCEPTED, NULL, NULL, 0)));
    c->body->generators = 0;
    Tree *body = rule->op == ARROW_UPDATE
                     ? check_update(c, rule->body)
                     : check_production(c, rule->body,
                                        rule->op == ARROW_GRAPH ? PRODUCE_GRAPH : PRODUCE_REPLACING, &match);
    c->body->regions--;
    c->body->scope = scope;
    c->pos = rule->pos;
    Tree *all = new_tree(c, TREE_FINALLY, NULL, each(c, sequence(c, tests), scoped(c, body)),
                         producer(c, "$enterRule", TREES(c, before)));
    return scoped(c, SEQUENCE(c, sequence(c, steps), all));
}

Tree *check_rules(Checker *c, Ast *rules) {
    if (rules->left) return error_at(c, rules->pos, "rules on another graph are not supported");
    Trees steps = {0};
    list_each (item, rules->body)
        list_add(c, &steps, item->kind == AST_RULE ? check_rule(c, item) : check_statements(c, item->body));
    list_add(c, &steps, nothing(c));
    return sequence(c, steps);
}

Tree *check_produce(Checker *c, Ast *ast) {
    if (!ast->left && c->body->is_producing) return check_items(c, ast->body);
    if (ast->left && ast->left->kind == AST_NAME && ast->left->name == named(c, "makeGraph"))
        return check_production(c, ast->body, PRODUCE_FREE, NULL);
    return error_at(c, ast->left ? ast->left->pos : ast->pos,
                    "rules stand in a rule block: write [ ] around them instead of { }");
}

Tree *check_instantiation(Checker *c, Ast *group) {
    return check_production(c, group->body, PRODUCE_WORD, NULL);
}
