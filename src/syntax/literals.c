// The values of numbers, characters and strings.
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/decode.h"
#include "base/number.h"
#include "syntax/parser.h"

static int digit_value(char digit) {
    return isdigit((unsigned char)digit)    ? digit - '0'
           : isxdigit((unsigned char)digit) ? (digit | ' ') - 'a' + 10
                                            : 16;
}

static bool is_negated(const Token *token) {
    int before = token[-2].kind;
    bool subtracts = before == T_NAME || before == T_LITERAL || before == T_RBRACKET;
    return token[-1].kind == T_MINUS && !subtracts;
}

static int64_t read_integer(Parser *parser, const Token *token) {
    bool is_long = token->op == LITERAL_LONG;
    const char *at = text_at(parser, token->pos), *end = at + token->length - is_long;
    unsigned base = *at != '0' ? 10 : end - at > 1 && (at[1] | ' ') == 'x' ? 16 : 8;
    // Octal and hexadecimal numbers give the bits, so they may reach into the sign.
    uint64_t limit = is_long ? UINT64_MAX : UINT32_MAX, value = 0;
    if (base == 10) limit = limit / 2 + is_negated(token);
    for (at += base == 16 ? 2 : 0; at < end; at++) {
        unsigned digit = (unsigned)digit_value(*at);
        if (digit >= base) {
            report_error(parser->sources, token->pos,
                         "a number that starts with 0 is octal and has no digit %c: remove the leading 0",
                         *at);
            return 0;
        }
        if (__builtin_mul_overflow(value, base, &value) || __builtin_add_overflow(value, digit, &value) ||
            value > limit) {
            report_error(parser->sources, token->pos, "this number is too large for %s",
                         is_long ? "a long: write it as a double, with .0 in place of the L"
                                 : "an int: add L to make it a long, or .0 for a double");
            return 0;
        }
    }
    return is_long ? (int64_t)value : (int32_t)value;
}

static bool is_written_zero(const char *digits) {
    digits += strspn(digits, "0.");
    return !isdigit((unsigned char)*digits);
}

static double real_value(Parser *parser, const Token *token) {
    const char *text = text_at(parser, token->pos);
    bool is_float = token->op == LITERAL_FLOAT;
    double value = read_real(text, NULL, is_float);
    if (isinf(value) || (value == 0 && !is_written_zero(text)))
        report_error(parser->sources, token->pos, "this number is too %s for a %s",
                     value == 0 ? "small" : "large",
                     is_float ? "float: remove the f to make it a double" : "double");
    return value;
}

// Reads up to `count` digits, and returns how many of them are missing.
static int read_digits(const char **at, int base, int count, uint32_t *value) {
    for (*value = 0; count && digit_value(**at) < base; count--)
        *value = *value * base + digit_value(*(*at)++);
    return count;
}

// Reads what follows a backslash. Returns false if that is no escape.
static bool read_escape(const char **at, uint32_t *code) {
    static const char letters[] = "btnfr\"'\\", meanings[] = "\b\t\n\f\r\"'\\";
    if (digit_value(**at) < 8) {
        read_digits(at, 8, **at <= '3' ? 3 : 2, code);
        return true;
    }
    if (**at == 'u') {
        *at += strspn(*at, "u");
        return read_digits(at, 16, 4, code) == 0;
    }
    const char *letter = strchr(letters, **at);
    if (!letter) return false;
    *code = (uint32_t)meanings[letter - letters];
    ++*at;
    return true;
}

static void read_string(Parser *parser, const Token *token, Ast *literal) {
    const char *start = text_at(parser, token->pos), *end = start + token->length - 1;
    uint16_t *units = arena_allocate(&parser->sources->arena, token->length * sizeof *units);
    uint32_t length = 0;
    bool is_reported = false;
    for (const char *at = start + 1; at < end;) {
        Pos pos = token->pos + (Pos)(at - start);
        uint32_t code = utf8_next(&at);
        if (code == '\\' && !read_escape(&at, &code) && !is_reported) {
            report_error(parser->sources, pos,
                         "this is no escape such as \\n or \\u00e4: write \\\\ for a backslash");
            is_reported = true;
        }
        if (code > 0xffff) units[length++] = (uint16_t)(0xd800 + ((code - 0x10000) >> 10));
        units[length++] = (uint16_t)(code > 0xffff ? 0xdc00 + (code & 0x3ff) : code);
    }
    literal->value.string.units = units;
    literal->value.string.length = length;
}

static void read_character(Parser *parser, const Token *token, Ast *literal) {
    Ast string;
    read_string(parser, token, &string);
    if (string.value.string.length != 1)
        report_error(parser->sources, token->pos,
                     "single quotes hold one character: write a string in \"double quotes\"");
    literal->value.integer = string.value.string.units[0];
}

Ast *build_literal(Parser *parser, const Token *token) {
    Ast *literal = ast_new(parser->sources, AST_LITERAL, token->pos);
    literal->op = token->op;
    switch ((Literal)token->op) {
    case LITERAL_NULL: break;
    case LITERAL_BOOLEAN: literal->value.integer = token_is(parser, token, "true"); break;
    case LITERAL_CHAR: read_character(parser, token, literal); break;
    case LITERAL_INT:
    case LITERAL_LONG: literal->value.integer = read_integer(parser, token); break;
    case LITERAL_FLOAT:
    case LITERAL_DOUBLE: literal->value.real = real_value(parser, token); break;
    case LITERAL_STRING: read_string(parser, token, literal); break;
    }
    return literal;
}
