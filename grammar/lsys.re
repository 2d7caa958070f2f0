// The lines and tokens of textbook L-systems. Nearly any character can be a symbol, so what a character
// means depends on where in its line it stands. No rule here reads past the end of a line.
#include <math.h>
#include <stdlib.h>

#include "base/decode.h"
#include "base/number.h"
#include "syntax/lsys_reader.h"

/*!re2c
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = at;
    re2c:define:YYMARKER = marker;
    re2c:yyfill:enable = 0;

    blank = [ \t] | "\xc2\xa0";
    gap = blank*;
    is = gap [:=];
    rest = [^\x00\n]*;
    digits = [0-9]+;
    decimal = digits ("." [0-9]*)? | "." digits;
    letter = [a-zA-Z_] | [\xce\xcf] [\x80-\xbf];
    name = letter (letter | [0-9])*;
    character = [\x21-\x7e] | [\xc2-\xf4] [\x80-\xbf]+;
    // As a word processor or a book sets them.
    minus = "-" | "\xe2\x88\x92" | "\xe2\x80\x93";
    caret = "^" | "\xe2\x88\xa7";
    arrow = "->" | "=>" | "=" | "\xe2\x86\x92";
*/

#define LINE(line_kind, line_name) return found(reader, at, line_kind, line_name)
#define LISTING(kind, line_name) reader->listing = kind; LINE(LINE_LISTING, line_name)

static void found(LineReader *reader, const char *at, LineKind kind, const char *name) {
    reader->kind = kind;
    reader->name = name;
    if (kind != LINE_RULE && kind != LINE_UNKNOWN) reader->at = at;
}

void lsys_classify(LineReader *reader) {
    const char *at = reader->at, *marker;
    /*!re2c
        'axiom' is             { LISTING(LISTING_AXIOM, "axiom"); }
        'draw' is              { LISTING(LISTING_DRAW, "draw"); }
        'move' is              { LISTING(LISTING_MOVE, "move"); }
        "#"? 'ignore' is       { LISTING(LISTING_IGNORE, "ignore"); }
        'length' is            { LINE(LINE_SETTING, "length"); }
        'width' is             { LINE(LINE_SETTING, "width"); }
        ('color' | 'colour') is { LINE(LINE_SETTING, "color"); }
        'angle' is             { LINE(LINE_ANGLE, "angle"); }
        'steps' is             { LINE(LINE_STEPS, "steps"); }
        'plus' is              { LINE(LINE_PLUS, "plus"); }
        'shape' blank          { LINE(LINE_SHAPE, "shape"); }
        ('const' | "#define") blank { LINE(LINE_CONSTANT, "const"); }
        [a-zA-Z]{2,} is        { LINE(LINE_UNKNOWN, NULL); }
        // A comment, unless it is a rule for the symbol #.
        "#" ("(" name ")")? gap (decimal gap)? (arrow | "==>") { LINE(LINE_RULE, NULL); }
        "#(" name ")" gap ":" | "#" gap [<>] rest arrow { LINE(LINE_RULE, NULL); }
        "#" gap "==" | "#" | "//" { LINE(LINE_BLANK, NULL); }
        *                      { LINE(LINE_RULE, NULL); }
    */
}

const char *lsys_skip_blanks(const char *at) {
    const char *marker;
    /*!re2c
        blank+ { return at; }
        *      { return at - 1; }
    */
}

static Lexeme spelt(LineReader *reader, int kind, const char *end, const char *text) {
    Sources *sources = reader->system->sources;
    Name name = text ? intern_string(sources, text) : intern(sources, reader->at, (size_t)(end - reader->at));
    Lexeme lexeme = {kind, line_pos(reader, reader->at), name};
    reader->at = end;
    return lexeme;
}

#define TAKE(kind) return spelt(reader, kind, at, NULL)
#define TAKE_AS(kind, text) return spelt(reader, kind, at, text)

// XL would take 010 for 8, and let a sum of large whole numbers wrap around.
static Lexeme number(LineReader *reader, const char *end) {
    enum { LARGEST_COLOR = 0xffffff };
    Lexeme lexeme = spelt(reader, L_NUMBER, end, NULL);
    lexeme.number = read_real(lexeme.text, NULL, false);
    if (!isfinite(lexeme.number)) line_error(reader, lexeme.pos, "this number is too large");
    if (strpbrk(lexeme.text, "xX")) return lexeme;
    Text text = {0};
    if (strpbrk(lexeme.text, ".eE") || lexeme.number > LARGEST_COLOR)
        text_double(&text, lexeme.number);
    else
        text_long(&text, (int64_t)lexeme.number);
    lexeme.text = intern(reader->system->sources, text.at, text.count);
    vec_free(&text);
    return lexeme;
}

static Lexeme stray(LineReader *reader) {
    const char *end = reader->at;
    uint32_t code = utf8_next(&end);
    if (code < ' ' || code == 0x7f)
        line_error(reader, line_pos(reader, reader->at),
                   "the control character U+%04X cannot stand here", code);
    else
        line_error(reader, line_pos(reader, reader->at), "`%.*s` has no meaning in a number or a formula",
                   (int)(end - reader->at), reader->at);
    return (Lexeme){0};
}

// Ends the line, if a comment can stand here.
static Lexeme comment(LineReader *reader, const char *text) {
    if (reader->depth || reader->reading == READ_FORMULA) return stray(reader);
    text = lsys_skip_blanks(text);
    if (text < reader->end)
        reader->comment = arena_string(&reader->system->sources->arena, text, (size_t)(reader->end - text));
    reader->end = reader->at;
    return (Lexeme){0, line_pos(reader, reader->at)};
}

