// Tells apart what one token of lookahead cannot. Each reading is only a proposal: it holds if the
// automaton takes it, which is how the same sign is an operator here and an edge or a branch there.
#include "syntax/parser.h"

static Reading as(const Probe *probe, int terminal) {
    return (Reading){0, terminal, probe_accepts(probe, terminal)};
}

// The first terminal if it is likely and fits, else the second.
static Reading either(const Probe *probe, bool likely, int first, int second) {
    return likely && probe_accepts(probe, first) ? (Reading){0, first, 1} : as(probe, second);
}

static Reading marked(const Probe *probe, int marker, int terminal) {
    if (marker) {
        Probe trial = *probe;
        if (probe_shift(&trial, marker) && probe_shift(&trial, terminal))
            return (Reading){marker, terminal, 1};
    }
    return as(probe, terminal);
}

static bool is_empty_brackets(const Token *token) {
    return token[0].kind == T_LBRACKET && token[1].kind == T_RBRACKET;
}

// The token after the type that starts at `token`, or null if none starts there.
static const Token *after_type(const Token *token) {
    if (token->kind != T_NAME && token->kind != T_PRIMITIVE) return NULL;
    if (token++->kind == T_NAME)
        while (token[0].kind == T_DOT && token[1].kind == T_NAME) token += 2;
    while (is_empty_brackets(token)) token += 2;
    return token;
}

static bool is_type_dot(const Token *token) {
    return token[0].kind == T_DOT && (token[1].kind == T_CLASS || token[1].kind == T_THIS ||
                                      (token[1].kind == T_SUPER && token[2].kind == T_DOT));
}

// In a query `A b` is two nodes, and only the semicolon makes a declaration of it.
static bool is_name_list(const Token *name) {
    while (name[1].kind == T_COMMA && name[2].kind == T_NAME) name += 2;
    return name[1].kind == T_SEMICOLON;
}

static int marker_before_type(const Probe *probe, const Token *token) {
    const Token *next = after_type(token);
    if (is_type_dot(next)) return T_QUALIFIER;
    if (next->kind == T_GIVES) return token_is(probe->parser, token, "void") ? T_LAMBDA : 0;
    if (next->kind != T_NAME)
        return token->kind == T_PRIMITIVE && token[-1].kind != T_LPAREN ? T_DECLARATION : 0;
    if (next[1].kind == T_LPAREN) return 0;
    if (next[1].kind == T_GIVES) return T_LAMBDA;
    return is_name_list(next) && probe_accepts(probe, T_QUERY_VARIABLE) ? T_QUERY_VARIABLE : T_DECLARATION;
}

int operator_length(const Parser *parser, const Token *name) {
    if (!token_is(parser, name, "operator")) return 0;
    if (name[1].partner == 1 && name[3].kind == T_LPAREN) return 2;
    int sign = name[1].kind;
    bool is_sign = sign != T_NAME && sign != T_ASSIGN && sign != T_SEMICOLON && !opened_by(name + 1);
    return is_sign && name[2].kind == T_LPAREN;
}

static Reading read_name(const Probe *probe, const Token *token) {
    int before = token[-1].kind;
    if (before == T_DOT && token[-2].kind == T_NAME) return as(probe, token->kind);
    if (token->kind == T_NAME) {
        if (before == T_BREAK || before == T_CONTINUE) return as(probe, T_TARGET);
        int more = operator_length(probe->parser, token);
        if (more && probe_accepts(probe, T_OPERATOR_NAME)) return (Reading){0, T_OPERATOR_NAME, 1 + more};
    }
    return marked(probe, marker_before_type(probe, token), token->kind);
}

static bool is_cast(const Token *opener) {
    const Token *closer = after_type(opener + 1);
    if (!closer || closer->kind != T_RPAREN) return false;
    if (opener[1].kind == T_PRIMITIVE || closer[-1].kind == T_RBRACKET) return true;
    switch (closer[1].kind) {
    case T_NAME:
    case T_LITERAL:
    case T_LPAREN:
    case T_LQUERY:
    case T_LQUOTE:
    case T_NEW:
    case T_THIS:
    case T_SUPER:
    case T_NOT:
    case T_PRIMITIVE: return true;
    default: return false;
    }
}

// Braces hold a count unless they are empty or end as a statement does.
static bool is_quantifier(const Token *token) {
    if (token->kind != T_LBRACE)
        return token->kind == T_STAR || token->kind == T_PLUS || token->kind == T_QUESTION;
    const Token *last = token + token->partner - 1;
    return last > token && last->kind != T_SEMICOLON && last->kind != T_RBRACE;
}

static bool is_subpattern(const Token *opener) {
    switch (opener[1].kind) {
    case T_QUESTION:
    case T_COLON:
    case T_AMPERSAND:
    case T_EDGE:
    case T_LESS:
    case T_GREATER:
    case T_LEFT_ARROW: return true;
    default: return opener->partner && is_quantifier(opener + opener->partner + 1);
    }
}

static Reading read_parenthesis(const Probe *probe, const Token *token) {
    if (is_subpattern(token) && probe_accepts(probe, T_SUBPATTERN)) return (Reading){0, T_SUBPATTERN, 1};
    Reading reading = either(probe, is_cast(token), T_CAST, T_LPAREN);
    return reading.length ? reading : either(probe, true, T_GROUP, T_SUBPATTERN);
}

// After the parameters of a method, [ ] is its empty body unless another body follows.
static bool is_dimension(const Token *token) {
    if (!is_empty_brackets(token)) return false;
    if (token[-1].kind != T_RPAREN) return true;
    while (is_empty_brackets(token)) token += 2;
    return token->kind == T_LBRACE || token->kind == T_THROWS;
}

// The last rule of a block may go without its semicolon.
static Reading read_closing_bracket(const Probe *probe) {
    Reading reading = as(probe, T_RBRACKET);
    return reading.length ? reading : marked(probe, T_SEMICOLON, T_RBRACKET);
}

static bool suits_local(const Token *modifier) {
    return !(modifier->detail & (MOD_PUBLIC | MOD_PROTECTED | MOD_PRIVATE)) && modifier->detail != MOD_STATIC;
}

Reading read_token(const Probe *probe, const Token *token) {
    switch (token->kind) {
    case T_NAME:
    case T_PRIMITIVE: return read_name(probe, token);
    case T_LPAREN: return read_parenthesis(probe, token);
    case T_LBRACKET: return marked(probe, is_dimension(token) ? T_DIMENSION : 0, T_LBRACKET);
    case T_RBRACKET: return read_closing_bracket(probe);
    case T_COLON: return either(probe, true, T_COLON, T_RANGE);
    case T_DOT:
        if (token[1].kind == T_LPAREN) return either(probe, true, T_WITH, T_DOT);
        return either(probe, is_type_dot(token), T_TYPE_DOT, T_DOT);
    case T_SYNCHRONIZED: return as(probe, token[1].kind == T_LPAREN ? T_SYNCHRONIZED : T_MODIFIER);
    case T_MODIFIER: return marked(probe, suits_local(token) ? T_DECLARATION : 0, T_MODIFIER);
    case T_AT:
    case T_CLASS:
    case T_INTERFACE: return marked(probe, T_DECLARATION, token->kind);
    default: return as(probe, token->kind);
    }
}
