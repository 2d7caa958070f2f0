// The words for syntax errors.
#include <string.h>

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

void report_missing_semicolon(Parser *parser, const Token *before) {
    report_error(parser->sources, end_of_previous(before), "missing ';' after %s", quote(parser, before - 1));
}

static int indentation(const Parser *parser, const Token *token) {
    while (!starts_line(parser, token)) token--;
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
    const Token *suspect = opened_by(opener) >= SQUARE ? likely_unclosed(parser, opener, token) : opener;
    if (suspect != opener) token = suspect + suspect->partner;
    Place place = sources_place(parser->sources, suspect->pos);
    report_error(parser->sources, end_of_previous(token),
                 "missing '%s' to close the %s at line %d, column %d", CLOSER_TEXTS[opened_by(opener)],
                 quote(parser, opener), place.line, place.column);
}

void report_spilled(Parser *parser, const Token *token, const Token *spare) {
    report_error(parser->sources, token->pos,
                 "this stands outside any method, and the %s at line %d closes nothing: is a bracket too "
                 "many or too few above?",
                 quote(parser, spare), line_of(parser, spare));
}

// Each phrase is known by a terminal that only it starts with, and stands for all that it covers.
static const char *expected_phrase(const Probe *probe) {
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
        if (probe_accepts(probe, phrases[i].terminal)) return phrases[i].phrase;
    return NULL;
}

static void add_expected(const Probe *probe, Text *out) {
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
        {T_LBRACE, false, "'{'"},
        {T_LBRACKET, false, "'['"},
        {T_WHILE, false, "'while'"},
        {T_RIGHT_ARROW, false, "'->'"},
    };
    const char *found[MAX_EXPECTED] = {expected_phrase(probe)};
    int count = found[0] != NULL;
    bool has_operand = probe_accepts(probe, T_POWER), in_path = probe_accepts(probe, T_EDGE) && !has_operand;
    if (has_operand) found[count++] = "an operator";
    if (count && !has_operand && (!in_path || probe_accepts(probe, T_SKIPPED))) {
        text_add(out, found[0]);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(signs) && count < MAX_EXPECTED; i++) {
        int terminal = signs[i].terminal;
        if ((has_operand || in_path) && !signs[i].after_operand) continue;
        if (in_path && (terminal == T_COMMA || terminal == T_COLON)) continue;
        if (probe_accepts(probe, terminal)) found[count++] = signs[i].text;
    }
    for (int i = 0; i < count; i++)
        text_format(out, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", found[i]);
    if (!count) text_add(out, "something else");
}

