// The tokens of XL. As in GroIMP the longest match wins and there are no states, so `x<-1` holds an arrow.
#include <string.h>

#include "base/decode.h"
#include "syntax/parser.h"

typedef struct {
    Parser *parser;
    const char *start, *end; // of the token, and of the source
    const char *muted_until; // one complaint to a line: what follows an open quote is no code
} Lexer;

static const char OPEN_COMMENT[] = "this comment is never closed: end it with */";
static const char OPEN_STRING[] = "this string is not closed: end it with \" on the same line";
static const char OPEN_CHARACTER[] = "this character is not closed: end it with '";

static Pos pos_of(const Lexer *lexer, const char *at) {
    return lexer->parser->source->start + (Pos)(at - lexer->parser->source->text);
}

static const char *line_end(const Lexer *lexer) {
    const char *end = memchr(lexer->start, '\n', (size_t)(lexer->end - lexer->start));
    return end ? end : lexer->end;
}

static Token broken(Lexer *lexer, const char *message) {
    lexer->parser->errors++;
    if (lexer->start >= lexer->muted_until) {
        report_error(lexer->parser->sources, pos_of(lexer, lexer->start), "%s", message);
        lexer->muted_until = line_end(lexer);
    }
    return (Token){T_BROKEN};
}

static Token stray(Lexer *lexer, const char **cursor) {
    *cursor = lexer->start;
    uint32_t code = utf8_next(cursor);
    const char *advice = "";
    if (code >= 0x201c && code <= 0x201f) advice = ": write the plain quote \"";
    if ((code >= 0x2018 && code <= 0x201b) || code == 0xb4) advice = ": write the plain quote '";
    if ((code >= 0x2010 && code <= 0x2015) || code == 0x2212) advice = ": write the plain minus -";
    if (code == 0x2192 || code == 0x21d2 || code == 0x27f9) advice = ": the arrow of a rule is ==>";
    if (code == 0xd7 || code == 0xb7) advice = ": multiply with *";
    if (code == '#') advice = ": a comment starts with //";
    Text message = {0};
    if (code < ' ' || (code >= 0x7f && code < 0xa0))
        text_format(&message, "the control character U+%04X cannot stand in a program", code);
    else
        text_format(&message, "the character '%.*s' has no meaning in XL%s", (int)(*cursor - lexer->start),
                    lexer->start, advice);
    Token token = broken(lexer, message.at);
    vec_free(&message);
    return token;
}

static const char *add_comment(Lexer *lexer, const char *end) {
    vec_push(&lexer->parser->comments, (Comment){pos_of(lexer, lexer->start), pos_of(lexer, end)});
    return end;
}

// XL's own keywords are plain names in Java, as in System.in.
static Token keyword(const Lexer *lexer, Token token) {
    return vec_last(&lexer->parser->tokens).kind == T_DOT ? (Token){T_NAME} : token;
}

#define TOKEN(...) return *cursor = at, (Token){__VA_ARGS__}
#define ASSIGNMENT(op) TOKEN(T_COMPOUND_ASSIGN, op, *lexer->start == ':' ? IS_DEFERRED : 0)

