// From the lines of an .lsys file, or of an assignment file, to an LSystem.
#include <ctype.h>
#include <math.h>

#include "base/suggestion.h"
#include "syntax/lsys_reader.h"

enum { MAX_FORMULA_DEPTH = 100, MAX_ARGUMENTS = 32, MAX_CONSTANTS = 1000, DEFAULT_STEPS = 5 };

// What each of an assignment file's first lines holds.
static const struct {
    LineKind kind;
    const char *name, *example;
} ASSIGNMENT_LINES[] = {{LINE_ANGLE, "angle", "25.7 or 25.7<5>"},
                        {LINE_STEPS, "number of steps", "4"},
                        {LINE_LISTING, "axiom", "f"}};

static Arena *arena_of_line(const LineReader *reader) { return &reader->system->sources->arena; }

static const char *text_at(const LineReader *reader, Pos pos) {
    return reader->system->source->text + (pos - reader->system->source->start);
}

void line_error(LineReader *reader, Pos pos, const char *format, ...) {
    if (reader->has_failed) return;
    reader->has_failed = true;
    Text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);
    report_error(reader->system->sources, pos, "%s", text_string(&message));
    vec_free(&message);
}

static const char *form_of_line(const LineReader *reader) {
    switch (reader->kind) {
    case LINE_SETTING: return "this line takes one number";
    case LINE_CONSTANT: return "a constant is written `const ratio = 0.6`";
    case LINE_ANGLE: return "the angle is a number of degrees, as in 25.7, or with a jitter 25.7<5>";
    case LINE_STEPS: return "the number of steps is a whole number from 0";
    case LINE_PLUS: return "write `plus: left` or `plus: right`";
    case LINE_SHAPE: return "a shape is written `shape K: P(12) Sphere(0.4)`";
    default: break;
    }
    if (reader->depth) return "parentheses hold formulas, as in F(2 * x)";
    if (reader->reading == READ_FORMULA) return "a condition compares numbers, as in `A(t) : t > 0 -> B`";
    if (reader->reading != READ_LEFT_SIDE)
        return "a line holds one rule or word, and ( ) , < > = cannot be symbols";
    return "a rule's left side is written `A`, `A 0.3`, `A(t) : t > 0` or `B < A > C`";
}

void line_refuse(LineReader *reader, Lexeme unexpected) {
    const char *at = text_at(reader, unexpected.pos);
    if (unexpected.kind == L_COMMA && isdigit((unsigned char)at[1]))
        line_error(reader, unexpected.pos, "write a decimal point here, not a comma");
    else if (reader->depth > 0 && (!unexpected.kind || unexpected.kind == L_ARROW))
        line_error(reader, unexpected.pos, "a `)` is missing before this");
    else if (!unexpected.kind)
        line_error(reader, unexpected.pos, "this line ends too early: %s", form_of_line(reader));
    else
        line_error(reader, unexpected.pos, "`%.*s` cannot stand here: %s", (int)(reader->at - at), at,
                   form_of_line(reader));
}

// Building what the grammar has recognised.

Terms terms_add(LineReader *reader, Terms terms, Lexeme symbol, Formulas arguments) {
    Term *term = arena_new(arena_of_line(reader), Term);
    *term = (Term){symbol.text, symbol.pos, arguments.first, arguments.count};
    if (term->arity && (term_opens(term) || term_is(term, "]")))
        line_error(reader, term->pos, "a bracket takes no arguments");
    if (term->arity > MAX_ARGUMENTS)
        line_error(reader, term->pos, "a symbol can have at most %d arguments", MAX_ARGUMENTS);
    *(terms.last ? &terms.last->next : &terms.first) = term;
    return (Terms){terms.first, term};
}

Formulas formulas_add(Formulas formulas, Formula *formula) {
    *(formulas.last ? &formulas.last->next : &formulas.first) = formula;
    return (Formulas){formulas.first, formula, formulas.count + 1};
}

