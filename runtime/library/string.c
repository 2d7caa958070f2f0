// String and Character.
#include <locale.h>
#include <string.h>
#include <wctype.h>

#include "base/decode.h"
#include "base/guard.h"
#include "library/arguments.h"

static Ref new_string(Vm *vm, size_t length) {
    if (length > INT32_MAX) fail("a string cannot hold more than %d characters", INT32_MAX);
    return heap_new_array(&vm->heap, vm->classes[CLASS_STRING], length);
}

static void string_concat(Vm *vm, Value *frame) {
    Ref a = frame[0].r ? frame[0].r : vm_string(vm, "null", 4);
    Ref b = frame[1].r ? frame[1].r : vm_string(vm, "null", 4);
    size_t first = length_of(vm, a), second = length_of(vm, b);
    Ref both = new_string(vm, first + second);
    memcpy(units_of(vm, both), units_of(vm, a), 2 * first);
    memcpy(units_of(vm, both) + first, units_of(vm, b), 2 * second);
    frame[0].r = both;
}

static bool has_units(Vm *vm, Ref units, int64_t start, int64_t end) {
    if (!is_given(vm, units)) return false;
    bool is_text = class_of(vm, units)->element_kind == KIND_CHAR;
    if (is_text && start >= 0 && start <= end && end <= length_of(vm, units)) return true;
    vm_raise(vm, FAULT_ARRAY_INDEX, "there are no characters from %lld to %lld", (long long)start,
             (long long)end);
    return false;
}

static void string_cut(Vm *vm, Value *frame) {
    int32_t start = frame[1].i, end = frame[2].i;
    if (has_units(vm, frame[0].r, start, end))
        frame[0].r = vm_string_of_units(vm, units_of(vm, frame[0].r) + start, end - start);
}

static void string_copy_to(Vm *vm, Value *frame) {
    int64_t length = length_of(vm, frame[0].r), at = frame[2].i;
    if (has_units(vm, frame[1].r, at, at + length))
        memcpy(units_of(vm, frame[1].r) + at, units_of(vm, frame[0].r), 2 * length);
}

static void string_of_char(Vm *vm, Value *frame) {
    frame[0].r = vm_string_of_units(vm, &(uint16_t){frame[0].i}, 1);
}

static void string_length(Vm *vm, Value *frame) { frame[0].i = length_of(vm, frame[0].r); }

static void string_char_at(Vm *vm, Value *frame) {
    if (has_units(vm, frame[0].r, frame[1].i, frame[1].i + 1ll))
        frame[0].i = units_of(vm, frame[0].r)[frame[1].i];
}

static bool has_part(const Vm *vm, Ref string, Ref part, int32_t at) {
    int32_t length = length_of(vm, part);
    return at >= 0 && at <= length_of(vm, string) - length &&
           !memcmp(units_of(vm, string) + at, units_of(vm, part), 2 * (size_t)length);
}

static void string_equals(Vm *vm, Value *frame) {
    Ref a = frame[0].r, b = frame[1].r;
    frame[0].i = b && class_of(vm, b)->id == CLASS_STRING && length_of(vm, a) == length_of(vm, b) &&
                 has_part(vm, a, b, 0);
}

static void string_has(Vm *vm, Value *frame) {
    if (is_given(vm, frame[1].r)) frame[0].i = has_part(vm, frame[0].r, frame[1].r, frame[2].i);
}

static void string_find(Vm *vm, Value *frame) {
    Ref string = frame[0].r, part = frame[1].r;
    if (!is_given(vm, part)) return;
    int32_t at = frame[2].i, step = frame[3].i, last = length_of(vm, string) - length_of(vm, part);
    if (step > 0 && at < 0) at = 0;
    if (at > last && (step < 0 || !length_of(vm, part))) at = last;
    while (at >= 0 && at <= last && !has_part(vm, string, part, at)) at += step;
    frame[0].i = at >= 0 && at <= last ? at : -1;
}

static void string_hash(Vm *vm, Value *frame) {
    const uint16_t *units = units_of(vm, frame[0].r);
    uint32_t hash = 0;
    for (int32_t i = 0, length = length_of(vm, frame[0].r); i < length; i++) hash = 31 * hash + units[i];
    frame[0].i = (int32_t)hash;
}

