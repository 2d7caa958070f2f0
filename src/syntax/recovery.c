// After an error: mend the text by one small change if the next tokens then fit, else skip the
// statement, rule or member.
#include "syntax/parser.h"

enum { TRIAL_LENGTH = 10, CONVINCING = 4, MAX_CLOSERS = 4 };

typedef struct {
    uint8_t inserted[MAX_CLOSERS + 1];
    int insertions, deletions;
    const Token *opener; // that the first inserted bracket closes
    int score;           // how many tokens fit afterwards
} Repair;

const Token *open_bracket(const Parser *parser, int *level) {
    for (int closed = 0; *level > 0;) {
        const Token *token = automaton_token(parser, (*level)--);
        if (token && closed_by(token)) closed++;
        if (token && opened_by(token) && closed-- == 0) return token;
    }
    return NULL;
}

static int score(const Parser *parser, const Repair *repair) {
    Probe probe;
    probe_start(&probe, parser);
    for (int i = 0; i < repair->insertions; i++)
        if (!probe_shift(&probe, repair->inserted[i])) return 0;
    const Token *token = parser->at + repair->deletions;
    for (int count = 0; count < TRIAL_LENGTH; count++) {
        Reading reading = read_token(&probe, token);
        if (!reading.length) return count;
        if (reading.terminal == T_END) break;
        if (reading.marker) probe_shift(&probe, reading.marker);
        probe_shift(&probe, reading.terminal);
        token += reading.length;
        // A whole statement that fits is as good as any length: the next may have its own mistake.
        if (reading.terminal == T_SEMICOLON && (count || repair->opener)) break;
    }
    return TRIAL_LENGTH;
}

static void consider(const Parser *parser, Repair *best, Repair repair) {
    repair.score = score(parser, &repair);
    if (repair.score >= CONVINCING && repair.score > best->score) *best = repair;
}

// Only brackets of a kind that the file really lacks are closed.
static void consider_closing(const Parser *parser, Repair *best) {
    Repair repair = {0};
    int level = automaton_depth(parser), closed[BRACKET_KINDS] = {0};
    while (repair.insertions < MAX_CLOSERS) {
        const Token *opener = open_bracket(parser, &level);
        if (!opener || closed[opened_by(opener)]++ >= parser->unclosed[opened_by(opener)]) return;
        if (!repair.opener) repair.opener = opener;
        repair.inserted[repair.insertions++] = closer_of(opener);
        consider(parser, best, repair);
        Repair variant = repair;
        variant.deletions = 1;
        if (closed_by(parser->at)) consider(parser, best, variant);
        variant = repair;
        variant.inserted[variant.insertions++] = T_SEMICOLON;
        consider(parser, best, variant);
    }
}

static Repair find_repair(const Parser *parser) {
    const Token *token = parser->at;
    Repair best = {0}, semicolon = {{T_SEMICOLON}, 1};
    bool ends_line = starts_line(parser, token) || token->kind == T_RBRACE || token->kind == T_END;
    if (ends_line && score(parser, &semicolon) >= 1) best = semicolon, best.score = score(parser, &semicolon);
    consider_closing(parser, &best);
    if (closed_by(token)) consider(parser, &best, (Repair){.deletions = 1});
    if (!ends_line && token[-1].kind != T_NAME) consider(parser, &best, semicolon);
    return best;
}

static void apply(Parser *parser, const Repair *repair) {
    for (int i = 0; i < repair->insertions; i++) {
        Token *token = arena_new(&parser->sources->arena, Token);
        *token = (Token){repair->inserted[i], .pos = parser->at->pos};
        parser->unclosed[closed_by(token)]--;
        automaton_feed(parser, token->kind, token);
    }
    parser->at += repair->deletions;
}

static void report(Parser *parser, const Repair *repair) {
    Probe probe;
    probe_start(&probe, parser);
    if (repair->opener)
        report_unclosed(parser, repair->opener, parser->at);
    else if (repair->insertions)
        report_missing_semicolon(parser, parser->at);
    else
        report_unexpected(parser, &probe, parser->at);
}