Formula *formula_new(LineReader *reader, FormulaKind kind, Lexeme lexeme, Formula *left, Formula *right) {
    Formula *formula = arena_new(arena_of_line(reader), Formula);
    *formula = (Formula){kind, lexeme.text, lexeme.pos, left, right, .depth = right ? right->depth : 0};
    list_each (operand, left)
        if (operand->depth > formula->depth) formula->depth = operand->depth;
    if (++formula->depth > MAX_FORMULA_DEPTH)
        line_error(reader, lexeme.pos, "this formula is more than %d operations deep", MAX_FORMULA_DEPTH);
    if (kind == FORMULA_NUMBER || kind == FORMULA_NAME)
        formula->is_real = kind == FORMULA_NAME || strchr(lexeme.text, '.');
    else if (kind != FORMULA_CALL)
        formula->is_real = left->is_real || (right && (right->is_real || strpbrk(lexeme.text, "*/%^")));
    return formula;
}

// In an assignment file, a stray ] is a symbol like any other that the turtle passes over.
static void check_brackets(LineReader *reader, const Term *word) {
    const Term *outermost = NULL;
    int depth = 0;
    list_each (term, word) {
        if (term_opens(term) && !depth++) outermost = term;
        if (depth >= MAX_NESTING / 2)
            line_error(reader, term->pos, "brackets can be nested %d deep in one word", MAX_NESTING / 2 - 1);
        if (!term_is(term, "]")) continue;
        if (depth)
            depth--;
        else if (!reader->system->is_assignment)
            line_error(reader, term->pos, "this ] closes no branch: a word's brackets must pair up");
    }
    if (depth) line_error(reader, outermost->pos, "this [ is never closed: a word's brackets must pair up");
}

static Term *unless_only(Term *word, const char *symbol) {
    return term_is(word, symbol) && !word->next && !word->arity ? NULL : word;
}

static void check_predecessor(LineReader *reader, const Term *term) {
    if (term->next && reader->kind == LINE_RULE)
        line_error(reader, term->pos,
                   "a rule replaces one symbol, and a symbol is one character; a context is written "
                   "`B < A > C`");
    else if (term->next)
        line_error(reader, term->pos, "a shape is given to one symbol, and a symbol is one character");
    else if (term_opens(term) || term_is(term, "]"))
        line_error(reader, term->pos, "a bracket cannot have a rule or a shape");
}

void line_rule(LineReader *reader, Production rule) {
    rule.pos = reader->start, rule.end = reader->finish;
    rule.before = unless_only(rule.before, "*");
    rule.after = unless_only(rule.after, "*");
    rule.successor = unless_only(rule.successor, "ε");
    check_predecessor(reader, rule.predecessor);
    list_each (term, rule.before)
        if (term_opens(term) || term_is(term, "]"))
            line_error(reader, term->pos, "a left context is the path to the root, so it has no brackets");
    check_brackets(reader, rule.after);
    check_brackets(reader, rule.successor);
    const char *weight = rule.weight_pos ? text_at(reader, rule.weight_pos) : NULL;
    if (weight && isalpha((unsigned char)weight[-1]) && rule.weight == floor(rule.weight))
        report_warning(reader->system->sources, rule.weight_pos,
                       "this is read as the rule's weight, since a symbol is one character");
    vec_push(&reader->system->rules, rule);
}

void line_shape(LineReader *reader, Term *symbol, Term *parts) {
    check_predecessor(reader, symbol);
    check_brackets(reader, parts);
    vec_push(&reader->system->shapes,
             (Production){.predecessor = symbol, .successor = parts, .pos = reader->start, reader->finish});
}

static void refuse_repeat(LineReader *reader, const char *name, Pos earlier) {
    if (earlier)
        line_error(reader, reader->start, "`%s` is already given in line %d", name,
                   sources_place(reader->system->sources, earlier).line);
}

void line_listing(LineReader *reader, Term *word) {
    Listing *listing = &reader->system->listings[reader->listing];
    refuse_repeat(reader, reader->name, listing->pos);
    *listing = (Listing){reader->start, reader->finish, word};
    if (reader->listing == LISTING_AXIOM) check_brackets(reader, word);
    if (reader->listing == LISTING_AXIOM && !word)
        line_error(reader, reader->finish, "the axiom is empty: write the symbols to start from");
}