static void string_compare(Vm *vm, Value *frame) {
    Ref a = frame[0].r, b = frame[1].r;
    if (!is_given(vm, b)) return;
    if (class_of(vm, b)->id != CLASS_STRING) {
        vm_raise(vm, FAULT_CLASS_CAST, "cannot compare a String with a %s", class_of(vm, b)->name);
        return;
    }
    int32_t difference = 0;
    for (int32_t i = 0; !difference && i < length_of(vm, a) && i < length_of(vm, b); i++)
        difference = units_of(vm, a)[i] - units_of(vm, b)[i];
    frame[0].i = difference ? difference : length_of(vm, a) - length_of(vm, b);
}

static void string_decode(Vm *vm, Value *frame) {
    if (!is_given(vm, frame[0].r)) return;
    Text text = {0}, error = {0}, charset = text_from(vm, frame[1].r);
    text_append(&text, ELEMENTS(vm, char, frame[0].r), length_of(vm, frame[0].r));
    if (decode_text(&text, frame[1].r ? charset.at : NULL, &error))
        frame[0].r = string_from(vm, &text);
    else
        raise_text(vm, FAULT_IO, &error);
    vec_free(&text);
    vec_free(&charset);
}

static void string_encode(Vm *vm, Value *frame) {
    Text text = text_from(vm, frame[0].r);
    if (frame[1].r && (size_t)length_of(vm, frame[1].r) == text.count)
        memcpy(ELEMENTS(vm, char, frame[1].r), text.at, text.count);
    frame[0].i = (int32_t)text.count;
    vec_free(&text);
}

static void letters_release(void *state) {
    if (*(locale_t *)state) freelocale(*(locale_t *)state);
}

static const Part ASCII = {sizeof(locale_t), letters_release}, UNICODE = {sizeof(locale_t), letters_release};

// The tables that know a character. Those of Unicode take a moment to load.
static locale_t letters_for(Vm *vm, uint32_t c) {
    locale_t *letters = vm_part(vm, c < 128 ? &ASCII : &UNICODE);
    if (!*letters) *letters = newlocale(LC_CTYPE_MASK, c < 128 ? "C" : "C.UTF-8", NULL);
    if (!*letters) fail("the locale C.UTF-8 is missing, so letters beyond ASCII are unknown");
    return *letters;
}

static uint16_t recased(Vm *vm, uint16_t c, bool is_upper) {
    return (is_upper ? towupper_l : towlower_l)(c, letters_for(vm, c));
}

static void string_recase(Vm *vm, Value *frame) {
    Ref string = vm_string_of_units(vm, units_of(vm, frame[0].r), length_of(vm, frame[0].r));
    uint16_t *units = units_of(vm, string);
    for (int32_t i = 0; i < length_of(vm, string); i++) units[i] = recased(vm, units[i], frame[1].i);
    frame[0].r = string;
}

static void classify(Vm *vm, Value *frame, int (*test)(wint_t, locale_t)) {
    frame[0].i = test(frame[0].i, letters_for(vm, frame[0].i)) != 0;
}

static void is_letter(Vm *vm, Value *frame) { classify(vm, frame, iswalpha_l); }
static void is_whitespace(Vm *vm, Value *frame) { classify(vm, frame, iswspace_l); }
static void is_upper_case(Vm *vm, Value *frame) { classify(vm, frame, iswupper_l); }
static void is_lower_case(Vm *vm, Value *frame) { classify(vm, frame, iswlower_l); }
static void to_upper_case(Vm *vm, Value *frame) { frame[0].i = recased(vm, frame[0].i, true); }
static void to_lower_case(Vm *vm, Value *frame) { frame[0].i = recased(vm, frame[0].i, false); }

const Native string_natives[] = {
    {"String.$concat", string_concat},
    {"String.$cut", string_cut},
    {"String.$copyTo", string_copy_to},
    {"String.$ofChar", string_of_char},
    {"String.length", string_length},
    {"String.charAt", string_char_at},
    {"String.equals", string_equals},
    {"String.$has", string_has},
    {"String.$find", string_find},
    {"String.hashCode", string_hash},
    {"String.compareTo", string_compare},
    {"String.$decode", string_decode},
    {"String.$encode", string_encode},
    {"String.$recase", string_recase},
    {"Character.isLetter", is_letter},
    {"Character.isWhitespace", is_whitespace},
    {"Character.isUpperCase", is_upper_case},
    {"Character.isLowerCase", is_lower_case},
    {"Character.toUpperCase", to_upper_case},
    {"Character.toLowerCase", to_lower_case},
    {0},
};
