// What the parts of the parser share. The lexer cuts a whole source into tokens and pairs its brackets.
// The filter then reads each token as a terminal of the grammar: it looks ahead as far as it needs, and
// learns the context (expression, pattern or production) by probing what the automaton would take.
#pragma once

#include "syntax/ast.h"
#include "xl.h"

enum {
    T_END = 0,
    T_BROKEN = 255, // text that the lexer has reported
    PADDING = 4,    // so many T_END stand before and after the tokens, for looking round without a test
    MAX_SYNTAX_ERRORS = 50,
};

typedef struct {
    uint8_t kind;
    uint8_t op;      // an Operator, Literal or Arrow, or an edge's Direction
    uint16_t detail; // the flags of a modifier or an assignment, or an EdgeToken
    Pos pos;
    uint32_t length;
    int32_t partner; // how many tokens away the matching bracket is, or 0
} Token;

typedef struct {
    Pos pos, end;
    const char *doc; // made when first asked for
} Comment;

typedef enum { NO_BRACKET, PARENTHESIS, QUERY_BRACKET, BACKQUOTE, SQUARE, BRACE, BRACKET_KINDS } Bracket;

typedef struct {
    Sources *sources;
    const Source *source;
    VEC(Token) tokens;
    VEC(Comment) comments;
    int unclosed[BRACKET_KINDS], spare[BRACKET_KINDS]; // opening and closing brackets without a partner
    void *automaton;
    Token *at;
    const Token *quiet_until; // an error before this token follows from the last one
    size_t arrow_search;      // no `operator->` stands before this token
    int errors;
    Ast *result;
} Parser;

static inline const char *text_at(const Parser *parser, Pos pos) {
    return parser->source->text + (pos - parser->source->start);
}

// grammar/xl.re

void tokenize(Parser *parser);

// tokens.c

// Returns false, with an error, if they nest too deeply.
bool pair_brackets(Parser *parser);
// Reports that the limit is passed, and returns false.
bool refuse_nesting(Parser *parser, Pos pos);
Bracket opened_by(const Token *token);
Bracket closed_by(const Token *token);
int closer_of(const Token *opener);
bool token_is(const Parser *parser, const Token *token, const char *word);
bool starts_line(const Parser *parser, const Token *token);
// The comment about the declaration that starts at `start` and has its name at `name`, or null.
const char *find_doc(Parser *parser, Pos start, Pos name);

// grammar/xl.y

// A view of the automaton that takes terminals on trial: the states that it has pushed lie on top of the
// lowest `depth` of the real ones.
typedef struct {
    const Parser *parser;
    int depth, count;
    uint16_t states[56];
} Probe;

void automaton_open(Parser *parser);
void automaton_close(Parser *parser);
// The terminal must be one that a probe took.
void automaton_feed(Parser *parser, int terminal, const Token *token);
int automaton_depth(const Parser *parser);
// The token at a level of the stack, from 1 to the depth; null if something else lies there.
const Token *automaton_token(const Parser *parser, int level);
void automaton_pop(Parser *parser);
void probe_start(Probe *probe, const Parser *parser);
// After false the probe is of no further use.
bool probe_shift(Probe *probe, int terminal);
bool probe_accepts(const Probe *probe, int terminal);
// Whether the automaton itself would take the terminal now.
bool takes(const Parser *parser, int terminal);

// filter.c

typedef struct {
    uint8_t marker; // a terminal without text that goes first, or 0
    uint8_t terminal;
    uint8_t length; // in tokens; 0 if the token cannot stand here
} Reading;

Reading read_token(const Probe *probe, const Token *token);
// How many tokens after the name of a method belong to it: those of the sign in `operator+`.
int operator_length(const Parser *parser, const Token *name);

// foreign.c: later Java that XL lacks

// Reports the type arguments after the name at parser->at, if it has some, and steps over them.
void refuse_generics(Parser *parser, const Probe *probe);
// Reports an arrow that is meant as Java's lambda, and says whether it is one.
bool refuse_lambda(Parser *parser, const Token *arrow);
bool refuse_enum(Parser *parser, const Token *token);

// mistakes.c

// Says why the token cannot stand here.
void report_unexpected(Parser *parser, const Token *token);
// Reports a mistake that is common enough to have its own advice, and says whether it is one.
bool report_known_mistake(Parser *parser, const Token *token);
// `closer` ends a body that `spare` was meant to end.
void report_spilled(Parser *parser, const Token *closer, const Token *spare);
void report_unclosed(Parser *parser, const Token *opener, const Token *token);
void report_missing(Parser *parser, int terminal, const Token *before);

// recovery.c

// Reports the token at parser->at, which the automaton does not take, and gets the parse going again.
// Returns false to give up.
bool recover(Parser *parser);
// The innermost bracket that is open at or below a level of the stack, or null. Moves the level below it.
const Token *open_bracket(const Parser *parser, int *level);

// literals.c

Ast *build_literal(Parser *parser, const Token *token);