static Lexeme formula_lexeme(LineReader *reader) {
    const char *at = reader->at, *marker;
    bool is_part = reader->reading == READ_SHAPE && !reader->depth;
    /*!re2c
        decimal ([eE] [+-]? digits)? | '0x' [0-9a-fA-F]{1,6} { return number(reader, at); }
        decimal gap "\xc2\xb0" { return number(reader, at); } // with a degree sign
        name                  { TAKE(is_part ? L_SYMBOL : L_NAME); }
        [[\]]                 { if (!is_part) return stray(reader); TAKE(L_SYMBOL); }
        "("                   { reader->depth++; TAKE(L_OPEN); }
        ")"                   { reader->depth--; TAKE(L_CLOSE); }
        ","                   { TAKE(L_COMMA); }
        "+"                   { TAKE(L_SIGN); }
        minus                 { TAKE_AS(L_SIGN, "-"); }
        "*" | "\xe2\x88\x97"  { TAKE_AS(reader->previous == L_COLON ? L_ANY : L_PRODUCT, "*"); }
        [/%]                  { TAKE(L_PRODUCT); }
        caret | "**"          { TAKE_AS(L_POWER, "^"); }
        "<"                   { TAKE(L_LESS); }
        ">"                   { TAKE(L_GREATER); }
        "="                   { TAKE_AS(L_EQUALS, "=="); }
        [<>=!] "="            { TAKE(L_RELATION); }
        "\xe2\x89\xa4"        { TAKE_AS(L_RELATION, "<="); }
        "\xe2\x89\xa5"        { TAKE_AS(L_RELATION, ">="); }
        "&" | "&&"            { TAKE_AS(L_AND, "&&"); }
        "|" | "||"            { TAKE_AS(L_OR, "||"); }
        "!"                   { TAKE(L_NOT); }
        "#" | "//"            { return comment(reader, at); }
        *                     { return stray(reader); }
    */
}

// Digits are symbols too. They are a weight at the end of a left side; after a right context, which may
// end in digits itself, only with a decimal point and a blank before them.
static bool is_weight(const LineReader *reader, const char *end) {
    if (reader->reading != READ_LEFT_SIDE || (reader->previous != L_SYMBOL && reader->previous != L_CLOSE))
        return false;
    const char *next = lsys_skip_blanks(end);
    if (!reader->arrow || (next != reader->arrow && *next != ':')) return false;
    return !reader->has_right_context ||
           (memchr(reader->at, '.', (size_t)(end - reader->at)) && strchr(" \t", reader->at[-1]));
}

static Lexeme weight(LineReader *reader, const char *end) {
    Lexeme lexeme = spelt(reader, L_WEIGHT, end, NULL);
    const char *divisor = strchr(lexeme.text, '/');
    lexeme.number = read_real(lexeme.text, NULL, false) / (divisor ? read_real(divisor + 1, NULL, false) : 1);
    if (!isfinite(lexeme.number)) line_error(reader, lexeme.pos, "this weight is not a finite number");
    return lexeme;
}

static Lexeme colon(LineReader *reader, const char *at) {
    bool follows_symbol =
        reader->previous == L_SYMBOL || reader->previous == L_CLOSE || reader->previous == L_WEIGHT;
    if (reader->reading != READ_LEFT_SIDE || !follows_symbol) TAKE(L_SYMBOL);
    reader->reading = reader->kind == LINE_SHAPE ? READ_SHAPE : READ_FORMULA;
    TAKE(L_COLON);
}

static Lexeme prose(LineReader *reader) {
    const char *at = reader->at + 1;
    if (reader->previous && strchr(" \t", reader->at[-1]))
        report_warning(reader->system->sources, line_pos(reader, reader->at),
                       "this is read as symbols; if it is a comment, give it a line of its own");
    TAKE(L_SYMBOL);
}

static Lexeme word_lexeme(LineReader *reader) {
    const char *at = reader->at, *marker;
    /*!re2c
        decimal ("/" digits)? { if (is_weight(reader, at)) return weight(reader, at);
                                at = reader->at + 1; TAKE(L_SYMBOL); }
        "("                   { reader->depth++; TAKE(L_OPEN); }
        ")"                   { TAKE(L_CLOSE); }
        ","                   { TAKE(reader->reading == READ_LIST ? L_SYMBOL : L_COMMA); }
        "<"                   { TAKE(L_LESS); }
        ">"                   { reader->has_right_context = true; TAKE(L_GREATER); }
        "=" | "\xe2\x86\x92"  { TAKE(L_EQUALS); }
        ":"                   { return colon(reader, at); }
        minus                 { TAKE_AS(L_SYMBOL, "-"); }
        caret                 { TAKE_AS(L_SYMBOL, "^"); }
        ("#" | "//") gap [a-zA-Z] [a-z]{2} { return prose(reader); }
        character             { TAKE(L_SYMBOL); }
        *                     { return stray(reader); }
    */
}

static Lexeme read_lexeme(LineReader *reader) {
    reader->at = lsys_skip_blanks(reader->at);
    if (reader->arrow && reader->at >= reader->arrow) {
        reader->at = reader->arrow;
        reader->arrow = NULL;
        reader->reading = READ_WORD;
        return spelt(reader, L_ARROW, reader->arrow_end, NULL);
    }
    if (reader->at >= reader->end) return (Lexeme){0, line_pos(reader, reader->end)};
    return reader->depth || reader->reading >= READ_SHAPE ? formula_lexeme(reader) : word_lexeme(reader);
}

Lexeme lsys_next(LineReader *reader) {
    Lexeme lexeme = read_lexeme(reader);
    reader->previous = lexeme.kind;
    return lexeme;
}
