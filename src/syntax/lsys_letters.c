// Finds an L-system's alphabet, names its modules, and groups its rules.
#include <ctype.h>

#include "base/decode.h"
#include "library/native.h"
#include "syntax/lsys.h"

#define uthash_malloc(size) allocate(1, size)
#include <uthash.h>

#include "base/suggestion.h"

// What is known under one interned name: a symbol, a module's name, or the key of a left side.
typedef struct Meaning {
    Name name;
    UT_hash_handle hh;
    struct Variant {
        Letter letter;
        struct Variant *next;
    } * variants;
    const Letter *module;
    Production *group;
    Step step;
    bool is_ignored;
} Meaning;

static const TurtleSymbol TURTLE_SYMBOLS[] = {
    {"+", "Plus", "RU", "RU(%s)", 1},
    {"-", "Minus", "RU", "RU(%s)", -1},
    {"&", "PitchDown", "RL", "RL(%s)", 1},
    {"^", "PitchUp", "RL", "RL(%s)", -1},
    {"/", "RollRight", "RH", "RH(%s)", 1},
    {"\\", "RollLeft", "RH", "RH(%s)", -1},
    {"|", "TurnRound", "RU(180)", "RU(%s)"},
    {"$", "Level", "AdjustLU", "AdjustLU"},
    {"#", "Wider", "DAdd(1)", "D(%s)"},
    {"!", "Narrower", "DSub(1)", "D(%s)"},
    {";", "NextColor", "PAdd(1)", "P((int) %s)"},
    {":", "PreviousColor", "PAdd(-1)", "P((int) %s)"},
    {"{", "Fill", "PolygonStart", "PolygonStart"},
    {".", "Corner", "PolygonCorner", "PolygonCorner"},
    {"}", "EndFill", "PolygonEnd", "PolygonEnd"},
};

static const char XL_WORDS[] =
    " abstract assert boolean break byte case catch char class const continue default do double else extends "
    "false final finally float for goto if implements import in instanceof int interface long module native "
    "new null package private protected public return short static strictfp super switch synchronized this "
    "throw throws transient true try void volatile while yield ";

const TurtleSymbol *lsys_turtle_symbol(const Letter *letter) {
    for (size_t i = 0; i < COUNT_OF(TURTLE_SYMBOLS) && !letter->step; i++)
        if (!strcmp(TURTLE_SYMBOLS[i].symbol, letter->symbol)) return &TURTLE_SYMBOLS[i];
    return NULL;
}

static Meaning *find_meaning(const LSystem *system, Name name) {
    Meaning *meaning;
    HASH_FIND_PTR(system->meanings, &name, meaning);
    return meaning;
}

static Meaning *meaning_of(LSystem *system, Name name) {
    Meaning *meaning = find_meaning(system, name);
    if (meaning) return meaning;
    meaning = arena_new(&system->sources->arena, Meaning);
    meaning->name = name;
    HASH_ADD_PTR(system->meanings, name, meaning);
    return meaning;
}

const Letter *lsys_module(const LSystem *system, Name name) {
    const Meaning *meaning = find_meaning(system, name);
    return meaning ? meaning->module : NULL;
}

const Letter *lsys_letter(const LSystem *system, const char *symbol) {
    const Meaning *meaning = find_meaning(system, intern_string(system->sources, symbol));
    return meaning && meaning->variants ? &meaning->variants->letter : NULL;
}

const Constant *lsys_constant(const LSystem *system, const char *name) {
    vec_each (constant, &system->constants)
        if (!strcmp(constant->name, name)) return constant;
    return NULL;
}

void lsys_free(LSystem *system) {
    HASH_CLEAR(hh, system->meanings);
    vec_free(&system->constants);
    vec_free(&system->rules);
    vec_free(&system->shapes);
    vec_free(&system->letters);
    vec_free(&system->xl);
    vec_free(&system->origins);
}

// The alphabet.

static void assign_steps(LSystem *system, ListingKind kind, Step step, const char *usual) {
    const Listing *listing = &system->listings[kind];
    for (; !listing->pos && *usual; usual++) {
        Meaning *meaning = meaning_of(system, intern(system->sources, usual, 1));
        if (!meaning->step) meaning->step = step;
    }
    list_each (term, listing->word) {
        Meaning *meaning = meaning_of(system, term->symbol);
        if (step == STEP_MOVES && meaning->step == STEP_DRAWS && system->listings[LISTING_DRAW].pos &&
            !term_is(term, ","))
            report_error(system->sources, term->pos, "%s cannot both draw and move", term->symbol);
        meaning->step = step;
    }
}

