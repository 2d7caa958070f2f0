// Students bring forms of later Java that XL lacks. They are refused by name.
#include <ctype.h>
#include <string.h>

#include "syntax/parser.h"

enum { REACH = 40 }; // in tokens

// The last token of the type arguments that `less` opens, or null.
static Token *end_of_type_arguments(const Parser *parser, Token *less) {
    int depth = 0;
    for (Token *token = less; token < less + REACH; token++) {
        switch (token->kind) {
        case T_LESS: depth++; break;
        case T_GREATER: depth--; break;
        case T_SHIFT: depth -= (int)token->length; break;
        case T_NAME:
            if (token[1].kind != T_DOT && !isupper((unsigned char)*text_at(parser, token->pos))) return NULL;
            break;
        case T_LBRACKET:
            if (token++->partner != 1) return NULL;
            break;
        case T_PRIMITIVE:
        case T_DOT:
        case T_COMMA:
        case T_QUESTION:
        case T_EXTENDS:
        case T_SUPER: break;
        default: return NULL;
        }
        if (depth <= 0) return depth ? NULL : token;
    }
    return NULL;
}

void refuse_generics(Parser *parser, const Probe *probe) {
    Token *name = parser->at, *last = end_of_type_arguments(parser, name + 1);
    if (!last || (name->kind != T_NAME && name->kind != T_MODIFIER)) return;
    // A < B > C is also a pattern, and a comparison where no declaration can start.
    Probe trial = *probe;
    if (!probe_shift(&trial, name->kind)) return;
    if (probe_accepts(&trial, T_LESS)) {
        bool names_type = isupper((unsigned char)*text_at(parser, name->pos));
        bool may_declare =
            probe_accepts(probe, T_DECLARATION) || (name[-1].kind == T_DOT && probe_accepts(&trial, T_STAR));
        if (!names_type || !may_declare) return;
    }
    report_error(
        parser->sources, name[1].pos,
        "XL has no generics: leave out the <...>, and cast what you take out, as in (Node) list.get(0)");
    // The name moves up to what follows, so that the rest reads as without them.
    *last = *name;
    for (Token *gone = name; gone < last; gone++) *gone = (Token){T_BROKEN, .pos = last->pos};
    parser->at = last;
    parser->quiet_until = last + 3;
}

static bool recurs_after(const Parser *parser, const Token *name, const Token *arrow) {
    for (const Token *token = arrow + 1; token < arrow + REACH && token->kind && token->kind != T_SEMICOLON;
         token++)
        if (token->length == name->length &&
            !memcmp(text_at(parser, token->pos), text_at(parser, name->pos), name->length))
            return true;
    return false;
}

static bool overloads_arrow(Parser *parser) {
    for (; parser->arrow_search + 1 < parser->tokens.count; parser->arrow_search++) {
        const Token *token = &parser->tokens.at[parser->arrow_search];
        if (token[1].kind == T_RIGHT_ARROW && token_is(parser, token, "operator")) return true;
    }
    return false;
}

// `a -> b` is XL too, for types that overload the arrow. A lambda uses its parameter, or has none.
static bool is_lambda(Parser *parser, const Token *arrow) {
    if (arrow->kind != T_RIGHT_ARROW) return false;
    if (arrow[1].kind == T_LBRACE) return true;
    bool has_list = arrow[-1].kind == T_RPAREN;
    const Token *first = arrow - 1 + arrow[-1].partner, *name = arrow - 1 - has_list;
    int before = first[-1].kind;
    if (before != T_LPAREN && before != T_COMMA && before != T_ASSIGN && before != T_RETURN) return false;
    return name->kind == T_LPAREN ||
           (name->kind == T_NAME && recurs_after(parser, name, arrow) && !overloads_arrow(parser));
}

bool refuse_lambda(Parser *parser, const Token *arrow) {
    if (!is_lambda(parser, arrow)) return false;
    report_error(parser->sources, arrow->pos,
                 "XL has no Java lambdas: write the types and =>, as in double x => double x * x");
    return true;
}

bool refuse_enum(Parser *parser, const Token *token) {
    const Token *keyword = token[-1].kind == T_NAME && token_is(parser, token - 2, "enum") ? token - 2 : NULL;
    if (!keyword) return false;
    report_error(parser->sources, keyword->pos,
                 "XL has no enums: declare constants, as in const int RED = 0, GREEN = 1;");
    return true;
}
