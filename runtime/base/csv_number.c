#include "base/csv_number.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

enum { LONGEST_NUMBER = 400 };

typedef struct {
    const char *at;
    char plain[LONGEST_NUMBER + 1]; // as strtod takes it
    size_t length;
} Reader;

static bool skip(Reader *reader, const char *text) {
    if (*reader->at != *text || strncmp(reader->at, text, strlen(text)) != 0) return false;
    reader->at += strlen(text);
    return true;
}

static void read_sign(Reader *reader) {
    if (skip(reader, "-") || skip(reader, "\u2212"))
        reader->plain[reader->length++] = '-';
    else
        skip(reader, "+");
}

static size_t read_digits(Reader *reader) {
    size_t before = reader->length;
    while (*reader->at >= '0' && *reader->at <= '9') reader->plain[reader->length++] = *reader->at++;
    return reader->length - before;
}

static bool skip_group_mark(Reader *reader, char decimal_mark) {
    static const char *const marks[] = {" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (skip(reader, marks[i])) return true;
    return skip(reader, decimal_mark == '.' ? "," : ".");
}

bool read_local_number(const char *text, char decimal_mark, double *value) {
    if (strnlen(text, LONGEST_NUMBER + 1) > LONGEST_NUMBER) return false;
    Reader reader;
    reader.at = text, reader.length = 0;
    read_sign(&reader);
    if (!strcasecmp(reader.at, "NaN") || !strcasecmp(reader.at, "Inf") ||
        !strcasecmp(reader.at, "Infinity")) {
        *value = (reader.length ? -1 : 1) * strtod(reader.at, NULL);
        return true;
    }
    bool leading_zero = *reader.at == '0', grouped = false;
    size_t digits = read_digits(&reader);
    while (digits && digits <= 3 && !leading_zero && skip_group_mark(&reader, decimal_mark)) {
        if (read_digits(&reader) != 3) return false;
        grouped = true;
    }
    if (skip(&reader, (char[]){decimal_mark, 0})) {
        reader.plain[reader.length++] = '.';
        digits += read_digits(&reader);
    }
    if (digits && !grouped && (skip(&reader, "e") || skip(&reader, "E"))) {
        reader.plain[reader.length++] = 'e';
        read_sign(&reader);
        if (!read_digits(&reader)) return false;
    }
    if (!digits || *reader.at) return false;
    reader.plain[reader.length] = '\0';
    *value = strtod(reader.plain, NULL);
    return isfinite(*value);
}

bool is_unit(const char *text) {
    static const char *const units[] = {
        "%",  "°",   "°C",   "°Cd", "C",    "K",     "deg", "degC", "rad",  "s",    "min", "h",
        "d",  "day", "days", "yr",  "year", "years", "nm",  "µm",   "mm",   "cm",   "dm",  "m",
        "km", "ha",  "l",    "L",   "ml",   "mg",    "g",   "kg",   "t",    "J",    "kJ",  "MJ",
        "W",  "kW",  "Pa",   "hPa", "kPa",  "MPa",   "mol", "mmol", "µmol", "umol", "ppm"};
    static const char between[] = " /*^.-0123456789²³·";
    size_t length = strlen(text);
    if (length > 2 && *text == '[' && text[length - 1] == ']') return true;
    const char *end = text + length;
    if (*text == '(' && end[-1] == ')') text++, end--;
    if (text == end) return false;
    while (text < end) {
        size_t longest = 0;
        for (size_t i = 0; i < sizeof units / sizeof *units; i++)
            if (strlen(units[i]) > longest && !strncmp(text, units[i], strlen(units[i])))
                longest = strlen(units[i]);
        if (!longest || isalpha((unsigned char)text[longest])) return false;
        text += longest;
        // The micro and degree signs share their first byte with the superscripts.
        while (*text && strchr(between, *text) && (*text != '\xc2' || (text[1] && strchr(between, text[1]))))
            text++;
    }
    return true;
}
