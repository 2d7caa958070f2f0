// The words for syntax errors.

#include "syntax/parser.h"

enum { REACH = 200, MAX_QUOTED = 40, MAX_EXPECTED = 4 };

static const char *const CLOSER_TEXTS[BRACKET_KINDS] = {
    [PARENTHESIS] = ")", [QUERY_BRACKET] = "*)", [BACKQUOTE] = "`", [SQUARE] = "]", [BRACE] = "}"};

static Pos end_of_previous(const Token *token) { return token[-1].pos + token[-1].length; }

static int line_of(const Parser *parser, const Token *token) {
    return sources_place(parser->sources, token->pos).line;
}

static const char *quote(Parser *parser, const Token *token) {
    if (token->kind == T_END) return "the end of the text";
    if (token->kind == T_LITERAL && token->op == LITERAL_STRING) return "a string";
    if (token->length > MAX_QUOTED) return token->kind == T_NAME ? "a name" : "a literal";
    return arena_format(&parser->sources->arena, "'%.*s'", (int)token->length, text_at(parser, token->pos));
}

void report_missing(Parser *parser, int terminal, const Token *before) {
    report_error(parser->sources, end_of_previous(before), "missing '%c' after %s",
                 terminal == T_LBRACE     ? '{'
                 : terminal == T_LBRACKET ? '['
                                          : ';',
                 quote(parser, before - 1));
}

static const Token *line_start(const Parser *parser, const Token *token) {
    while (!starts_line(parser, token)) token--;
    return token;
}

static int indentation(const Parser *parser, const Token *token) {
    token = line_start(parser, token);
    int width = 0;
    for (const char *at = text_at(parser, token->pos); at-- > parser->source->text && *at != '\n';)
        width += *at == '\t' ? 4 : 1;
    return width;
}

// When an inner block lacks its bracket it takes that of the outer one, which the indentation gives away.
static const Token *likely_unclosed(const Parser *parser, const Token *opener, const Token *end) {
    const Token *suspect = opener;
    for (const Token *token = opener + 1; token < end; token++) {
        const Token *closer = token + token->partner;
        if (token->kind != opener->kind || closer <= token || closer >= end || !starts_line(parser, closer))
            continue;
        if (suspect != opener && closer > suspect + suspect->partner) break;
        if (indentation(parser, closer) < indentation(parser, token)) suspect = token;
    }
    return suspect;
}

void report_unclosed(Parser *parser, const Token *opener, const Token *token) {
    if (!opener->length) return; // a repair has made it up, and has been reported
    const Token *suspect = opened_by(opener) >= SQUARE ? likely_unclosed(parser, opener, token) : opener;
    if (suspect != opener) token = suspect + suspect->partner;
    Place place = sources_place(parser->sources, suspect->pos);
    report_error(parser->sources, end_of_previous(token),
                 "missing '%s' to close the %s at line %d, column %d", CLOSER_TEXTS[opened_by(opener)],
                 quote(parser, opener), place.line, place.column);
}

void report_spilled(Parser *parser, const Token *closer, const Token *spare) {
    report_error(parser->sources, closer->pos,
                 "this %s ends the body that starts at line %d, so the one at line %d closes nothing: remove "
                 "it, or add the bracket that it should close",
                 quote(parser, closer), line_of(parser, closer + closer->partner), line_of(parser, spare));
}

// Each phrase is known by a terminal that only it starts with, and stands for all that it covers.
static const char *expected_phrase(const Parser *parser) {
    static const struct {
        uint8_t terminal;
        const char *phrase;
    } phrases[] = {
        {T_MODULE, "a declaration (a module, a field or a method)"},
        {T_THROW, "a statement"},
        {T_NOT, "an expression"},
        {T_GROUP, "a node"},
        {T_QUERY_VARIABLE, "a pattern"},
        {T_SUBPATTERN, "a node"},
        {T_LITERAL, "a node"},
        {T_PRIMITIVE, "a type"},
        {T_NAME, "a name"},
    };
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (takes(parser, phrases[i].terminal)) return phrases[i].phrase;
    return NULL;
}

