// Regular expressions, on PCRE2.
#define PCRE2_CODE_UNIT_WIDTH 16
#include <pcre2.h>

#include "base/lazy.h"
#include "library/arguments.h"

#define uthash_malloc(size) allocate(1, size)
#include <uthash.h>

#define PCRE(function) LAZY("libpcre2-16.so.0", function##_16)

enum { MOST_CACHED = 256 };

typedef struct {
    pcre2_code *code;
    pcre2_match_data *match;
    uint32_t group_count;
    UT_hash_handle hh;
    uint16_t source[];
} Regex;

typedef struct {
    Regex *cache;
    __typeof__(&pcre2_match_16) match;
    __typeof__(&pcre2_get_ovector_pointer_16) spans;
} Regexes;

static void regexes_clear(void *state) {
    Regexes *regexes = state;
    Regex *regex = regexes->cache;
    HASH_CLEAR(hh, regexes->cache);
    for (Regex *next; regex; regex = next) {
        next = regex->hh.next;
        PCRE(pcre2_match_data_free)(regex->match);
        PCRE(pcre2_code_free)(regex->code);
        free(regex);
    }
}

static const Part REGEXES = {sizeof(Regexes), regexes_clear};

static void raise_regex(Vm *vm, Ref source, int code) {
    uint16_t message[256];
    int length = PCRE(pcre2_get_error_message)(code, message, COUNT_OF(message));
    Text text = {0};
    text_add(&text, "cannot use the regular expression \"");
    vm_text(vm, source, &text);
    text_add(&text, "\": ");
    vm_text(vm, vm_string_of_units(vm, message, length < 0 ? 0 : length), &text);
    raise_text(vm, FAULT_ILLEGAL_ARGUMENT, &text);
}

static const Regex *compiled(Vm *vm, Regexes *regexes, Ref source) {
    if (!is_given(vm, source)) return NULL;
    const uint16_t *units = units_of(vm, source);
    size_t length = length_of(vm, source), size = length * sizeof *units;
    Regex *regex;
    HASH_FIND(hh, regexes->cache, units, size, regex);
    if (regex) return regex;

    int error;
    PCRE2_SIZE place;
    pcre2_code *code = PCRE(pcre2_compile)(units, length, PCRE2_ALT_BSUX, &error, &place, NULL);
    if (!code) {
        raise_regex(vm, source, error);
        return NULL;
    }
    if (HASH_COUNT(regexes->cache) == MOST_CACHED) regexes_clear(regexes);
    regexes->match = PCRE(pcre2_match);
    regexes->spans = PCRE(pcre2_get_ovector_pointer);
    regex = allocate(1, sizeof *regex + size);
    regex->code = code;
    regex->match = PCRE(pcre2_match_data_create_from_pattern)(code, NULL);
    PCRE(pcre2_pattern_info)(code, PCRE2_INFO_CAPTURECOUNT, &regex->group_count);
    memcpy(regex->source, units, size);
    HASH_ADD_KEYPTR(hh, regexes->cache, regex->source, size, regex);
    return regex;
}

static void regex_is_plain(Vm *vm, Value *frame) {
    if (!is_given(vm, frame[0].r)) return;
    const uint16_t *units = units_of(vm, frame[0].r);
    bool is_plain = true;
    for (int32_t i = 0; i < length_of(vm, frame[0].r); i++)
        is_plain &= units[i] > 127 || !strchr("\\^$.|?*+()[]{}", units[i]);
    frame[0].i = is_plain;
}

static void regex_group_count(Vm *vm, Value *frame) {
    const Regex *regex = compiled(vm, vm_part(vm, &REGEXES), frame[0].r);
    if (regex) frame[0].i = (int32_t)regex->group_count;
}

static void regex_search(Vm *vm, Value *frame) {
    Regexes *regexes = vm_part(vm, &REGEXES);
    Ref source = frame[0].r, text = frame[1].r, spans = frame[4].r;
    const Regex *regex = compiled(vm, regexes, source);
    if (!regex || !is_given(vm, text) || !is_given(vm, spans)) return;
    uint32_t anchors = (frame[3].i ? PCRE2_ANCHORED : 0) | (frame[3].i == 2 ? PCRE2_ENDANCHORED : 0);
    int found = regexes->match(regex->code, units_of(vm, text), length_of(vm, text), frame[2].i, anchors,
                               regex->match, NULL);
    frame[0].i = found > 0;
    if (found < PCRE2_ERROR_NOMATCH) raise_regex(vm, source, found);
    for (int32_t i = 0; found > 0 && i < length_of(vm, spans); i++)
        ELEMENTS(vm, int32_t, spans)[i] = i < 2 * found ? (int32_t)regexes->spans(regex->match)[i] : -1;
}

const Native regex_natives[] = {
    {"Pattern.$isPlain", regex_is_plain},
    {"Pattern.$groupCount", regex_group_count},
    {"Pattern.$search", regex_search},
    {0},
};
