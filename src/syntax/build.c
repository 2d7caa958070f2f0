#include "syntax/build.h"

enum { MAX_DIMENSIONS = 100 };

Name name_of(Parser *parser, const Token *token) {
    return intern(parser->sources, text_at(parser, token->pos), token->length);
}

// The texts of several tokens, without the blanks between them.
static Name joined_name(Parser *parser, const Token *first, const Token *last) {
    if (first == last) return name_of(parser, first);
    Text text = {0};
    for (const Token *token = first; token <= last; token++)
        text_append(&text, text_at(parser, token->pos), token->length);
    Name name = intern(parser->sources, text.at, text.count);
    vec_free(&text);
    return name;
}

static Ast *take_first(Ast **list) {
    Ast *first = *list;
    *list = first->next;
    first->next = NULL;
    return first;
}

Ast *build_unit(Parser *parser, List declarations) {
    Ast *unit = ast_new(parser->sources, AST_UNIT, parser->source->start);
    List imports = {0}, members = {0};
    while (declarations.first) {
        Ast *declaration = take_first(&declarations.first);
        if (declaration->kind == AST_IMPORT)
            imports = append(imports, declaration);
        else if (declaration->kind != AST_UNIT)
            members = append(members, declaration);
        else if (!unit->name)
            unit->name = declaration->name;
    }
    unit->params = imports.first;
    unit->body = members.first;
    return unit;
}

Ast *build_path(Parser *parser, AstKind kind, const Token *first, uint32_t flags) {
    const Token *last = first;
    while (last[1].kind == T_DOT && last[2].kind == T_NAME) last += 2;
    return build(parser,
                 &(Ast){kind, .flags = flags, .pos = first->pos, .name = joined_name(parser, first, last)});
}

uint32_t import_flags(Parser *parser, const Token *modifier) {
    if (modifier->detail != MOD_STATIC)
        report_error(parser->sources, modifier->pos, "only 'static' can stand between 'import' and the name");
    return MOD_STATIC;
}

Ast *add_dimensions(Parser *parser, Ast *ast, int count) {
    if (ast->dimensions + count > MAX_DIMENSIONS)
        report_error(parser->sources, ast->pos, "an array can have at most %d dimensions", MAX_DIMENSIONS);
    else
        ast->dimensions += count;
    return ast;
}

Ast *declare(Parser *parser, Modifiers modifiers, Ast *type, Ast *declaration) {
    declaration->flags |= modifiers.flags;
    declaration->notes = modifiers.notes.first;
    if (!type) return declaration;
    // Until now a variable has kept the brackets after its name, as in `int a[], b`.
    declaration->type =
        declaration->dimensions ? add_dimensions(parser, build(parser, type), declaration->dimensions) : type;
    declaration->dimensions = 0;
    return declaration;
}

List build_members(Parser *parser, Modifiers modifiers, Ast *type, List members) {
    list_each (member, members.first)
        declare(parser, modifiers, type, member)->value.doc = find_doc(parser, modifiers.start, member->pos);
    return members;
}

Ast *build_method(Parser *parser, Ast *type, const Token *name, Ast *params, int dimensions, uint32_t flags) {
    Ast *method = ast_new(parser->sources, AST_METHOD, name->pos);
    method->name = joined_name(parser, name, name + operator_length(parser, name));
    method->type = add_dimensions(parser, type, dimensions);
    method->params = params;
    method->flags = flags;
    return method;
}

Ast *build_locals(Parser *parser, Modifiers modifiers, Ast *type, List variables) {
    list_each (variable, variables.first) declare(parser, modifiers, type, variable);
    return build(parser, &(Ast){AST_LOCALS, .pos = type->pos, .body = variables.first});
}

// Its semicolon may be one that the filter supplied, which has no token.
Ast *build_empty_statement(Parser *parser) {
    return build(parser, &(Ast){AST_BLOCK, .pos = parser->at[-1].pos, .end = parser->at[-1].pos});
}

Ast *build_statements(Parser *parser, Ast *expressions) {
    List statements = {0};
    while (expressions) {
        Ast *expression = take_first(&expressions);
        statements = append(
            statements, build(parser, &(Ast){AST_EXPRESSION, .pos = expression->pos, .left = expression}));
    }
    return statements.first;
}

// A model has one thread, so all that is left of the lock is that it is evaluated:
// { { java.lang.Object $lock = lock; } body }
Ast *build_synchronized(Parser *parser, const Token *keyword, Ast *lock, Ast *body) {
    Pos pos = keyword->pos;
    Ast *type = build(
        parser, &(Ast){AST_TYPE, .pos = pos, .name = intern_string(parser->sources, "java.lang.Object")});
    Ast *variable = build(parser, &(Ast){AST_VARIABLE, .pos = pos,
                                         .name = intern_string(parser->sources, "$lock"), .init = lock});
    Ast *locals = build_locals(parser, (Modifiers){0}, type, list_of(variable));
    Ast *first = build(parser, &(Ast){AST_BLOCK, .pos = pos, .end = body->pos, .body = locals, .next = body});
    return build(parser, &(Ast){AST_BLOCK, .pos = pos, .end = body->end, .body = first});
}

Ast *build_try(Parser *parser, const Token *keyword, Ast *body, List catches, Ast *finally) {
    if (!catches.first && !finally && !parser->errors)
        report_error(parser->sources, keyword->pos,
                     "this 'try' needs a 'catch' or a 'finally' after its block");
    return build(parser, &(Ast){AST_TRY, .pos = keyword->pos, .body = body, .args = catches.first,
                                .otherwise = finally});
}