// Unwinds to the list that the broken part belongs to, and counts the brackets that the part left open.
// Skipping goes on from the end of a `for`'s head, whose semicolons end nothing.
static bool abandon_part(Parser *parser, int open[BRACKET_KINDS]) {
    for (Probe probe;; automaton_pop(parser)) {
        probe_start(&probe, parser);
        if (probe.depth == 0) return false;
        if (probe_accepts(&probe, T_SKIPPED)) return true;
        const Token *token = automaton_token(parser, probe.depth);
        if (!token) continue;
        open[opened_by(token)]++;
        open[closed_by(token)]--;
        if (token->kind == T_LPAREN && token[-1].kind == T_FOR && token + token->partner > parser->at)
            parser->at += token + token->partner - parser->at;
    }
}

static bool continues_statement(const Token *token) {
    return token->kind == T_ELSE || token->kind == T_CATCH || token->kind == T_FINALLY;
}

// A body ends a member or a statement. In a rule, brackets and code are mere items.
static bool ends_part(const Parser *parser, const Token *last, bool in_rules) {
    if (continues_statement(last + 1)) return false;
    if (last->kind == T_SEMICOLON) return true;
    const Token *opener = last + last->partner;
    if (in_rules) return last->kind == T_RBRACE && opener[-1].kind == T_UPDATE;
    bool is_body = last->kind == T_RBRACE || (last->kind == T_RBRACKET && opener[-1].kind == T_RPAREN);
    return is_body && starts_line(parser, last + 1) && last[1].kind != T_REPLACE;
}

static void skip_part(Parser *parser, int open[BRACKET_KINDS]) {
    Probe probe;
    probe_start(&probe, parser);
    bool in_rules = probe_accepts(&probe, T_UPDATE);
    int level = probe.depth;
    const Token *enclosing = open_bracket(parser, &level);
    for (; parser->at->kind != T_END; parser->at++) {
        Bracket closed = closed_by(parser->at);
        if (closed && open[closed]-- <= 0 && enclosing && closed == opened_by(enclosing)) return;
        // A partner beyond a forgotten bracket may be the wrong one.
        if (opened_by(parser->at) == SQUARE && in_rules)
            open[SQUARE]++;
        else if (opened_by(parser->at))
            parser->at += parser->at->partner;
        if (ends_part(parser, parser->at, in_rules) && open[BRACE] <= 0) {
            parser->at++;
            return;
        }
    }
}

// An error outside all brackets, with a closing one to spare further down: a body was closed too early.
static bool skip_spilled_body(Parser *parser, bool is_quiet) {
    int level = automaton_depth(parser);
    for (const Token *opener; (opener = open_bracket(parser, &level));)
        if (opened_by(opener) != PARENTHESIS) return false;
    for (Token *token = parser->at; token->kind != T_END;
         token += 1 + (token->partner > 0 ? token->partner : 0)) {
        if (token->kind == T_MODULE || (token->kind == T_MODIFIER && token->detail != MOD_FINAL)) break;
        if (closed_by(token) < SQUARE || token->partner || !starts_line(parser, token) || token == parser->at)
            continue;
        if (!is_quiet) report_spilled(parser, parser->at, token);
        int open[BRACKET_KINDS] = {0};
        if (!abandon_part(parser, open)) return false;
        parser->at = token + 1;
        return true;
    }
    return false;
}

// Returns whether the parse can go on where it is now.
static bool mend(Parser *parser) {
    bool is_quiet = parser->at < parser->quiet_until;
    if (parser->at->kind == T_BROKEN || (!is_quiet && report_known_mistake(parser, parser->at))) return false;
    if (skip_spilled_body(parser, is_quiet)) return true;
    Repair repair = find_repair(parser);
    if (!is_quiet) report(parser, &repair);
    apply(parser, &repair);
    return repair.score > 0;
}

bool recover(Parser *parser) {
    if (++parser->errors > MAX_SYNTAX_ERRORS) return false;
    if (!mend(parser)) {
        int open[BRACKET_KINDS] = {0};
        if (parser->at->kind == T_END || !abandon_part(parser, open)) return false;
        automaton_feed(parser, T_SKIPPED, NULL);
        skip_part(parser, open);
    }
    parser->quiet_until = parser->at + 1;
    return true;
}
