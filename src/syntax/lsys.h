// Textbook L-systems. One is read, checked and written out as XL, which is then compiled like any model.
#pragma once

#include <string.h>

#include "syntax/ast.h"

typedef enum {
    FORMULA_NUMBER,
    FORMULA_NAME,
    FORMULA_CALL,  // the arguments are the list `left`
    FORMULA_GROUP, // `left` in parentheses
    FORMULA_UNARY,
    FORMULA_BINARY,
} FormulaKind;

typedef struct Formula Formula;
struct Formula {
    FormulaKind kind;
    Name text; // the number, name or operator, as XL spells it
    Pos pos;
    Formula *left, *right, *next;
    int depth;
    bool is_real; // Java would not compute it in integers
};

// A symbol with its arguments, or a bracket. A word is a list of them.
typedef struct Term Term;
struct Term {
    Name symbol;
    Pos pos;
    Formula *arguments;
    int arity;
    Term *next;
    struct Letter *letter; // null for a bracket, and for the parts of a shape
};

typedef struct Production Production;
struct Production {
    Term *before, *predecessor, *after, *successor;
    Formula *condition;
    double weight;
    Pos weight_pos; // 0 if none is given
    Pos pos, end;
    // Rules with the same left side are alternatives. The first lists the others, and has their total weight.
    Production *alternative, *last_alternative;
    double total;
    bool is_alternative;
};

typedef enum { STEP_NONE, STEP_DRAWS, STEP_MOVES } Step;

// A symbol with one number of arguments. Each becomes a module.
typedef struct Letter {
    Name symbol, module;
    int arity;
    Pos pos;
    Step step;
    const Production *shape;
    const Formula *formals; // names for the parameters, if a rule or a shape gives some
    bool is_ignored, is_produced;
    bool may_vanish; // at the start of a branch, it may leave the branch without a first node
} Letter;

typedef struct {
    Name name;
    Pos pos;
    Formula *value;
    const char *comment; // or null
} Constant;

// A header line that holds a word. `pos` is 0 if there is none.
typedef struct {
    Pos pos, end;
    Term *word;
} Listing;

typedef enum { LISTING_AXIOM, LISTING_DRAW, LISTING_MOVE, LISTING_IGNORE, LISTINGS } ListingKind;

// From this offset on, the XL stands for that place in the user's file.
typedef struct {
    uint32_t offset;
    Pos pos;
} Origin;

typedef struct LSystem {
    Sources *sources;
    const Source *source;
    bool is_assignment, plus_turns_right;
    int steps;
    Listing listings[LISTINGS];
    VEC(Constant) constants;
    VEC(Production) rules, shapes; // a shape's successor lists XL nodes

    // Found by lsys_analyse.
    VEC(Letter *) letters;
    struct Meaning *meanings;
    bool has_contexts, has_bracket_contexts;

    // Made by lsys_translate.
    Text xl;
    VEC(Origin) origins;
} LSystem;

// These three follow each other, for as long as `sources` has no errors.
void lsys_read(LSystem *system);
void lsys_analyse(LSystem *system);
void lsys_translate(LSystem *system);
// The syntax tree of the translation, with all its places in the user's file.
Ast *lsys_tree(LSystem *system);
void lsys_free(LSystem *system);

// lsys_letters.c

// The letter that becomes the module of this name, or null.
const Letter *lsys_module(const LSystem *system, Name name);
const Constant *lsys_constant(const LSystem *system, const char *name);
// The first letter of that symbol, or null if it occurs nowhere.
const Letter *lsys_letter(const LSystem *system, const char *symbol);

// What a symbol tells the turtle, as the superclass of its module.
typedef struct {
    const char *symbol, *module;
    const char *bare, *given; // without arguments, and with %s for the first
    int turn;                 // the sign of the angle, if the symbol turns by it
} TurtleSymbol;

// Null if the turtle passes over the symbol, or steps.
const TurtleSymbol *lsys_turtle_symbol(const Letter *letter);

static inline bool term_is(const Term *term, const char *symbol) {
    return term && !strcmp(term->symbol, symbol);
}

static inline bool term_opens(const Term *term) { return term_is(term, "["); }
