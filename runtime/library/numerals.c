// Numbers and dates to text, and numbers back.
#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/number.h"
#include "library/arguments.h"

static void string_of_long(Vm *vm, Value *frame) {
    Text text = {0};
    text_long(&text, frame[0].l);
    frame[0].r = string_from(vm, &text);
}

static void string_of_float(Vm *vm, Value *frame) {
    Text text = {0};
    text_float(&text, frame[0].f);
    frame[0].r = string_from(vm, &text);
}

static void string_of_double(Vm *vm, Value *frame) {
    Text text = {0};
    text_double(&text, frame[0].d);
    frame[0].r = string_from(vm, &text);
}

static bool is_radix(int32_t radix) { return radix >= 2 && radix <= 36; }

static void whole_spell(Vm *vm, Value *frame) {
    bool is_negative = frame[2].i && frame[0].l < 0;
    uint64_t rest = is_negative ? -(uint64_t)frame[0].l : (uint64_t)frame[0].l;
    uint32_t radix = is_radix(frame[1].i) ? frame[1].i : 10;
    char room[65], *end = room + sizeof room, *first = end;
    do *--first = "0123456789abcdefghijklmnopqrstuvwxyz"[rest % radix];
    while (rest /= radix);
    if (is_negative) *--first = '-';
    frame[0].r = vm_string(vm, first, end - first);
}

static void raise_not_a_number(Vm *vm, const char *text) {
    vm_raise(vm, FAULT_NUMBER_FORMAT, "For input string: \"%s\"", text);
}

static void whole_parse(Vm *vm, Value *frame) {
    Text text = text_from(vm, frame[0].r);
    int32_t radix = frame[1].i;
    int64_t largest = frame[2].l;
    // The C library would also take blanks and 0x.
    bool is_plain = frame[0].r && is_radix(radix) && text.count && !isspace((unsigned char)text.at[0]) &&
                    (radix != 16 || !strpbrk(text.at, "xX"));
    char *end = NULL;
    errno = 0;
    int64_t value = is_plain ? strtoll(text.at, &end, radix) : 0;
    if (end != text.at + text.count || errno || value > largest || value < -largest - 1)
        raise_not_a_number(vm, text.at);
    frame[0].l = value;
    vec_free(&text);
}

static const char *after_blanks(const char *text) {
    while (*text && (unsigned char)*text <= ' ') text++;
    return text;
}

static bool read_java_real(const char *text, bool is_float, double *value) {
    text = after_blanks(text);
    const char *body = text + (*text == '-' || *text == '+');
    bool is_word = !strncmp(body, "NaN", 3) || !strncmp(body, "Infinity", 8);
    if (!is_word && !isdigit((unsigned char)*body) && *body != '.') return false;
    if (strpbrk(body, "xX") && !strpbrk(body, "pP")) return false;
    char *end;
    *value = read_real(text, &end, is_float);
    bool has_suffix = !is_word && *end && strchr("fFdD", *end);
    return end > text && !*after_blanks(end + has_suffix);
}

static void real_parse(Vm *vm, Value *frame) {
    if (!is_given(vm, frame[0].r)) return;
    Text text = text_from(vm, frame[0].r);
    if (!read_java_real(text.at, frame[1].i, &frame[0].d)) raise_not_a_number(vm, text.at);
    vec_free(&text);
}

static void digits_exact(Vm *vm, Value *frame) {
    // Enough to tell a value that lies beside a half from one that is a half.
    enum { DIGITS = 60 };
    Text text = {0};
    text_format(&text, "%.*E", DIGITS, frame[0].d);
    text.at[1] = '.';
    frame[0].r = string_from(vm, &text);
}

static void date_field(Vm *vm, Value *frame) {
    time_t seconds = frame[0].l / 1000 - (frame[0].l % 1000 < 0);
    struct tm fields;
    char field[128];
    Text format = text_from(vm, frame[1].r);
    locale_t plain = newlocale(LC_TIME_MASK, "C", NULL);
    size_t length =
        localtime_r(&seconds, &fields) ? strftime_l(field, sizeof field, format.at, &fields, plain) : 0;
    freelocale(plain);
    vec_free(&format);
    frame[0].r = vm_string(vm, field, length);
}

// The argument's bits are the result.
static void reinterpret(Vm *vm, Value *frame) {
    (void)vm;
    (void)frame;
}

const Native numeral_natives[] = {
    {"String.$ofLong", string_of_long},
    {"String.$ofFloat", string_of_float},
    {"String.$ofDouble", string_of_double},
    {"$Whole.$spell", whole_spell},
    {"$Whole.$parse", whole_parse},
    {"$Digits.exact", digits_exact},
    {"Date.$field", date_field},
    {"Double.$parse", real_parse},
    {"Double.doubleToRawLongBits", reinterpret},
    {"Double.longBitsToDouble", reinterpret},
    {"Float.floatToRawIntBits", reinterpret},
    {"Float.intBitsToFloat", reinterpret},
    {0},
};