static Token scan(Lexer *lexer, const char **cursor) {
    for (const char *at = *cursor, *marker;;) {
        lexer->start = at;
        if (at >= lexer->end) TOKEN(T_END);
        /*!re2c
        re2c:api = custom;
        re2c:api:style = free-form;
        re2c:define:YYCTYPE = "unsigned char";
        re2c:define:YYPEEK = "(unsigned char)*at";
        re2c:define:YYSKIP = "at++;";
        re2c:define:YYBACKUP = "marker = at;";
        re2c:define:YYRESTORE = "at = marker;";
        re2c:yyfill:enable = 0;

        // Beyond ASCII all counts as a letter but the blocks of signs that slides and word processors use.
        more     = [\x80-\xbf];
        foreign  = "\xc2" [\xaa\xb5\xba] | "\xc3" (more \ [\x97\xb7]) | [\xc4-\xdf] more
                 | [\xe0\xe1\xe4-\xed] more more | "\xe3" (more \ [\x80]) more
                 | "\xf0" [\x90-\x9e\xa0-\xbf] more more;
        letter   = [a-zA-Z_$] | foreign;
        blank    = [ \t\n\r\f\x1a] | "\xc2\xa0" | "\xe2\x80" [\x80-\x8b\xaf]
                 | "\xe3\x80\x80" | "\xef\xbb\xbf";
        digits   = [0-9]+;
        integer  = digits | '0x' [0-9a-fA-F]+;
        exponent = 'e' [+-]? digits;
        real     = (digits "." digits? | "." digits) exponent? | digits exponent;
        escape   = "\\" [^\n\x00];

        blank+ { continue; }
        "//"   { at = add_comment(lexer, line_end(lexer)); continue; }
        "/*"   {
            const char *close = at < lexer->end ? memmem(at, (size_t)(lexer->end - at), "*" "/", 2) : NULL;
            if (!close) return *cursor = lexer->end, broken(lexer, OPEN_COMMENT);
            at = add_comment(lexer, close + 2);
            continue;
        }

        integer                     { TOKEN(T_LITERAL, LITERAL_INT); }
        integer 'l'                 { TOKEN(T_LITERAL, LITERAL_LONG); }
        (real | digits) 'f'         { TOKEN(T_LITERAL, LITERAL_FLOAT); }
        real | (real | digits) 'd'  { TOKEN(T_LITERAL, LITERAL_DOUBLE); }
        ["] ([^"\\\n\x00] | escape)* ["] { TOKEN(T_LITERAL, LITERAL_STRING); }
        ['] ([^'\\\n\x00] | escape)* ['] { TOKEN(T_LITERAL, LITERAL_CHAR); }
        "true" | "false"            { TOKEN(T_LITERAL, LITERAL_BOOLEAN); }
        "null"                      { TOKEN(T_LITERAL, LITERAL_NULL); }
        ["]    { return *cursor = at, broken(lexer, OPEN_STRING); }
        [']    { return *cursor = at, broken(lexer, OPEN_CHARACTER); }

        "boolean" | "byte" | "short" | "char" | "int" | "long" | "float" | "double" | "void"
                       { TOKEN(T_PRIMITIVE); }
        "public"       { TOKEN(T_MODIFIER, 0, MOD_PUBLIC); }
        "protected"    { TOKEN(T_MODIFIER, 0, MOD_PROTECTED); }
        "private"      { TOKEN(T_MODIFIER, 0, MOD_PRIVATE); }
        "static"       { TOKEN(T_MODIFIER, 0, MOD_STATIC); }
        "final"        { TOKEN(T_MODIFIER, 0, MOD_FINAL); }
        "const"        { TOKEN(T_MODIFIER, 0, MOD_CONST | MOD_STATIC | MOD_FINAL); }
        "abstract"     { TOKEN(T_MODIFIER, 0, MOD_ABSTRACT); }
        "native"       { TOKEN(T_MODIFIER, 0, MOD_NATIVE); }
        "transient"    { TOKEN(T_MODIFIER, 0, MOD_TRANSIENT); }
        "volatile" | "strictfp" { TOKEN(T_MODIFIER); }
        "synchronized" { TOKEN(T_SYNCHRONIZED); }
        "assert"       { TOKEN(T_ASSERT); }
        "break"        { TOKEN(T_BREAK); }
        "case"         { TOKEN(T_CASE); }
        "catch"        { TOKEN(T_CATCH); }
        "class"        { TOKEN(T_CLASS); }
        "continue"     { TOKEN(T_CONTINUE); }
        "default"      { TOKEN(T_DEFAULT); }
        "do"           { TOKEN(T_DO); }
        "else"         { TOKEN(T_ELSE); }
        "extends"      { TOKEN(T_EXTENDS); }
        "finally"      { TOKEN(T_FINALLY); }
        "for"          { TOKEN(T_FOR); }
        "if"           { TOKEN(T_IF); }
        "implements"   { TOKEN(T_IMPLEMENTS); }
        "import"       { TOKEN(T_IMPORT); }
        "instanceof"   { TOKEN(T_INSTANCEOF); }
        "interface"    { TOKEN(T_INTERFACE); }
        "new"          { TOKEN(T_NEW); }
        "package"      { TOKEN(T_PACKAGE); }
        "return"       { TOKEN(T_RETURN); }
        "super"        { TOKEN(T_SUPER); }
        "switch"       { TOKEN(T_SWITCH); }
        "this"         { TOKEN(T_THIS); }
        "throw"        { TOKEN(T_THROW); }
        "throws"       { TOKEN(T_THROWS); }
        "try"          { TOKEN(T_TRY); }
        "while"        { TOKEN(T_WHILE); }
        "in"           { return *cursor = at, keyword(lexer, (Token){T_RELATION, OP_IN}); }
        "module"       { return *cursor = at, keyword(lexer, (Token){T_MODULE}); }
        "yield"        { return *cursor = at, keyword(lexer, (Token){T_YIELD}); }
        "$" ("in" | "module" | "yield") { lexer->start++; TOKEN(T_NAME); }
        "$" (letter | [0-9])+ {
            // The natives trust what these names hold.
            if (!lexer->parser->source->is_internal)
                report_error(lexer->parser->sources, pos_of(lexer, lexer->start),
                             "names that start with $ are Xylem's own: choose another name");
            TOKEN(T_NAME);
        }
        letter (letter | [0-9])* { TOKEN(T_NAME); }

        "("    { TOKEN(T_LPAREN); }
        ")"    { TOKEN(T_RPAREN); }
        "["    { TOKEN(T_LBRACKET); }
        "]"    { TOKEN(T_RBRACKET); }
        "{"    { TOKEN(T_LBRACE); }
        "}"    { TOKEN(T_RBRACE); }
        "(*"   { TOKEN(T_LQUERY); }
        "*)"   { TOKEN(T_RQUERY); }
        "`"    { TOKEN(T_LQUOTE); }
        ";"    { TOKEN(T_SEMICOLON); }
        ","    { TOKEN(T_COMMA); }
        "."    { TOKEN(T_DOT); }
        "..."  { TOKEN(T_ELLIPSIS); }
        "@"    { TOKEN(T_AT); }
        "?"    { TOKEN(T_QUESTION); }
        ":"    { TOKEN(T_COLON, OP_RANGE); }
        "=>"   { TOKEN(T_GIVES); }
        "==>"  { TOKEN(T_REPLACE, ARROW_REPLACE); }
        "==>>" { TOKEN(T_REWRITE, ARROW_GRAPH); }
        "::>"  { TOKEN(T_UPDATE, ARROW_UPDATE); }

        "::"   { TOKEN(T_GUARD, OP_GUARD); }
        "||"   { TOKEN(T_OR, OP_OR); }
        "&&"   { TOKEN(T_AND, OP_AND); }
        "|"    { TOKEN(T_BAR, OP_BIT_OR); }
        "^"    { TOKEN(T_CARET, OP_BIT_XOR); }
        "&"    { TOKEN(T_AMPERSAND, OP_BIT_AND); }
        "=="   { TOKEN(T_EQUALITY, OP_EQUAL); }
        "!="   { TOKEN(T_EQUALITY, OP_NOT_EQUAL); }
        "<"    { TOKEN(T_LESS, OP_LESS); }
        "<" "/" [*/] { at -= 2; TOKEN(T_LESS, OP_LESS); }
        ">"    { TOKEN(T_GREATER, OP_GREATER); }
        "<="   { TOKEN(T_RELATION, OP_LESS_EQUAL); }
        ">="   { TOKEN(T_RELATION, OP_GREATER_EQUAL); }
        "<=>"  { TOKEN(T_RELATION, OP_COMPARE); }
        "<<"   { TOKEN(T_SHIFT, OP_SHIFT_LEFT); }
        ">>"   { TOKEN(T_SHIFT, OP_SHIFT_RIGHT); }
        ">>>"  { TOKEN(T_SHIFT, OP_SHIFT_UNSIGNED); }
        "+"    { TOKEN(T_PLUS, OP_ADD); }
        "-"    { TOKEN(T_MINUS, OP_SUBTRACT); }
        "*"    { TOKEN(T_STAR, OP_MULTIPLY); }
        "/"    { TOKEN(T_DIVISION, OP_DIVIDE); }
        "%"    { TOKEN(T_DIVISION, OP_REMAINDER); }
        "**"   { TOKEN(T_POWER, OP_POWER); }
        "!"    { TOKEN(T_NOT, OP_NOT); }
        "~"    { TOKEN(T_NOT, OP_COMPLEMENT); }
        "++"   { TOKEN(T_INCREMENT, OP_PRE_INCREMENT); }
        "--"   { TOKEN(T_DECREMENT, OP_PRE_DECREMENT); }
        "->"   { TOKEN(T_RIGHT_ARROW); }
        "<-"   { TOKEN(T_LEFT_ARROW); }

        "="          { TOKEN(T_ASSIGN, OP_NONE); }
        ":="         { ASSIGNMENT(OP_NONE); }
        ":'="        { ASSIGNMENT(OP_RATE); }
        ":"? "+="    { ASSIGNMENT(OP_ADD); }
        ":"? "-="    { ASSIGNMENT(OP_SUBTRACT); }
        ":"? "*="    { ASSIGNMENT(OP_MULTIPLY); }
        ":"? "/="    { ASSIGNMENT(OP_DIVIDE); }
        ":"? "%="    { ASSIGNMENT(OP_REMAINDER); }
        ":"? "**="   { ASSIGNMENT(OP_POWER); }
        ":"? "<<="   { ASSIGNMENT(OP_SHIFT_LEFT); }
        ":"? ">>="   { ASSIGNMENT(OP_SHIFT_RIGHT); }
        ":"? ">>>="  { ASSIGNMENT(OP_SHIFT_UNSIGNED); }
        ":"? "&="    { ASSIGNMENT(OP_BIT_AND); }
        ":"? "|="    { ASSIGNMENT(OP_BIT_OR); }
        ":"? "^="    { ASSIGNMENT(OP_BIT_XOR); }

        "---"  { TOKEN(T_EDGE, EDGE_EITHER, TOKEN_SUCCESSOR); }
        "<->"  { TOKEN(T_EDGE, EDGE_BOTH, TOKEN_SUCCESSOR); }
        "+>"   { TOKEN(T_EDGE, EDGE_FORWARD, TOKEN_BRANCH); }
        "<+"   { TOKEN(T_EDGE, EDGE_BACKWARD, TOKEN_BRANCH); }
        "-+-"  { TOKEN(T_EDGE, EDGE_EITHER, TOKEN_BRANCH); }
        "<+>"  { TOKEN(T_EDGE, EDGE_BOTH, TOKEN_BRANCH); }
        "/>"   { TOKEN(T_EDGE, EDGE_FORWARD, TOKEN_REFINEMENT); }
        "</"   { TOKEN(T_EDGE, EDGE_BACKWARD, TOKEN_REFINEMENT); }
        "-/-"  { TOKEN(T_EDGE, EDGE_EITHER, TOKEN_REFINEMENT); }
        "</>"  { TOKEN(T_EDGE, EDGE_BOTH, TOKEN_REFINEMENT); }
        "-->"  { TOKEN(T_EDGE, EDGE_FORWARD, TOKEN_ANY_EDGE); }
        "<--"  { TOKEN(T_EDGE, EDGE_BACKWARD, TOKEN_ANY_EDGE); }
        "<-->" { TOKEN(T_EDGE, EDGE_BOTH, TOKEN_ANY_EDGE); }

        *      { return stray(lexer, cursor); }
        */
    }
}

static void add_padding(Parser *parser, Pos pos) {
    for (int i = 0; i < PADDING; i++) vec_push(&parser->tokens, (Token){T_END, .pos = pos});
}

void tokenize(Parser *parser) {
    const char *at = parser->source->text;
    Lexer lexer = {parser, at, at + parser->source->length, at};
    vec_reserve(&parser->tokens, parser->source->length / 4 + 2 * PADDING);
    add_padding(parser, parser->source->start);
    while (parser->errors < MAX_SYNTAX_ERRORS) {
        Token token = scan(&lexer, &at);
        if (token.kind == T_END) break;
        token.pos = pos_of(&lexer, lexer.start);
        token.length = (uint32_t)(at - lexer.start);
        vec_push(&parser->tokens, token);
    }
    add_padding(parser, vec_last(&parser->tokens).pos + vec_last(&parser->tokens).length);
}
