// Writes an L-system as XL that a student can read, and notes where each piece of it came from.
//
// The tree must give back the exact word. XL's embedding loses a branch that is empty, opens on another
// or has its first node erased, so such a branch starts with a Joint. So does a right side that opens with
// a bracket, which also lets the compiler stamp it.
#include "syntax/lsys.h"

enum { LINE_WIDTH = 84 };

static const char *const TURTLE_CONSTANTS[] = {"angle", "jitter"};

static void from(LSystem *system, Pos pos) {
    vec_push(&system->origins, (Origin){(uint32_t)system->xl.count, pos});
}

#define put(system, ...) text_format(&(system)->xl, __VA_ARGS__)

static bool has_jitter(const LSystem *system) { return lsys_constant(system, "jitter"); }

// A built-in class, which a module of the same name would hide.
static void put_builtin(LSystem *system, const char *text) {
    size_t length = strcspn(text, "(");
    bool is_hidden = length == 1 && strchr("FMPDLVNCHU", *text) &&
                     lsys_module(system, intern(system->sources, text, length));
    put(system, "%s%s", is_hidden ? "de.grogra.turtle." : "", text);
}

static bool has_formal(const Term *word, Name name) {
    list_each (term, word)
        list_each (formal, term->arguments)
            if (formal->text == name) return true;
    return false;
}

// A parameter must not hide a module, a label, or a constant that the turns use.
static const char *name_in(LSystem *system, const Production *rule, Name name) {
    bool is_taken = lsys_module(system, name) || !strcmp(name, "self") || !strncmp(name, "near", 4);
    for (size_t i = 0; i < COUNT_OF(TURTLE_CONSTANTS); i++) is_taken |= !strcmp(name, TURTLE_CONSTANTS[i]);
    bool is_formal = rule && (has_formal(rule->before, name) || has_formal(rule->predecessor, name) ||
                              has_formal(rule->after, name));
    return is_taken && is_formal ? arena_format(&system->sources->arena, "%s$", name) : name;
}

// Formulas.

static void put_formula(LSystem *system, const Production *rule, const Formula *formula);

static void put_arguments(LSystem *system, const Production *rule, const Formula *first) {
    put(system, "(");
    list_each (argument, first) {
        put_formula(system, rule, argument);
        if (argument->next) put(system, ", ");
    }
    put(system, ")");
}

// All arithmetic is in doubles, so 1/2 is a half.
static void put_binary(LSystem *system, const Production *rule, const Formula *formula) {
    const Formula *left = formula->left, *right = formula->right;
    bool is_power = *formula->text == '^';
    bool is_whole = strpbrk(formula->text, "*/%") && !left->is_real && !right->is_real;
    bool widens_right = is_whole && right->kind == FORMULA_NUMBER && !strpbrk(right->text, "xX");
    put(system, "%s", is_power ? "Math.pow(" : is_whole && !widens_right ? "1.0 * " : "");
    put_formula(system, rule, left);
    from(system, formula->pos);
    put(system, is_power ? ", " : " %s ", formula->text);
    put_formula(system, rule, right);
    put(system, "%s", is_power ? ")" : widens_right ? ".0" : "");
}

static void put_formula(LSystem *system, const Production *rule, const Formula *formula) {
    from(system, formula->pos);
    switch (formula->kind) {
    case FORMULA_NUMBER: put(system, "%s", formula->text); break;
    case FORMULA_NAME: put(system, "%s", name_in(system, rule, formula->text)); break;
    case FORMULA_BINARY: put_binary(system, rule, formula); break;
    case FORMULA_GROUP: put_arguments(system, rule, formula->left); break;
    case FORMULA_CALL:
    case FORMULA_UNARY:
        put(system, "%s", formula->text);
        if (formula->kind == FORMULA_CALL || formula->left->kind >= FORMULA_UNARY)
            put_arguments(system, rule, formula->left);
        else
            put_formula(system, rule, formula->left);
    }
}

// Words.

// A turn without an argument holds its angle all the same.
static bool takes_angle(const Letter *letter) {
    const TurtleSymbol *known = lsys_turtle_symbol(letter);
    return known && known->turn && !letter->arity;
}

static void put_term(LSystem *system, const Production *rule, const Term *term, bool is_made) {
    from(system, term->pos);
    if (term->letter)
        put(system, "%s", term->letter->module);
    else
        put_builtin(system, term->symbol);
    if (term->arity)
        put_arguments(system, rule, term->arguments);
    else if (is_made && term->letter && takes_angle(term->letter))
        put(system, has_jitter(system) ? "(jittered(angle))" : "(angle)");
}

