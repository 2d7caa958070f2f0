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

// A body is opened only if the file has a closing bracket to spare for it.
static void consider_opening(const Parser *parser, Repair *best) {
    if (parser->spare[BRACE] > 0) consider(parser, best, (Repair){{T_LBRACE}, 1});
    if (parser->spare[SQUARE] > 0 && takes(parser, T_THROWS))
        consider(parser, best, (Repair){{T_LBRACKET}, 1});
}

static Repair find_repair(const Parser *parser) {
    const Token *token = parser->at;
    Repair best = {0}, semicolon = {{T_SEMICOLON}, 1};
    bool ends_line = starts_line(parser, token) || token->kind == T_RBRACE || token->kind == T_END;
    semicolon.score = ends_line ? score(parser, &semicolon) : 0;
    // After the head of a method a semicolon would fit too, but a body is far more likely.
    if (takes(parser, T_THROWS)) consider_opening(parser, &best);
    if (semicolon.score > best.score) best = semicolon;
    consider_closing(parser, &best);
    consider_opening(parser, &best);
    if (closed_by(token)) consider(parser, &best, (Repair){.deletions = 1});
    if (!ends_line && token[-1].kind != T_NAME) consider(parser, &best, semicolon);
    return best;
}

static void apply(Parser *parser, const Repair *repair) {
    for (int i = 0; i < repair->insertions; i++) {
        // Messages look round a token, so it gets the same padding as the others.
        Token *token =
            (Token *)arena_allocate(&parser->sources->arena, (2 * PADDING + 1) * sizeof(Token)) + PADDING;
        *token = (Token){repair->inserted[i], .pos = parser->at->pos};
        parser->unclosed[closed_by(token)]--;
        parser->spare[opened_by(token)]--;
        automaton_feed(parser, token->kind, token);
    }
    parser->at += repair->deletions;
}

static void report(Parser *parser, const Repair *repair) {
    if (repair->opener)
        report_unclosed(parser, repair->opener, parser->at);
    else if (repair->insertions)
        report_missing(parser, repair->inserted[0], parser->at);
    else
        report_unexpected(parser, parser->at);
}

// Unwinds to the list that the broken part belongs to, and counts the brackets that the part left open.
// Skipping goes on from the end of a `for`'s head, whose semicolons end nothing.
static bool abandon_part(Parser *parser, int open[BRACKET_KINDS]) {
    for (; automaton_depth(parser) > 0; automaton_pop(parser)) {
        if (takes(parser, T_SKIPPED)) return true;
        const Token *token = automaton_token(parser, automaton_depth(parser));
        if (!token) continue;
        open[opened_by(token)]++;
        open[closed_by(token)]--;
        if (token->kind == T_LPAREN && token[-1].kind == T_FOR && token + token->partner > parser->at)
            parser->at += token + token->partner - parser->at;
    }
    return false;
}

static bool continues_statement(const Token *token) {
    return token->kind == T_ELSE || token->kind == T_CATCH || token->kind == T_FINALLY;
}

// A body ends a member or a statement. In a rule, brackets and code are mostly mere items.
static bool ends_part(const Parser *parser, const Token *last, bool in_rules) {
    if (continues_statement(last + 1)) return false;
    if (last->kind == T_SEMICOLON) return true;
    int before = last[last->partner - 1].kind;
    if (last->kind == T_RBRACE && before == T_UPDATE) return true;
    if (last->kind == T_RBRACKET ? in_rules || before != T_RPAREN : last->kind != T_RBRACE) return false;
    return !in_rules && starts_line(parser, last + 1) && last[1].kind != T_REPLACE;
}