void report_unexpected(Parser *parser, const Probe *probe, const Token *token) {
    int level = probe->depth;
    const Token *opener = open_bracket(parser, &level);
    bool is_unclosed = opener && parser->unclosed[opened_by(opener)] > 0;
    if (opener && (token->kind == T_END || (is_unclosed && probe_accepts(probe, closer_of(opener)) &&
                                            (closed_by(token) || token->kind == T_SEMICOLON)))) {
        report_unclosed(parser, opener, token);
    } else if (closed_by(token) && (!opener || opened_by(opener) != closed_by(token)) &&
               !probe_accepts(probe, T_NOT)) {
        report_error(parser->sources, token->pos, "this %s closes nothing: remove it, or open it before",
                     quote(parser, token));
    } else {
        Text expected = {0};
        add_expected(probe, &expected);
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

// The arrow of the production that is being read, or null.
static const Token *arrow_behind(const Parser *parser) {
    for (int level = automaton_depth(parser); level > 0; level--) {
        const Token *token = automaton_token(parser, level);
        if (token && (token->kind == T_SEMICOLON || token->kind == T_LBRACE || token->kind == T_UPDATE))
            break;
        if (token && is_arrow(token)) return token;
    }
    return NULL;
}

// Without its semicolon a rule swallows the pattern of the next, and only the second arrow shows it.
static bool report_joined_rules(Parser *parser, const Token *token) {
    const Token *first = arrow_behind(parser), *second = arrow_ahead(parser, token);
    if (!first || !second) return false;
    const Token *start = second;
    while (start > first && !starts_line(parser, start)) start--;
    if (start > first && start < second)
        report_error(parser->sources, end_of_previous(start), "missing ';' at the end of this rule");
    else
        report_error(parser->sources, second->pos,
                     "a rule has one arrow: missing ';' before the pattern of this one");
    return true;
}

static bool is_keyword(const Parser *parser, const Token *token) {
    char first = *text_at(parser, token->pos);
    return token->length && token->kind != T_NAME && first >= 'a' && first <= 'z';
}

static const char *advice_for(const Parser *parser, const Probe *probe, const Token *token) {
    bool in_production = probe_accepts(probe, T_GROUP), in_pattern = probe_accepts(probe, T_SUBPATTERN);
    bool wants_quantifier = probe_accepts(probe, T_QUESTION) && probe_accepts(probe, T_LBRACE);
    if (in_production && !probe_accepts(probe, T_LITERAL))
        return "in a rule, the body of 'if', 'else' or a loop stands in parentheses, as in if (x > 1) ( F [ "
               "Leaf ] )";
    if (in_production && token->kind == T_NEW)
        return "a rule makes its nodes without 'new': write the name and arguments alone";
    if (wants_quantifier)
        return "a pattern in parentheses needs *, +, ? or {n,m} after it; a condition needs a comma before "
               "it, as in A(x), (x > 1)";
    if (in_pattern && token->kind == T_AMPERSAND)
        return "patterns cannot be joined with &: label the node and add a condition, as in a:A, (a "
               "instanceof B)";
    if (in_pattern && token->kind == T_DOT) return "the pattern for any node needs a label, as in x:.";
    if (probe_accepts(probe, T_UPDATE) && (token->kind == T_RIGHT_ARROW || token->kind == T_GIVES ||
                                           token->kind == T_ASSIGN || token->kind == T_EQUALITY))
        return "the arrow of a rule is ==>, ==>> or ::>, without blanks inside";
    if (token->kind == T_ELSE)
        return "this 'else' belongs to no 'if': is there a ';' too many before it, or a bracket too few?";
    if (probe_accepts(probe, T_SKIPPED) && in_pattern && is_keyword(parser, token) &&
        token->kind != T_MODIFIER && token->kind != T_MODULE)
        return "between [ and ] stand rules: put statements in braces, as in { x = 1; }";
    if (probe_accepts(probe, T_MODULE) &&
        (token->kind == T_FOR || token->kind == T_IF || token->kind == T_WHILE))
        return "a statement must stand inside a method";
    if (token->kind == T_MODULE || token->kind == T_YIELD || token->op == OP_IN)
        if (is_keyword(parser, token) && probe_accepts(probe, T_NAME) && token[1].kind != T_NAME)
            return "this word is reserved in XL: choose another name";
    return NULL;
}

// A rule among members or statements fails before its arrow is read.
static bool is_misplaced_rule(const Parser *parser, const Token *token) {
    const Token *arrow = arrow_ahead(parser, token);
    if (!arrow) return false;
    for (const Token *next = token; next < arrow; next++)
        if (next->kind == T_LBRACKET && next + next->partner > arrow) return false;
    for (int level = automaton_depth(parser); level > 0; level--) {
        const Token *before = automaton_token(parser, level);
        if (before && (before->kind == T_LBRACKET || before->kind == T_EXTENDS || before->kind == T_MODULE))
            return false;
        if (before && before->kind == T_LBRACE) break;
    }
    for (const Token *before = token; !starts_line(parser, before) && before > token - REACH;)
        if ((--before)->kind == T_MODULE) return false;
    return parser->unclosed[BRACE] <= 0;
}

bool report_known_mistake(Parser *parser, const Token *token) {
    if (refuse_enum(parser, token) || refuse_lambda(parser, token + 1) || refuse_lambda(parser, token - 1))
        return true;
    if (report_joined_rules(parser, token)) return true;
    Probe probe;
    probe_start(&probe, parser);
    const char *advice = advice_for(parser, &probe, token);
    if (!advice && is_misplaced_rule(parser, token))
        advice = "a rule must stand between [ and ] in a method, as in public void run() [ A ==> B; ]";
    if (advice) report_error(parser->sources, token->pos, "%s", advice);
    return advice != NULL;
}