static Letter *letter_of(LSystem *system, const Term *term) {
    Meaning *meaning = meaning_of(system, term->symbol);
    struct Variant **link = &meaning->variants;
    while (*link && (*link)->letter.arity != term->arity) link = &(*link)->next;
    if (*link) return &(*link)->letter;
    *link = arena_new(&system->sources->arena, struct Variant);
    (*link)->letter = (Letter){term->symbol, NULL,          term->arity,
                               term->pos,    meaning->step, .is_ignored = meaning->is_ignored};
    vec_push(&system->letters, &(*link)->letter);
    return &(*link)->letter;
}

static void spell(LSystem *system, Term *word, bool is_produced) {
    int depth = 0;
    list_each (term, word) {
        if (term_opens(term))
            depth++;
        else if (depth && term_is(term, "]"))
            depth--;
        else
            (term->letter = letter_of(system, term))->is_produced |= is_produced;
    }
}

static const char *stem_of(LSystem *system, const Letter *letter) {
    const TurtleSymbol *known = lsys_turtle_symbol(letter);
    const char *at = letter->symbol;
    if (known) return known->module;
    uint32_t code = utf8_next(&at);
    if (code < 0x80 && isalpha((int)code)) return letter->symbol;
    return code >= '0' && code <= '9' ? arena_format(&system->sources->arena, "Digit%c", (int)code)
                                      : arena_format(&system->sources->arena, "U%04X", code);
}

static void name_module(LSystem *system, Letter *letter) {
    Arena *arena = &system->sources->arena;
    const char *name = stem_of(system, letter);
    if (letter->arity && meaning_of(system, letter->symbol)->variants->next)
        name = arena_format(arena, "%s_%d", name, letter->arity);
    while (lsys_constant(system, name)) name = arena_format(arena, "%s_", name);
    letter->module = intern_string(system->sources, name);
    meaning_of(system, letter->module)->module = letter;
}

// Checks.

static void check_name(LSystem *system, Name name, Pos pos) {
    if (strstr(XL_WORDS, arena_format(&system->sources->arena, " %s ", name)))
        report_error(system->sources, pos, "`%s` is a reserved word: choose another name", name);
}

// The number of the parameter among all of the rule's left side, from 1, or 0.
static int formal_number(const Production *rule, Name name) {
    const Term *words[] = {rule->before, rule->predecessor, rule->after};
    int number = 0;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        list_each (term, words[i])
            list_each (formal, term->arguments)
                if (++number && formal->text == name) return number;
    return 0;
}

static void check_left_side(LSystem *system, const Production *rule) {
    enum { MAX_LEFT_SIDE = 64 };
    const Term *words[] = {rule->before, rule->predecessor, rule->after};
    int number = 0, length = 0;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        list_each (term, words[i]) {
            if (++length > MAX_LEFT_SIDE) {
                report_error(system->sources, term->pos, "a left side can have at most %d symbols",
                             MAX_LEFT_SIDE);
                return;
            }
            if (term != rule->predecessor && term->letter && term->letter->is_ignored)
                report_warning(system->sources, term->pos, "%s is ignored, so this context never matches",
                               term->symbol);
            list_each (formal, term->arguments) {
                if (formal->kind != FORMULA_NAME)
                    report_error(
                        system->sources, formal->pos,
                        "a left side only names its parameters; test them as in `A(t) : t = 0 -> B`");
                else if (formal_number(rule, formal->text) != ++number)
                    report_error(system->sources, formal->pos, "two parameters are called %s", formal->text);
                else
                    check_name(system, formal->text, formal->pos);
            }
        }
    Letter *letter = rule->predecessor->letter;
    if (!letter->formals) letter->formals = rule->predecessor->arguments;
    list_each (other, meaning_of(system, letter->symbol)->variants)
        if (!letter->is_produced && other->letter.is_produced)
            report_warning(
                system->sources, rule->predecessor->pos,
                "this never applies: it is for %s with %d parameter%s, and %s is only made with %d",
                letter->symbol, letter->arity, letter->arity == 1 ? "" : "s", letter->symbol,
                other->letter.arity);
}

