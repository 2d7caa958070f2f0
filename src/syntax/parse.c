// Runs lexer, filter and automaton over a source, and keeps the tree within its limits.
#include "syntax/parser.h"

// Enough for a tree at both limits: a link of a chain takes up to four entries, and a level up to ten.
enum { MAX_STACK = 4 * MAX_CHAIN + 10 * MAX_NESTING };

static bool refuse_chain(Parser *parser, Pos pos) {
    report_error(parser->sources, pos,
                 "this chain is too long: the limit is %d links; split it into several statements",
                 MAX_CHAIN);
    return false;
}

// The child through which a node is a link of a chain.
static const Ast *next_link(const Ast *ast) {
    switch (ast->kind) {
    case AST_BINARY:
    case AST_SELECT:
    case AST_CALL:
    case AST_INDEX:
    case AST_ELEMENTS:
    case AST_WITH: return ast->left;
    case AST_IF:
    case AST_CONDITIONAL: return ast->otherwise && ast->otherwise->kind == ast->kind ? ast->otherwise : NULL;
    default: return NULL;
    }
}

static bool within_limits(Parser *parser, const Ast *list, int nesting, int chain) {
    if (nesting > MAX_NESTING) return refuse_nesting(parser, list->pos);
    if (chain > MAX_CHAIN) return refuse_chain(parser, list->pos);
    const Ast *notes = NULL;
    list_each (ast, list) {
        // What is shared is visited once: the count of (p){n}, and the notes of several variables.
        const Ast *link = next_link(ast), *children[] = {ast->left,
                                                         ast->right == ast->left ? NULL : ast->right,
                                                         ast->body,
                                                         ast->args,
                                                         ast->params,
                                                         ast->init,
                                                         ast->condition,
                                                         ast->then,
                                                         ast->otherwise,
                                                         ast->step,
                                                         ast->notes == notes ? NULL : ast->notes};
        notes = ast->notes;
        for (size_t i = 0; i < COUNT_OF(children); i++) {
            bool is_link = children[i] == link;
            if (children[i] && !within_limits(parser, children[i], nesting + !is_link, chain + is_link))
                return false;
        }
    }
    return true;
}

// Returns false when there is no more to read.
static bool advance(Parser *parser) {
    Probe probe;
    probe_start(&probe, parser);
    if (probe.depth > MAX_STACK) return refuse_chain(parser, parser->at->pos);
    if (parser->at[1].kind == T_LESS) refuse_generics(parser, &probe);
    Reading reading = read_token(&probe, parser->at);
    if (!reading.length) return recover(parser);
    if (reading.marker) automaton_feed(parser, reading.marker, NULL);
    automaton_feed(parser, reading.terminal, parser->at);
    parser->at += reading.length;
    return reading.terminal != T_END;
}

// Gives up what is unfinished, and keeps the members before it.
static void finish_early(Parser *parser) {
    while (automaton_depth(parser) > 0 && !takes(parser, T_END)) automaton_pop(parser);
    if (automaton_depth(parser) > 0) automaton_feed(parser, T_END, parser->at);
}

static void run_automaton(Parser *parser, int goal) {
    parser->quiet_until = parser->at = parser->tokens.at + PADDING;
    automaton_open(parser);
    automaton_feed(parser, goal, NULL);
    while (advance(parser)) continue;
    if (!parser->result) finish_early(parser);
    automaton_close(parser);
    bool may_be_deep = parser->result && parser->tokens.count > MAX_NESTING / 4;
    if (may_be_deep && !within_limits(parser, parser->result, 0, 0)) parser->result = NULL;
}

static Ast *parse(Sources *sources, const Source *source, int goal) {
    if (source->length > MAX_SOURCE_SIZE) {
        report_error(
            sources, source->start,
            "this source is larger than the limit of %d MB: keep data in a file that the model reads",
            MAX_SOURCE_SIZE >> 20);
        return NULL;
    }
    Parser parser = {sources, source};
    tokenize(&parser);
    if (parser.errors < MAX_SYNTAX_ERRORS && pair_brackets(&parser)) run_automaton(&parser, goal);
    vec_free(&parser.tokens);
    vec_free(&parser.comments);
    return parser.result;
}

Ast *parse_unit(Sources *sources, const Source *source) {
    Ast *unit = parse(sources, source, T_UNIT);
    return unit ? unit : ast_new(sources, AST_UNIT, source->start);
}

Ast *parse_expression(Sources *sources, const Source *source) {
    int errors = sources->errors;
    Ast *expression = parse(sources, source, T_EXPRESSION);
    return sources->errors == errors ? expression : NULL;
}