static void put_word(LSystem *system, const Production *rule, const Term *word, bool is_shape) {
    Text *xl = &system->xl;
    size_t line = (size_t)((char *)memrchr(xl->at, '\n', xl->count) - xl->at);
    list_each (term, word) {
        bool closes = term_is(term, "]") && !term->letter;
        if (!closes && xl->count - line > LINE_WIDTH) line = xl->count, put(system, "\n       ");
        if (!closes && vec_last(xl) != '[') put(system, " ");
        put_term(system, rule, term, true);
        const Letter *first = term_opens(term) ? term->next->letter : NULL;
        if (term_opens(term) && !is_shape && (!first || first->may_vanish || system->has_bracket_contexts))
            put(system, "Joint");
    }
}

// Rules.

static void put_neighbour(LSystem *system, const char *edge, int label) {
    put(system, label ? ", (* near%d" : ", (* self", label);
    put(system, " -%s-> ", edge);
}

// From the nearest symbol outward.
static void put_left_context(LSystem *system, const Production *rule, const Term *term) {
    if (term->next) put_left_context(system, rule, term->next);
    put(system, " -symbolBefore-> ");
    put_term(system, rule, term, false);
}

// Writes the context up to the `]` that ends it, which is returned. It follows the node with that label.
static const Term *put_right_context(LSystem *system, const Production *rule, const Term *term, int label,
                                     int *labels) {
    for (int branch = 0; term && (term->letter || term_opens(term)); term = term->next) {
        int own = ++*labels;
        if (term->letter) {
            put_neighbour(system, "symbolAfter", label);
            if (term->next) put(system, "near%d:", own);
            put_term(system, rule, term, false);
            put(system, " *)");
            label = own, branch = 0;
        } else {
            put_neighbour(system, branch ? "nextBranch" : "branchAfter", branch ? branch : label);
            put(system, "near%d:Joint *)", own);
            term = put_right_context(system, rule, term->next, branch = own, labels);
        }
    }
    return term;
}

static void put_source_line(LSystem *system, const char *indent, Pos pos, Pos end) {
    const char *text = system->source->text + (pos - system->source->start);
    if (end - pos < 2 * LINE_WIDTH) put(system, "%s// %.*s\n", indent, (int)(end - pos + 1), text);
}

static void put_rule(LSystem *system, const Production *rule, double chance) {
    put_source_line(system, "    ", rule->pos, rule->end);
    from(system, rule->pos);
    put(system, "    %s", rule->before || rule->after ? "self:" : "");
    put_term(system, rule, rule->predecessor, false);
    if (rule->before) {
        put(system, ", (* self");
        put_left_context(system, rule, rule->before);
        put(system, " *)");
    }
    put_right_context(system, rule, rule->after, 0, &(int){0});
    if (rule->condition) {
        from(system, rule->condition->pos);
        put(system, ", ");
        put_arguments(system, rule, rule->condition);
    }
    from(system, rule->pos);
    if (chance < 1) put(system, ", (probability(%.6g))", chance);
    put(system, " ==>%s", term_opens(rule->successor) ? " Joint" : rule->successor ? "" : " ");
    put_word(system, rule, rule->successor, false);
    from(system, rule->end);
    put(system, ";\n");
}

// Each alternative takes its share of what the earlier ones have left, and the last takes the rest.
static void put_alternatives(LSystem *system, const Production *first) {
    const Production *last = first;
    for (const Production *rule = first; rule; rule = rule->alternative)
        if (rule->weight > 0) last = rule;
    double rest = first->total;
    for (const Production *rule = first; rule != last->alternative; rule = rule->alternative) {
        put_rule(system, rule, rule == last || rest <= rule->weight ? 1 : rule->weight / rest);
        rest -= rule->weight;
    }
}

static int rank_of(const Production *rule) {
    return rule->before || rule->after ? 0 : rule->condition ? 1 : 2;
}

static void put_rules(LSystem *system) {
    from(system, system->rules.count ? system->rules.at->pos : system->source->start);
    put(system, "\n// One step. Where several rules fit a node, the first wins.\npublic void run() [\n");
    for (int rank = 0; rank < 3; rank++)
        vec_each (rule, &system->rules)
            if (!rule->is_alternative && rank_of(rule) == rank) put_alternatives(system, rule);
    put(system, "]\n");
}

static void put_axiom(LSystem *system) {
    const Listing *axiom = &system->listings[LISTING_AXIOM];
    from(system, axiom->pos);
    put(system, "\n// RH(180) turns the turtle's back to the viewer, so that its left is ours.\n"
                "protected void init() [\n");
    put_source_line(system, "    ", axiom->pos, axiom->end);
    put(system, "    Axiom ==> RH(180)");
    static const char *const settings[] = {"L(length)", "D(width)", "P(color)"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) put(system, " "), put_builtin(system, settings[i]);
    put_word(system, NULL, axiom->word, false);
    from(system, axiom->end);
    put(system, ";\n]\n");
}

// Modules.

