// What the natives of the Java library share for taking arguments and giving results.
#pragma once

#include "library/native.h"

// Raises the fault for a null argument.
static inline bool is_given(Vm *vm, Ref argument) {
    if (unlikely(!argument)) vm_raise(vm, FAULT_NULL_POINTER, "an argument is null");
    return argument != 0;
}

static inline uint16_t *units_of(const Vm *vm, Ref string) { return ELEMENTS(vm, uint16_t, string); }

// Makes a String of the text, and frees the text.
static inline Ref string_from(Vm *vm, Text *text) {
    Ref string = vm_string(vm, text_string(text), text->count);
    vec_free(text);
    return string;
}

// The String as UTF-8. Release it with vec_free.
static inline Text text_from(const Vm *vm, Ref string) {
    Text text = {0};
    vm_text(vm, string, &text);
    text_string(&text);
    return text;
}

// Raises a fault with that message, and frees the message.
static inline void raise_text(Vm *vm, FaultKind kind, Text *message) {
    vm_raise(vm, kind, "%s", text_string(message));
    vec_free(message);
}
