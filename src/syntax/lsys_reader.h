// What the lexer (grammar/lsys.re), the grammar (grammar/lsys.y) and their driver share.
// A file is read line by line, and a line with a mistake is given up.
#pragma once

#include <lsys.h> // the terminals, from Lemon

#include "syntax/lsys.h"

typedef struct {
    int kind; // L_..., or 0 at the end of the line
    Pos pos;
    Name text;
    double number;
} Lexeme;

// How characters outside parentheses are read. Within them it is always a formula.
typedef enum { READ_LEFT_SIDE, READ_WORD, READ_LIST, READ_SHAPE, READ_FORMULA, READ_SETTING } Reading;

typedef enum {
    LINE_BLANK,
    LINE_RULE,
    LINE_LISTING,
    LINE_SETTING, // a constant that the turtle uses
    LINE_CONSTANT,
    LINE_ANGLE,
    LINE_STEPS,
    LINE_PLUS,
    LINE_SHAPE,
    LINE_UNKNOWN, // looks like a header
} LineKind;

typedef struct {
    LSystem *system;
    const char *at, *end;          // what is left of the line
    const char *arrow, *arrow_end; // of a rule
    Reading reading;
    int depth;    // of parentheses
    int previous; // the kind of the last lexeme
    bool has_right_context, has_failed;

    LineKind kind;
    const char *name; // of a header, in its usual spelling
    ListingKind listing;
    Pos start, finish; // the line's first and last characters
    const char *comment;
    Pos steps_pos, plus_pos;
} LineReader;

static inline Pos line_pos(const LineReader *reader, const char *at) {
    return reader->system->source->start + (Pos)(at - reader->system->source->text);
}

// lsys.re

// Sets `kind` and `name`, and steps over a header's keyword.
void lsys_classify(LineReader *reader);
Lexeme lsys_next(LineReader *reader);
const char *lsys_skip_blanks(const char *at);

// lsys.y

// `goal` is the terminal that says what kind of line follows.
void lsys_parse_line(LineReader *reader, int goal);

// lsys_read.c: what the grammar's actions call.

// Only a line's first mistake is reported.
void line_error(LineReader *reader, Pos pos, const char *format, ...) __attribute__((format(printf, 3, 4)));
void line_refuse(LineReader *reader, Lexeme unexpected);

typedef struct {
    Term *first, *last;
} Terms;

typedef struct {
    Formula *first, *last;
    int count;
} Formulas;

Terms terms_add(LineReader *reader, Terms terms, Lexeme symbol, Formulas arguments);
Formulas formulas_add(Formulas formulas, Formula *formula);
Formula *formula_new(LineReader *reader, FormulaKind kind, Lexeme lexeme, Formula *left, Formula *right);
void line_rule(LineReader *reader, Production rule);
void line_shape(LineReader *reader, Term *symbol, Term *parts);
void line_listing(LineReader *reader, Term *word);
void line_constant(LineReader *reader, const char *name, Pos pos, Formula *value);
void line_steps(LineReader *reader, Lexeme count);
void line_plus(LineReader *reader, Lexeme side);
