// What is known of tokens without a grammar: their partners, their lines and the comments between them.
#include <string.h>

#include "syntax/parser.h"

enum { DOC_REACH = 300 }; // how far a comment may be from what it describes, in bytes

Bracket opened_by(const Token *token) {
    static const uint8_t brackets[UINT8_MAX + 1] = {[T_LPAREN] = PARENTHESIS,
                                                    [T_LQUERY] = QUERY_BRACKET,
                                                    [T_LQUOTE] = BACKQUOTE,
                                                    [T_LBRACKET] = SQUARE,
                                                    [T_LBRACE] = BRACE};
    return brackets[token->kind];
}

Bracket closed_by(const Token *token) {
    static const uint8_t brackets[UINT8_MAX + 1] = {[T_RPAREN] = PARENTHESIS,
                                                    [T_RQUERY] = QUERY_BRACKET,
                                                    [T_RQUOTE] = BACKQUOTE,
                                                    [T_RBRACKET] = SQUARE,
                                                    [T_RBRACE] = BRACE};
    return brackets[token->kind];
}

int closer_of(const Token *opener) {
    static const uint8_t closers[BRACKET_KINDS] = {[PARENTHESIS] = T_RPAREN,
                                                   [QUERY_BRACKET] = T_RQUERY,
                                                   [BACKQUOTE] = T_RQUOTE,
                                                   [SQUARE] = T_RBRACKET,
                                                   [BRACE] = T_RBRACE};
    return closers[opened_by(opener)];
}

// Pairs a closing bracket with an open one, and returns how many stay open. It closes over forgotten
// brackets, though only a brace does so over a brace.
static int close_bracket(Token *closer, Token *const *open, int count) {
    for (int i = count - 1; i >= 0; i--) {
        if (opened_by(open[i]) == closed_by(closer)) {
            open[i]->partner = (int32_t)(closer - open[i]);
            closer->partner = -open[i]->partner;
            return i;
        }
        if (opened_by(open[i]) == BRACE) break;
    }
    return count;
}

// Mistakes are left to the grammar, which knows better where a bracket is missing.
bool pair_brackets(Parser *parser) {
    Token *open[MAX_NESTING];
    int count = 0;
    vec_each (token, &parser->tokens) {
        if (token->kind == T_LQUOTE && count && open[count - 1]->kind == T_LQUOTE) token->kind = T_RQUOTE;
        if (closed_by(token)) {
            count = close_bracket(token, open, count);
            parser->unclosed[closed_by(token)] -= token->partner != 0;
            parser->spare[closed_by(token)] += token->partner == 0;
        } else if (opened_by(token)) {
            if (count == MAX_NESTING) return refuse_nesting(parser, token->pos);
            open[count++] = token;
            parser->unclosed[opened_by(token)]++;
        }
    }
    return true;
}

bool refuse_nesting(Parser *parser, Pos pos) {
    report_error(parser->sources, pos,
                 "this is nested too deeply: the limit is %d levels; move a part into a variable or a method",
                 MAX_NESTING);
    return false;
}

bool token_is(const Parser *parser, const Token *token, const char *word) {
    return token->length == strlen(word) && memcmp(text_at(parser, token->pos), word, token->length) == 0;
}

static bool breaks_line(const Parser *parser, Pos from, Pos to) {
    return memchr(text_at(parser, from), '\n', to - from) != NULL;
}

bool starts_line(const Parser *parser, const Token *token) {
    return token[-1].kind == T_END || breaks_line(parser, token[-1].pos + token[-1].length, token->pos);
}

static bool is_blank(char c) { return c == ' ' || c == '\t'; }

static Pos skip_blanks(const Parser *parser, Pos pos) {
    for (Pos limit = pos + DOC_REACH; pos < limit && is_blank(*text_at(parser, pos));) pos++;
    return pos;
}

static bool ends_line(const Parser *parser, const Comment *comment) {
    char next = *text_at(parser, skip_blanks(parser, comment->end));
    return next == '\n' || next == '\0';
}

// Whether the comment has its lines to itself, and the next one starts at `pos`.
static bool stands_above(const Parser *parser, const Comment *comment, Pos pos) {

    Pos end = skip_blanks(parser, comment->end), start = comment->pos;
    if (*text_at(parser, end) != '\n' || skip_blanks(parser, end + 1) != pos) return false;
    while (start > parser->source->start && comment->pos - start < DOC_REACH &&
           is_blank(*text_at(parser, start - 1)))
        start--;
    return start == parser->source->start || *text_at(parser, start - 1) == '\n';
}

// Appends the words of a comment without its signs, as one line.
static void add_words(const Parser *parser, const Comment *comment, Text *out) {
    const char *at = text_at(parser, comment->pos) + 2, *end = text_at(parser, comment->end);
    char sign = at[-1];
    if (sign == '*')
        for (end -= 2; end > at && end[-1] == '*';) end--;
    while (at < end) {
        while (at < end && (is_blank(*at) || *at == sign)) at++;
        const char *line_end = memchr(at, '\n', (size_t)(end - at)), *last = line_end ? line_end : end;
        while (last > at && is_blank(last[-1])) last--;
        if (last > at && out->count) text_add(out, " ");
        text_append(out, at, (size_t)(last - at));
        at = line_end ? line_end + 1 : end;
    }
}

static bool is_line_comment(const Parser *parser, const Comment *comment) {
    return text_at(parser, comment->pos)[1] == '/';
}

// Line comments that stand one above the other are one text.
static const char *doc_of(Parser *parser, Comment *last, bool with_those_above) {
    if (!last->doc) {
        const Comment *first = last;
        while (with_those_above && first > parser->comments.at && is_line_comment(parser, first) &&
               is_line_comment(parser, first - 1) && stands_above(parser, first - 1, first->pos))
            first--;
        Text words = {0};
        for (; first <= last; first++) add_words(parser, first, &words);
        last->doc = arena_string(&parser->sources->arena, text_string(&words), words.count);
        vec_free(&words);
    }
    return *last->doc ? last->doc : NULL;
}

static size_t comments_before(const Parser *parser, Pos pos) {
    size_t low = 0;
    for (size_t high = parser->comments.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (parser->comments.at[middle].pos < pos)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const char *find_doc(Parser *parser, Pos start, Pos name) {
    for (size_t i = comments_before(parser, name); i < parser->comments.count; i++) {
        Comment *comment = &parser->comments.at[i];
        if (comment->pos - name > DOC_REACH || breaks_line(parser, name, comment->pos)) break;
        if (ends_line(parser, comment)) return doc_of(parser, comment, false);
    }
    size_t count = comments_before(parser, start);
    if (!count || !stands_above(parser, &parser->comments.at[count - 1], start)) return NULL;
    return doc_of(parser, &parser->comments.at[count - 1], true);
}