void line_constant(LineReader *reader, const char *name, Pos pos, Formula *value) {
    LSystem *system = reader->system;
    const Constant *earlier = lsys_constant(system, name);
    refuse_repeat(reader, name, earlier ? earlier->pos : 0);
    if (system->constants.count == MAX_CONSTANTS)
        line_error(reader, pos, "an L-system can have at most %d constants", MAX_CONSTANTS);
    else
        vec_push(&system->constants,
                 (Constant){intern_string(system->sources, name), pos, value, reader->comment});
}

void line_steps(LineReader *reader, Lexeme count) {
    refuse_repeat(reader, "steps", reader->steps_pos);
    reader->steps_pos = count.pos;
    if (count.number != floor(count.number) || count.number > INT32_MAX)
        line_error(reader, count.pos, "the number of steps is a whole number from 0 to %d", INT32_MAX);
    else
        reader->system->steps = (int)count.number;
}

void line_plus(LineReader *reader, Lexeme side) {
    refuse_repeat(reader, "plus", reader->plus_pos);
    reader->plus_pos = side.pos;
    reader->system->plus_turns_right = !strcasecmp(side.text, "right");
    if (!reader->system->plus_turns_right && strcasecmp(side.text, "left") != 0)
        line_error(reader, side.pos, "%s", form_of_line(reader));
}

// Lines.

// The last character before `at` that is no blank. The line starts with one.
static char before_blanks(const char *at) {
    while (isblank((unsigned char)*--at)) continue;
    return *at;
}

static bool set_arrow(LineReader *reader, const char *start, const char *end) {
    reader->arrow = start, reader->arrow_end = end;
    return true;
}

// `A --> B` has a long arrow, but in `F-->+` and `A > --> B` the first - is a symbol.
static bool is_long_arrow(const LineReader *reader, const char *arrow) {
    if (arrow[-1] != *arrow || arrow - 1 == reader->at) return false;
    return *arrow == '=' || (isblank((unsigned char)arrow[-2]) && !strchr("<>", before_blanks(arrow - 1)));
}

// A left side can hold `->` (in `+<->F`) and `=` (in a condition), a right side neither. So the last
// arrow separates the two, or else an assignment's first colon, or else the last `=`.
static bool find_arrow(LineReader *reader) {
    const char *colon = NULL, *equals = NULL;
    int depth = 0;
    for (const char *at = reader->end - 1; at > reader->at; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!strncmp(at, "→", strlen("→"))) return set_arrow(reader, at, at + strlen("→"));
        if ((*at == '-' || *at == '=') && at[1] == '>' && before_blanks(at) != '<')
            return set_arrow(reader, at - is_long_arrow(reader, at), at + 2);
        if (*at == ':' && reader->system->is_assignment) colon = at;
        if (*at == '=' && !equals && depth <= 0) equals = at;
    }
    const char *sign = colon ? colon : equals;
    return sign && set_arrow(reader, sign, sign + 1);
}

static void refuse_header(LineReader *reader) {
    static const char *const headers[] = {"axiom", "angle", "steps", "length", "width",
                                          "color", "draw",  "move",  "ignore", "plus"};
    int length = 0;
    while (isalpha((unsigned char)reader->at[length])) length++;
    Suggestion suggestion = {arena_string(arena_of_line(reader), reader->at, (size_t)length)};
    for (size_t i = 0; i < COUNT_OF(headers); i++) suggest(&suggestion, headers[i]);
    if (suggestion.best)
        line_error(reader, reader->start, "no header `%s`; did you mean `%s`?", suggestion.wanted,
                   suggestion.best);
    else if (*lsys_skip_blanks(reader->at + length) == '=')
        line_error(reader, reader->start,
                   "a rule replaces one symbol, and a constant is written `const %s = ...`",
                   suggestion.wanted);
    else
        line_error(reader, reader->start,
                   "no header `%s`; there are axiom, angle, steps, length, width, color, draw, move, ignore, "
                   "plus, const and shape",
                   suggestion.wanted);
}