static const char *parameter_name(LSystem *system, const Letter *letter, int index) {
    const Formula *formal = letter->formals;
    for (int i = 0; formal && i < index; i++) formal = formal->next;
    Term term = {.arguments = (Formula *)letter->formals};
    if (formal) return name_in(system, &(Production){.predecessor = &term}, formal->text);
    if (letter->arity == 1) return letter->step ? "size" : "value";
    return arena_format(&system->sources->arena, "value%d", index + 1);
}

static void put_superclass(LSystem *system, const Letter *letter) {
    static const TurtleSymbol steps[] = {[STEP_DRAWS] = {.bare = "F0", "F(%s)"}, {.bare = "M0", "M(%s)"}};
    const TurtleSymbol *known = letter->step ? &steps[letter->step] : lsys_turtle_symbol(letter);
    if (!known) return;
    Arena *arena = &system->sources->arena;
    const char *argument = letter->arity ? parameter_name(system, letter, 0) : "angle";
    if (known->turn && letter->arity && has_jitter(system))
        argument = arena_format(arena, "jittered(%s)", argument);
    bool is_mirrored = system->plus_turns_right && !strcmp(known->bare, "RU");
    if (known->turn == (is_mirrored ? 1 : -1)) argument = arena_format(arena, "-%s", argument);
    put(system, " extends ");
    put_builtin(system,
                letter->arity || known->turn ? arena_format(arena, known->given, argument) : known->bare);
}

static void put_module(LSystem *system, const Letter *letter) {
    from(system, letter->shape ? letter->shape->pos : letter->pos);
    put(system, "module %s%s", letter->module, takes_angle(letter) ? "(super.angle)" : "");
    for (int i = 0; i < letter->arity; i++)
        put(system, "%sdouble %s%s", i ? ", " : "(", parameter_name(system, letter, i),
            i + 1 < letter->arity ? "" : ")");
    put_superclass(system, letter);
    if (system->has_contexts && !letter->is_ignored) put(system, " implements Symbol");
    bool fills = !strcmp(letter->symbol, "{") && !letter->step;
    if (fills || letter->shape) put(system, " ==>%s", fills ? " Polygon(outline())" : "");
    if (letter->shape) put_word(system, letter->shape, letter->shape->successor, true);
    put(system, strcmp(letter->module, letter->symbol) != 0 ? "; // %s\n" : ";\n", letter->symbol);
}

// Constants.

typedef struct {
    const char *name, *value, *comment;
} Setting;

static void put_constant(LSystem *system, const Constant *constant, const Setting *setting) {
    const char *name = constant ? constant->name : setting->name;
    const char *comment = constant && constant->comment ? constant->comment
                          : setting                     ? setting->comment
                                                        : NULL;
    from(system, constant ? constant->pos : system->source->start);
    put(system, "const %s %s = ", strcmp(name, "color") != 0 ? "double" : "int", name);
    if (constant)
        put_formula(system, NULL, constant->value);
    else
        put(system, "%s", setting->value);
    put(system, comment ? "; // %s\n" : ";\n", comment);
}

// Whole units of width need longer steps.
static bool counts_width(const LSystem *system) {
    const Letter *wider = lsys_letter(system, "#"), *narrower = lsys_letter(system, "!");
    return (wider && !wider->arity) || (narrower && !narrower->arity);
}

static void put_constants(LSystem *system) {
    bool counts = counts_width(system);
    const Setting settings[] = {
        {"angle", "90", "of a turn, in degrees"},
        {"jitter", NULL, "the most that a turn is off, in degrees"},
        {"length",
         system->is_assignment ? "5"
         : counts              ? "10"
                               : "1",
         "of a step"},
        {"color", "2", "a number from 0 to 15, or 0xRRGGBB"},
        {"width", counts ? "1" : "length / 10", "of a line"},
    };
    const Setting *width = &settings[COUNT_OF(settings) - 1];
    for (const Setting *setting = settings; setting < width; setting++)
        if (setting->value && !lsys_constant(system, setting->name)) put_constant(system, NULL, setting);
    vec_each (constant, &system->constants) {
        const Setting *setting = settings;
        while (setting <= width && strcmp(setting->name, constant->name) != 0) setting++;
        put_constant(system, constant, setting <= width ? setting : NULL);
    }
    if (!lsys_constant(system, width->name)) put_constant(system, NULL, width);
    if (has_jitter(system))
        put(system, "\nstatic double jittered(double turn) { return turn + random(-jitter, jitter); }\n");
}

void lsys_translate(LSystem *system) {
    from(system, system->source->start);
    put(system, "// A textbook L-system in XL. Run it with --steps %d.\n\n", system->steps);
    put_constants(system);
    put(system, "\n// Each symbol is a module, and extends what it tells the turtle.\n");
    vec_each (letter, &system->letters) put_module(system, *letter);
    put_axiom(system);
    put_rules(system);
}