Ast *build_binary(Parser *parser, Ast *left, const Token *sign, Ast *right) {
    return build(parser, &(Ast){AST_BINARY, sign->op, .pos = sign->pos, .left = left, .right = right});
}

Ast *build_overloaded(Parser *parser, Ast *left, const Token *sign, Ast *right) {
    refuse_lambda(parser, sign);
    Ast *binary = build_binary(parser, left, sign, right);
    binary->op = OP_OVERLOADED;
    binary->name = name_of(parser, sign);
    return binary;
}

// The least int and the least long are their own negatives.
static bool is_least(const Ast *ast) {
    return ast->kind == AST_LITERAL && ((ast->op == LITERAL_INT && ast->value.integer == INT32_MIN) ||
                                        (ast->op == LITERAL_LONG && ast->value.integer == INT64_MIN));
}

Ast *build_prefix(Parser *parser, const Token *sign, Ast *operand) {
    Operator op = sign->kind == T_PLUS ? OP_PLUS : sign->kind == T_MINUS ? OP_NEGATE : sign->op;
    if (op == OP_NEGATE && is_least(operand)) return operand;
    return build(parser, &(Ast){AST_UNARY, op, .pos = sign->pos, .left = operand});
}

static Ast *build_comma(Parser *parser, const Token *opener, List items) {
    if (items.first == items.last && items.first->kind != AST_LOCALS) return items.first;
    return with_args(ast_new(parser->sources, AST_COMMA, opener->pos), items);
}

Ast *build_enclosed(Parser *parser, const Token *opener, List items) {
    Ast *expression = build_comma(parser, opener, items);
    expression->flags |= IS_ENCLOSED;
    return expression;
}

Ast *build_new_array(Parser *parser, const Token *keyword, Ast *type, List lengths, int dimensions,
                     Ast *init) {
    list_each (length, lengths.first) dimensions++;
    add_dimensions(parser, type, dimensions);
    return build(parser, &(Ast){AST_NEW_ARRAY, .pos = keyword->pos, .type = type, .args = lengths.first,
                                .init = init});
}

// A rule is complete when the token after it is read.
Ast *build_rule(Parser *parser, Ast *query, const Token *arrow, Ast *body) {
    return build(parser, &(Ast){AST_RULE, arrow->op, .pos = query->pos, .end = parser->at[-1].pos,
                                .left = query, .body = body});
}

void fill_query(Ast *query, List parts) {
    query->body = parts.first;
    Ast **link = &query->body;
    while (*link && (*link)->kind == AST_LOCALS) link = &(*link)->next;
    if (*link && (*link)->kind == AST_COMMA) query->args = take_first(link)->args;
}

Ast *enclose_query(Ast *query, AstKind kind, const Token *opener, uint32_t flags) {
    query->kind = kind;
    query->pos = opener->pos;
    query->flags = flags;
    return query;
}

Ast *build_condition(Parser *parser, const Token *opener, List items) {
    return build(parser,
                 &(Ast){AST_CONDITION, .pos = opener->pos, .left = build_comma(parser, opener, items)});
}

static Ast *build_count(Parser *parser, const Token *sign, int count) {
    return build(parser, &(Ast){AST_LITERAL, LITERAL_INT, .pos = sign->pos, .value.integer = count});
}

void quantify(Parser *parser, Ast *repeat, const Token *sign) {
    repeat->left = build_count(parser, sign, sign->kind == T_PLUS);
    if (sign->kind == T_QUESTION) repeat->right = build_count(parser, sign, 1);
}

Ast *build_node(Parser *parser, const Token *label, Ast *term) {
    if (label)
        return build(parser,
                     &(Ast){AST_NODE, .pos = label->pos, .name = name_of(parser, label), .left = term});
    const Ast *first = term;
    while (first->left && !(first->flags & IS_ENCLOSED)) first = first->left;
    return build(parser, &(Ast){AST_NODE, .pos = first->pos, .left = term});
}

Ast *build_edge(Parser *parser, const Token *sign) {
    Ast *edge = ast_new(parser->sources, AST_EDGE, sign->pos);
    switch (sign->kind) {
    case T_GREATER: edge->op = EDGE_FORWARD, edge->value.integer = TOKEN_SUCCESSOR; break;
    case T_LESS: edge->op = EDGE_BACKWARD, edge->value.integer = TOKEN_SUCCESSOR; break;
    case T_DECREMENT: edge->op = EDGE_EITHER, edge->value.integer = TOKEN_ANY_EDGE; break;
    default: edge->op = sign->op, edge->value.integer = sign->detail;
    }
    return edge;
}

void check_produced_edge(Parser *parser, const Ast *edge) {
    if (!edge->left && edge->value.integer == TOKEN_ANY_EDGE)
        report_error(parser->sources, edge->pos,
                     "this matches an edge of any type, but a right side must say which to make: write > for "
                     "a successor or +> for a branch");
}

Ast *build_branch(Parser *parser, const Token *opener, List items) {
    if (opener[-1].kind == T_NAME && opener[1].kind == T_RBRACKET)
        report_error(parser->sources, opener->pos,
                     "this branch is empty: put a node in it, or remove the brackets");
    return build(parser, &(Ast){AST_BRANCH, .pos = opener->pos, .body = items.first});
}