static void check_part(LSystem *system, const Term *part) {
    if (term_opens(part) || term_is(part, "]") || term_is(part, "leaf")) return;
    Suggestion suggestion = {part->symbol};
    suggest(&suggestion, "leaf");
    for (size_t i = 0; i < prelude_class_count; i++) {
        if (term_is(part, prelude_classes[i].name)) return;
        suggest(&suggestion, prelude_classes[i].name);
    }
    if (suggestion.best)
        report_error(system->sources, part->pos, "no shape %s; did you mean %s?", part->symbol,
                     suggestion.best);
    else
        report_error(system->sources, part->pos,
                     "no shape %s; there are Sphere, Box, Cone, Cylinder, leaf and others", part->symbol);
}

// Alternatives. The key of a left side does not depend on what its parameters are called.

static void add_formula_key(Text *key, const Production *rule, const Formula *first) {
    list_each (formula, first) {
        int number = formula->kind == FORMULA_NAME ? formal_number(rule, formula->text) : 0;
        text_format(key, "(%d %s", number, number ? "" : formula->text);
        add_formula_key(key, rule, formula->left);
        add_formula_key(key, rule, formula->right);
        text_add(key, ")");
    }
}

static void join_group(LSystem *system, Production *rule) {
    const Term *words[] = {rule->before, rule->predecessor, rule->after};
    Text key = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        list_each (term, words[i]) text_format(&key, "%s %d ", term->symbol, term->arity);
        text_add(&key, ", ");
    }
    add_formula_key(&key, rule, rule->condition);
    Meaning *meaning = meaning_of(system, intern(system->sources, key.at, key.count));
    vec_free(&key);
    rule->is_alternative = meaning->group;
    if (meaning->group)
        meaning->group->last_alternative->alternative = rule;
    else
        meaning->group = rule;
    meaning->group->last_alternative = rule;
    meaning->group->total += rule->weight;
}

static void check_weights(LSystem *system, const Production *rule) {
    if (rule->is_alternative) return;
    if (!(rule->total > 0 && rule->total < 1e300))
        report_error(system->sources, rule->weight_pos,
                     "the weights of the rules with this left side must add up to a number above 0");
    else if (!rule->alternative && rule->weight < 1)
        report_warning(system->sources, rule->weight_pos,
                       "no other rule has this left side, so this one always applies; add one that keeps %s",
                       rule->predecessor->symbol);
}

// A letter may vanish if a rule erases it, or starts its successor with one that may. A few passes settle
// any ordinary system; after them, it is safe to assume the worst.
static void find_vanishing(LSystem *system) {
    enum { PASSES = 8 };
    bool has_changed = true;
    for (int pass = 0; has_changed && pass <= PASSES; pass++) {
        has_changed = false;
        vec_each (rule, &system->rules) {
            const Term *first = rule->successor;
            Letter *letter = rule->predecessor->letter;
            if (!letter->may_vanish &&
                (pass == PASSES || !first || (first->letter && first->letter->may_vanish)))
                letter->may_vanish = has_changed = true;
        }
    }
}

static void list_letters(LSystem *system) {
    assign_steps(system, LISTING_DRAW, STEP_DRAWS, system->is_assignment ? "fFgG" : "F");
    assign_steps(system, LISTING_MOVE, STEP_MOVES, system->is_assignment ? "sS" : "f");
    list_each (term, system->listings[LISTING_IGNORE].word)
        meaning_of(system, term->symbol)->is_ignored = true;
    spell(system, system->listings[LISTING_AXIOM].word, true);
    vec_each (rule, &system->rules) {
        spell(system, rule->predecessor, false);
        spell(system, rule->successor, true);
        spell(system, rule->before, false);
        spell(system, rule->after, false);
        system->has_contexts |= rule->before || rule->after;
        list_each (term, rule->after) system->has_bracket_contexts |= term_opens(term);
    }
    vec_each (shape, &system->shapes) spell(system, shape->predecessor, false);
}

void lsys_analyse(LSystem *system) {
    list_letters(system);
    vec_each (letter, &system->letters) name_module(system, *letter);
    vec_each (constant, &system->constants) check_name(system, constant->name, constant->pos);
    vec_each (shape, &system->shapes) {
        Letter *letter = shape->predecessor->letter;
        if (letter->shape)
            report_error(system->sources, shape->pos, "%s has a shape already", letter->symbol);
        letter->shape = shape;
        check_left_side(system, shape);
        list_each (part, shape->successor) check_part(system, part);
    }
    vec_each (rule, &system->rules) check_left_side(system, rule);
    if (system->sources->errors) return;
    vec_each (rule, &system->rules) join_group(system, rule);
    vec_each (rule, &system->rules) check_weights(system, rule);
    find_vanishing(system);
}