static void add_expected(const Parser *parser, Text *out) {
    static const struct {
        uint8_t terminal;
        bool after_operand; // else it is left out where an operator can follow, as it is one of too many
        const char *text;
    } signs[] = {
        {T_UPDATE, true, "an arrow (==>, ==>> or ::>)"},
        {T_SEMICOLON, true, "';'"},
        {T_ASSIGN, false, "'='"},
        {T_COMMA, true, "','"},
        {T_RPAREN, true, "')'"},
        {T_RQUERY, true, "'*)'"},
        {T_RBRACKET, true, "']'"},
        {T_RBRACE, true, "'}'"},
        {T_RQUOTE, true, "'`'"},
        {T_COLON, true, "':'"},
        {T_LPAREN, false, "'('"},
        {T_EXTENDS, false, "'extends'"},
        {T_LBRACE, false, "'{'"},
        {T_LBRACKET, false, "'['"},
        {T_WHILE, false, "'while'"},
        {T_RIGHT_ARROW, false, "'->'"},
    };
    const char *found[MAX_EXPECTED] = {expected_phrase(parser)};
    int count = found[0] != NULL;
    bool has_operand = takes(parser, T_POWER), in_path = takes(parser, T_EDGE) && !has_operand;
    if (has_operand) found[count++] = "an operator";
    if (count && !has_operand && (!in_path || takes(parser, T_SKIPPED))) {
        text_add(out, found[0]);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(signs) && count < MAX_EXPECTED; i++) {
        int terminal = signs[i].terminal;
        if ((has_operand || in_path) && !signs[i].after_operand) continue;
        if (in_path && (terminal == T_COMMA || terminal == T_COLON)) continue;
        if (takes(parser, terminal)) found[count++] = signs[i].text;
    }
    for (int i = 0; i < count; i++)
        text_format(out, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", found[i]);
    if (!count) text_add(out, "something else");
}

void report_unexpected(Parser *parser, const Token *token) {
    int level = automaton_depth(parser);
    const Token *opener = open_bracket(parser, &level);
    bool is_unclosed = opener && parser->unclosed[opened_by(opener)] > 0;
    if (opener && (token->kind == T_END || (is_unclosed && takes(parser, closer_of(opener)) &&
                                            (closed_by(token) || token->kind == T_SEMICOLON)))) {
        report_unclosed(parser, opener, token);
    } else if (closed_by(token) && (!opener || opened_by(opener) != closed_by(token)) &&
               !takes(parser, T_NOT)) {
        report_error(parser->sources, token->pos, "this %s closes nothing: remove it, or open it before",
                     quote(parser, token));
    } else {
        Text expected = {0};
        add_expected(parser, &expected);
        report_error(parser->sources, token->pos, "expected %s, but found %s", expected.at,
                     quote(parser, token));
        vec_free(&expected);
    }
}

static bool is_arrow(const Token *token) {
    return token->kind == T_REPLACE || token->kind == T_REWRITE || token->kind == T_UPDATE;
}

// The arrow that follows on the token's line before any semicolon, or null.
static const Token *arrow_ahead(const Parser *parser, const Token *token) {
    for (const Token *next = token; next < token + REACH && next->kind != T_END; next++) {
        if (next->kind == T_SEMICOLON || next->kind == T_LBRACE ||
            (next > token && starts_line(parser, next)))
            break;
        if (is_arrow(next)) return next;
    }
    return NULL;
}

// The arrow of the production that is being read at a level of the stack, or null.
static const Token *arrow_behind(const Parser *parser, int level) {
    for (; level > 0; level--) {
        const Token *token = automaton_token(parser, level);
        if (token && (token->kind == T_SEMICOLON || token->kind == T_LBRACE || token->kind == T_UPDATE))
            break;
        if (token && is_arrow(token)) return token;
    }
    return NULL;
}

// Without its semicolon a rule swallows the pattern of the next, and only the second arrow shows it.
static bool report_joined_rules(Parser *parser, const Token *token) {
    const Token *first = arrow_behind(parser, automaton_depth(parser)), *second = arrow_ahead(parser, token);
    if (!first || !second) return false;
    const Token *start = line_start(parser, second);
    if (start > first && start < second)
        report_error(parser->sources, end_of_previous(start), "missing ';' at the end of this rule");
    else
        report_error(parser->sources, second->pos,
                     "a rule has one arrow: missing ';' before the pattern of this one");
    return true;
}

static bool holds_no_statement(const Token *brace) {
    for (const Token *token = brace + 1; token < brace + brace->partner; token++)
        if (token->kind == T_SEMICOLON || token->kind == T_LBRACE) return false;
    return brace->partner > 0;
}

// As in A ==> if (x) { F B } else { C }; which gets one message for both bodies.
static bool report_nodes_in_braces(Parser *parser) {
    int level = automaton_depth(parser);
    const Token *brace = open_bracket(parser, &level);
    if (!brace || brace->kind != T_LBRACE || !holds_no_statement(brace) || !arrow_behind(parser, level))
        return false;
    const Token *before = brace - 1;
    int keyword = before->kind == T_RPAREN ? before[before->partner - 1].kind : before->kind;
    if (keyword != T_IF && keyword != T_ELSE && keyword != T_FOR && keyword != T_WHILE) return false;
    const Token *first_body = before - 1 + before[-1].partner;
    if (keyword != T_ELSE || first_body->kind != T_LBRACE || !holds_no_statement(first_body))
        report_error(parser->sources, brace->pos,
                     "in a rule, nodes stand in parentheses, as in if (x > 1) ( F Leaf ); braces hold "
                     "statements, each with its ';'");
    return true;
}

static bool is_keyword(const Parser *parser, const Token *token) {
    char first = *text_at(parser, token->pos);
    return token->length && token->kind != T_NAME && first >= 'a' && first <= 'z';
}

static const char *advice_in_production(const Parser *parser, const Token *token) {
    if (!takes(parser, T_LITERAL))
        return "in a rule, the body of 'if', 'else' or a loop stands in parentheses, as in if (x > 1) ( F [ "
               "Leaf ] )";
    if (token->kind == T_NEW)
        return "a rule makes its nodes without 'new': write the name and the arguments alone";
    if (token->kind == T_ASSIGN || token->kind == T_COMPOUND_ASSIGN || token->kind == T_INCREMENT ||
        (token->kind == T_DOT && token[1].kind == T_NAME) || token->kind == T_PRIMITIVE)
        return "a statement in a right side stands in braces, as in { x = 1; }; a rule that only changes "
               "fields has the arrow ::>";
    return NULL;
}

static const char *advice_in_pattern(const Parser *parser, const Token *token) {
    if (token->kind == T_AMPERSAND)
        return "patterns cannot be joined with &: label the node and add a condition, as in a:A, (a "
               "instanceof B)";
    if (token->kind == T_DOT) return "the pattern for any node needs a label, as in x:.";
    if (!takes(parser, T_UPDATE)) return NULL;
    if (takes(parser, T_SKIPPED) && is_keyword(parser, token) && token->kind != T_MODIFIER &&
        token->kind != T_MODULE)
        return "between [ and ] stand rules: put statements in braces, as in { x = 1; }";
    switch (token->kind) {
    case T_COLON: return "a condition stands after a comma and in parentheses, as in A(x), (x > 1) ==> B;";
    case T_RIGHT_ARROW:
    case T_GIVES:
    case T_EQUALITY: return "the arrow of a rule is ==>, ==>> or ::>, without blanks inside";
    case T_ASSIGN:
    case T_COMPOUND_ASSIGN:
    case T_INCREMENT:
    case T_SEMICOLON:
        return "a rule needs an arrow (==>, ==>> or ::>), and a statement among rules needs braces, as in { "
               "x = 1; }";
    default: return NULL;
    }
}

static const char *advice_in_declaration(const Parser *parser, const Token *token) {
    bool after_type = token[-1].kind == T_NAME && takes(parser, T_NAME) && takes(parser, T_DIMENSION) &&
                      !takes(parser, T_LITERAL);
    bool after_call = token[-1].kind == T_LPAREN && token[-2].kind == T_NAME &&
                      starts_line(parser, token - 2) && takes(parser, T_MODIFIER) &&
                      !takes(parser, T_LITERAL);
    bool is_control = token->kind == T_FOR || token->kind == T_IF || token->kind == T_WHILE;
    if (after_call || (is_control && takes(parser, T_MODULE)))
        return "a statement must stand inside a method";
    if (after_type && token->kind == T_ASSIGN)
        return "a declaration needs a type, as in float x = 1; an assignment must stand inside a method";
    if (after_type && (token->kind == T_COMMA || token->kind == T_RPAREN))
        return "each parameter needs a type and a name, as in (float length, int age)";
    return NULL;
}

static bool types_pattern_variable(const Parser *parser, const Token *token) {
    int level = automaton_depth(parser);
    const Token *opener = open_bracket(parser, &level);
    return token->kind == T_PRIMITIVE && token[1].kind == T_NAME && opener && opener->kind == T_LPAREN &&
           opener[-1].kind == T_NAME && arrow_ahead(parser, token) && !arrow_behind(parser, level);
}

static const char *advice_for(const Parser *parser, const Token *token) {
    bool is_xl_keyword = token->kind == T_MODULE || token->kind == T_YIELD ||
                         (token->kind == T_RELATION && token->op == OP_IN);
    if (is_xl_keyword && takes(parser, T_NAME) && token[1].kind != T_NAME)
        return "this word is reserved in XL: choose another name";
    if (token->kind == T_ELSE)
        return "this 'else' belongs to no 'if': is there a ';' too many before it, or a bracket too few?";
    if (types_pattern_variable(parser, token))
        return "the variables of a pattern have no types: write the names alone, as in A(x, y) ==> B(x);";
    if (takes(parser, T_GROUP)) return advice_in_production(parser, token);
    if (takes(parser, T_SUBPATTERN)) return advice_in_pattern(parser, token);
    if (takes(parser, T_QUESTION) && takes(parser, T_STAR) && !takes(parser, T_POWER))
        return "a pattern in parentheses needs *, +, ? or {n,m} after it; a condition needs a comma before "
               "it, as in A(x), (x > 1)";
    if (token->kind == T_LQUERY && token[-1].kind == T_NAME)
        return "a query as an argument has parentheses of its own, as in count((* Leaf *))";
    bool starts_method = token->kind == T_PRIMITIVE && token[1].kind == T_NAME && token[2].kind == T_LPAREN;
    if (starts_method && takes(parser, T_THROW) && parser->unclosed[BRACE] <= 0)
        return "a method cannot be declared inside another: move it out";
    return advice_in_declaration(parser, token);
}

// A rule among members or statements fails before its arrow is read.
static bool report_misplaced_rule(Parser *parser, const Token *token) {
    const Token *arrow = arrow_ahead(parser, token), *start = line_start(parser, token);
    if (!arrow) return false;
    for (const Token *next = start; next < arrow; next++)
        if (next->kind == T_MODULE || (next->kind == T_LBRACKET && next + next->partner > arrow))
            return false;
    int level = automaton_depth(parser);
    const Token *opener = open_bracket(parser, &level);
    while (opener && opened_by(opener) < SQUARE) opener = open_bracket(parser, &level);
    if (opener && opener->kind == T_LBRACKET) return false;
    if (opener && opener < start && parser->unclosed[BRACE] > 0)
        report_unclosed(parser, opener, start);
    else
        report_error(parser->sources, token->pos,
                     "a rule must stand between [ and ] in a method, as in public void run() [ A ==> B; ]");
    return true;
}

bool report_known_mistake(Parser *parser, const Token *token) {
    if (refuse_enum(parser, token) || refuse_lambda(parser, token + 1) || refuse_lambda(parser, token - 1))
        return true;
    if (report_joined_rules(parser, token) || report_nodes_in_braces(parser)) return true;
    const char *advice = advice_for(parser, token);
    if (advice) report_error(parser->sources, token->pos, "%s", advice);
    return advice || report_misplaced_rule(parser, token);
}
