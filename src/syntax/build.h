// The builders that the grammar's actions call.
#pragma once

#include "syntax/parser.h"

typedef struct {
    Ast *first, *last;
} List;

typedef struct {
    uint32_t flags;
    Pos start; // of the declaration
    List notes;
} Modifiers;

static inline List list_of(Ast *item) { return (List){item, item}; }

static inline List join(List list, List more) {
    if (!list.first) return more;
    if (!more.first) return list;
    list.last->next = more.first;
    return (List){list.first, more.last};
}

static inline List append(List list, Ast *item) { return join(list, list_of(item)); }

static inline Ast *with_args(Ast *ast, List args) {
    ast->args = args.first;
    return ast;
}

static inline Ast *build(Parser *parser, const Ast *fields) {
    Ast *ast = arena_new(&parser->sources->arena, Ast);
    *ast = *fields;
    return ast;
}

Name name_of(Parser *parser, const Token *token);

Ast *build_unit(Parser *parser, List declarations);
// Its name is the dotted one that starts at `first`.
Ast *build_path(Parser *parser, AstKind kind, const Token *first, uint32_t flags);
uint32_t import_flags(Parser *parser, const Token *modifier);
Ast *add_dimensions(Parser *parser, Ast *ast, int count);
// Gives a declaration what stands before it. `type` is null unless it is a variable.
Ast *declare(Parser *parser, Modifiers modifiers, Ast *type, Ast *declaration);
List build_members(Parser *parser, Modifiers modifiers, Ast *type, List members);
Ast *build_method(Parser *parser, Ast *type, const Token *name, Ast *params, int dimensions, uint32_t flags);

Ast *build_locals(Parser *parser, Modifiers modifiers, Ast *type, List variables);
Ast *build_empty_statement(Parser *parser);
// Makes a statement of each expression in a list.
Ast *build_statements(Parser *parser, Ast *expressions);
Ast *build_synchronized(Parser *parser, const Token *keyword, Ast *lock, Ast *body);
Ast *build_try(Parser *parser, const Token *keyword, Ast *body, List catches, Ast *finally);

Ast *build_binary(Parser *parser, Ast *left, const Token *sign, Ast *right);
Ast *build_overloaded(Parser *parser, Ast *left, const Token *sign, Ast *right);
Ast *build_prefix(Parser *parser, const Token *sign, Ast *operand);
Ast *build_enclosed(Parser *parser, const Token *opener, List items);
Ast *build_new_array(Parser *parser, const Token *keyword, Ast *type, List lengths, int dimensions,
                     Ast *init);

Ast *build_rule(Parser *parser, Ast *query, const Token *arrow, Ast *body);
void fill_query(Ast *query, List parts);
// Turns a query into what its brackets make of it.
Ast *enclose_query(Ast *query, AstKind kind, const Token *opener, uint32_t flags);
Ast *build_condition(Parser *parser, const Token *opener, List items);
void quantify(Parser *parser, Ast *repeat, const Token *sign);
Ast *build_node(Parser *parser, const Token *label, Ast *term);
Ast *build_edge(Parser *parser, const Token *sign);
void check_produced_edge(Parser *parser, const Ast *edge);
Ast *build_branch(Parser *parser, const Token *opener, List items);