static void skip_part(Parser *parser, int open[BRACKET_KINDS], bool in_rules) {
    int level = automaton_depth(parser);
    const Token *enclosing = open_bracket(parser, &level);
    for (; parser->at->kind != T_END; parser->at++) {
        Bracket opened = opened_by(parser->at), closed = closed_by(parser->at);
        if (closed && open[closed]-- <= 0 && enclosing && closed == opened_by(enclosing)) return;
        // Where a bracket is forgotten, a branch may have taken the partner of its rule block.
        if (opened == SQUARE && in_rules && parser->unclosed[SQUARE] > 0)
            open[SQUARE]++;
        else if (opened)
            parser->at += parser->at->partner;
        if (ends_part(parser, parser->at, in_rules) && open[BRACE] <= 0) {
            parser->at++;
            return;
        }
    }
}

static bool starts_member(const Token *token) {
    return token->kind == T_MODULE || (token->kind == T_MODIFIER && token->detail != MOD_FINAL);
}

// The next closing bracket at the start of a line that closes nothing, if it comes before the next member.
static Token *spare_closer(const Parser *parser) {
    for (Token *token = parser->at; token->kind != T_END;
         token += 1 + (opened_by(token) ? token->partner : 0)) {
        if (starts_member(token)) break;
        if (closed_by(token) >= SQUARE && !token->partner && token > parser->at && starts_line(parser, token))
            return token;
    }
    return NULL;
}

// An error outside all bodies, with a closing bracket to spare further down: one was closed too early.
static bool skip_spilled_body(Parser *parser, bool is_quiet) {
    int level = automaton_depth(parser), open[BRACKET_KINDS] = {0};
    for (const Token *opener; (opener = open_bracket(parser, &level));)
        if (opened_by(opener) != PARENTHESIS) return false;
    Token *spare = spare_closer(parser);
    if (!spare) return false;
    const Token *closer = parser->at - 1;
    while (closer->kind != T_END && (closer->kind != spare->kind || !closer->partner)) closer--;
    if (closer->kind == T_END || !abandon_part(parser, open)) return false;
    if (!is_quiet) report_spilled(parser, closer, spare);
    parser->spare[closed_by(spare)]--;
    parser->at = spare + 1;
    return true;
}

// Returns whether the parse can go on where it is now.
static bool mend(Parser *parser) {
    bool is_quiet = parser->at < parser->quiet_until;
    if (parser->at->kind == T_BROKEN) return false;
    if (skip_spilled_body(parser, is_quiet)) return true;
    Repair repair = find_repair(parser);
    bool opens_body = repair.inserted[0] == T_LBRACKET;
    if (!is_quiet && !opens_body && report_known_mistake(parser, parser->at)) return false;
    if (!is_quiet) report(parser, &repair);
    apply(parser, &repair);
    return repair.score > 0;
}

static bool skip(Parser *parser) {
    bool starts_part = takes(parser, T_SKIPPED);
    int open[BRACKET_KINDS] = {0};
    if (parser->at->kind == T_END || !abandon_part(parser, open)) return false;
    automaton_feed(parser, T_SKIPPED, NULL);
    skip_part(parser, open, takes(parser, T_UPDATE) && !starts_part);
    return true;
}

// While the file's bodies do not pair up, nothing is to be trusted before the next member.
static const Token *end_of_doubt(const Parser *parser, bool is_mended) {
    const Token *token = parser->at;
    if (parser->unclosed[BRACE] > 0 || parser->spare[BRACE] > 0 ||
        (parser->spare[SQUARE] > 0 && !is_mended)) {
        while (token->kind != T_END && !starts_member(token)) token++;
        return token + 1;
    }
    bool is_fresh_start =
        !is_mended && token[-1].kind == T_SEMICOLON && !closed_by(token) && token->kind != T_END;
    return token + !is_fresh_start;
}

bool recover(Parser *parser) {
    if (++parser->errors > MAX_SYNTAX_ERRORS) return false;
    bool is_mended = mend(parser);
    if (!is_mended && !skip(parser)) return false;
    parser->quiet_until = end_of_doubt(parser, is_mended);
    return true;
}