static void parse_line(LineReader *reader) {
    static const struct {
        int goal;
        Reading reading;
    } ways[] = {
        [LINE_RULE] = {L_RULE, READ_LEFT_SIDE},     [LINE_LISTING] = {L_LISTING, READ_LIST},
        [LINE_SETTING] = {L_SETTING, READ_SETTING}, [LINE_CONSTANT] = {L_CONSTANT, READ_SETTING},
        [LINE_ANGLE] = {L_ANGLE, READ_SETTING},     [LINE_STEPS] = {L_STEPS, READ_SETTING},
        [LINE_PLUS] = {L_PLUS, READ_SETTING},       [LINE_SHAPE] = {L_SHAPE, READ_LEFT_SIDE},
    };
    bool is_axiom = reader->kind == LINE_LISTING && reader->listing == LISTING_AXIOM;
    if (reader->kind == LINE_UNKNOWN) {
        refuse_header(reader);
        return;
    }
    reader->reading = is_axiom ? READ_WORD : ways[reader->kind].reading;
    if (reader->kind == LINE_RULE && !find_arrow(reader))
        line_error(
            reader, reader->start, "%s",
            reader->system->is_assignment
                ? "this line is no rule: write one as `f : f[+f]f`"
                : "this line is neither a rule (`F -> FF`), a header (`angle: 25`) nor a comment (`# ...`)");
    else
        lsys_parse_line(reader, ways[reader->kind].goal);
}

// In an assignment file, the axiom `#f` and the rule `# : ##` are no comments.
static bool starts_with_symbol(const LineReader *reader, size_t index) {
    if (!reader->system->is_assignment || index + 1 < COUNT_OF(ASSIGNMENT_LINES)) return false;
    return index < COUNT_OF(ASSIGNMENT_LINES)
               ? reader->at < reader->end && !isblank((unsigned char)*reader->at)
               : *lsys_skip_blanks(reader->at) == ':';
}

// `index` counts the lines that are neither blank nor comments. False if there is no use in reading on.
static bool parse_assignment_line(LineReader *reader, size_t index) {
    reader->at = text_at(reader, reader->start);
    bool is_header = index < COUNT_OF(ASSIGNMENT_LINES);
    reader->kind = is_header ? ASSIGNMENT_LINES[index].kind : LINE_RULE;
    reader->listing = LISTING_AXIOM;
    bool is_misplaced = reader->kind == LINE_LISTING
                            ? memchr(reader->at, ':', (size_t)(reader->end - reader->at)) != NULL
                            : is_header && isalpha((unsigned char)*reader->at);
    if (is_misplaced)
        line_error(reader, reader->start, "an assignment file has its %s here, as in %s%s",
                   ASSIGNMENT_LINES[index].name, ASSIGNMENT_LINES[index].example,
                   index ? "" : "; a title needs # in front, and a file with headers must end in .lsys");
    else
        parse_line(reader);
    return !is_header || !reader->has_failed;
}

static void require_axiom(LSystem *system, size_t lines) {
    const Source *source = system->source;
    if (system->is_assignment && lines < COUNT_OF(ASSIGNMENT_LINES))
        report_error(system->sources, source->start + (Pos)source->length,
                     "the file ends before its %s: an assignment file has the angle, the number of steps and "
                     "the axiom in its first three lines",
                     ASSIGNMENT_LINES[lines].name);
    else if (!system->listings[LISTING_AXIOM].pos)
        report_error(system->sources, source->start, "there is no axiom: add a line such as `axiom: F`");
}

void lsys_read(LSystem *system) {
    const char *text = system->source->text, *last = text + system->source->length;
    LineReader reader = {0};
    size_t lines = 0;
    system->steps = DEFAULT_STEPS;
    for (const char *end; text < last; text = end + 1) {
        end = memchr(text, '\n', (size_t)(last - text));
        if (!end) end = last;
        reader = (LineReader){system, lsys_skip_blanks(text), end, .steps_pos = reader.steps_pos,
                              .plus_pos = reader.plus_pos};
        while (reader.end > reader.at && isblank((unsigned char)reader.end[-1])) reader.end--;
        if (reader.at == reader.end) continue;
        reader.start = line_pos(&reader, reader.at), reader.finish = line_pos(&reader, reader.end - 1);
        lsys_classify(&reader);
        if (reader.kind == LINE_BLANK && !starts_with_symbol(&reader, lines)) continue;
        if (!system->is_assignment)
            parse_line(&reader);
        else if (!parse_assignment_line(&reader, lines++))
            return;
    }
    if (!system->sources->errors) require_axiom(system, lines);
}
