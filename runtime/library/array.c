// What works alike on arrays of every type.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "library/arguments.h"

static bool is_array(Vm *vm, Ref object) {
    if (!is_given(vm, object)) return false;
    const Class *class = class_of(vm, object);
    if (class->element_kind != KIND_VOID && class->id != CLASS_STRING) return true;
    vm_raise(vm, FAULT_ILLEGAL_ARGUMENT, "an array is needed, but this is a %s", class->name);
    return false;
}

static bool has_range(Vm *vm, Ref array, int64_t start, int64_t end) {
    if (!is_array(vm, array)) return false;
    if (start >= 0 && start <= end && end <= length_of(vm, array)) return true;
    vm_raise(vm, FAULT_ARRAY_INDEX, "the range from %lld to %lld does not lie in an array of length %d",
             (long long)start, (long long)end, length_of(vm, array));
    return false;
}

static size_t size_in(const Vm *vm, Ref array) { return element_size(class_of(vm, array)->element_kind); }

static char *element_at(const Vm *vm, Ref array, size_t index) {
    return ELEMENTS(vm, char, array) + index * size_in(vm, array);
}

static void move_elements(Vm *vm, Ref from, size_t start, Ref to, size_t at, size_t count) {
    memmove(element_at(vm, to, at), element_at(vm, from, start), count * size_in(vm, to));
    // The source has held any nodes among them already.
    if (page_of(&vm->heap, from)->holds_refs) page_of(&vm->heap, to)->holds_refs = true;
}

static void array_length(Vm *vm, Value *frame) {
    if (is_array(vm, frame[0].r)) frame[0].i = length_of(vm, frame[0].r);
}

static bool can_receive(Vm *vm, Ref to, Ref from, int32_t start, int32_t count) {
    const Class *source = class_of(vm, from), *target = class_of(vm, to);
    bool fits = source->element_kind == target->element_kind;
    if (fits && source != target && target->element_kind == KIND_REF)
        for (int32_t i = start; fits && i < start + count; i++) {
            Ref element = ELEMENTS(vm, Ref, from)[i];
            fits = !element || class_converts(class_of(vm, element), target->element);
        }
    if (!fits) vm_raise(vm, FAULT_CLASS_CAST, "cannot copy from %s to %s", source->name, target->name);
    return fits;
}

static void array_copy(Vm *vm, Value *frame) {
    Ref from = frame[0].r, to = frame[2].r;
    int64_t start = frame[1].i, at = frame[3].i, count = frame[4].i;
    if (has_range(vm, from, start, start + count) && has_range(vm, to, at, at + count) &&
        can_receive(vm, to, from, start, count))
        move_elements(vm, from, start, to, at, count);
}

static void array_slice(Vm *vm, Value *frame) {
    Ref array = frame[0].r;
    int32_t start = frame[1].i, end = frame[2].i;
    if (!is_array(vm, array)) return;
    int32_t last = end < length_of(vm, array) ? end : length_of(vm, array);
    if (!has_range(vm, array, start, last)) return;
    frame[0].r = heap_new_array(&vm->heap, class_of(vm, array), end - start);
    move_elements(vm, array, start, frame[0].r, 0, last - start);
}

static void array_spread(Vm *vm, Value *frame) {
    Ref array = frame[0].r;
    if (!has_range(vm, array, frame[1].i, frame[2].i)) return;
    size_t start = frame[1].i, count = frame[2].i - start;
    for (size_t done = 1; done < count; done *= 2)
        move_elements(vm, array, start, array, start + done, done < count - done ? done : count - done);
}

static void array_clear(Vm *vm, Value *frame) {
    Ref array = frame[0].r;
    if (has_range(vm, array, frame[1].i, frame[2].i))
        memset(element_at(vm, array, frame[1].i), 0, (frame[2].i - frame[1].i) * size_in(vm, array));
}

// As Double.compare.
static int compare_reals(double a, double b) {
    if (isnan(a) || isnan(b)) return !!isnan(a) - !!isnan(b);
    return a == b ? !!signbit(b) - !!signbit(a) : (a > b) - (a < b);
}

static int compare_elements(const void *a, const void *b, void *kind) {
    switch (*(Kind *)kind) {
    case KIND_DOUBLE: return compare_reals(*(const Double4 *)a, *(const Double4 *)b);
    case KIND_FLOAT: return compare_reals(*(const float *)a, *(const float *)b);
    case KIND_LONG: return (*(const Long4 *)a > *(const Long4 *)b) - (*(const Long4 *)a < *(const Long4 *)b);
    case KIND_CHAR: return *(const uint16_t *)a - *(const uint16_t *)b;
    case KIND_BOOLEAN:
    case KIND_BYTE: return *(const int8_t *)a - *(const int8_t *)b;
    default: return (*(const int32_t *)a > *(const int32_t *)b) - (*(const int32_t *)a < *(const int32_t *)b);
    }
}

static void array_sort(Vm *vm, Value *frame) {
    Ref array = frame[0].r;
    if (!has_range(vm, array, frame[1].i, frame[2].i)) return;
    Kind kind = class_of(vm, array)->element_kind;
    qsort_r(element_at(vm, array, frame[1].i), frame[2].i - frame[1].i, element_size(kind), compare_elements,
            &kind);
}

const Native array_natives[] = {
    {"$Array.length", array_length},
    {"$Array.copy", array_copy},
    {"$Array.slice", array_slice},
    {"$Array.clear", array_clear},
    {"$Array.spread", array_spread},
    {"$Array.sortNumbers", array_sort},
    {0},
};
