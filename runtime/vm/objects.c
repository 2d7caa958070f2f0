#include <string.h>

#include "base/unicode.h"
#include "vm/vm.h"

Value vm_load(const Vm *vm, Ref object, uint32_t offset, Kind kind) {
    Value value = {.l = 0};
    memcpy(&value, &AT(vm, char, object, offset), field_size(kind));
    return value;
}

void vm_save(Vm *vm, Ref object, uint32_t offset, Kind kind, Value value) {
    if (kind == KIND_REF)
        vm_store(vm, object, offset, value.r);
    else
        memcpy(&AT(vm, char, object, offset), &value, field_size(kind));
}

Ref vm_new(Vm *vm, const Class *class) {
    if (class->is_node) heap_owe(&vm->heap, class->size);
    return heap_new(&vm->heap, class, class->id, class->size);
}

Ref vm_clone(Vm *vm, Ref object) {
    const Class *class = class_of(vm, object);
    Ref copy =
        class->size ? vm_new(vm, class) : heap_new_array(&vm->heap, class, (uint32_t)length_of(vm, object));
    size_t start = class->is_node ? sizeof(Links) : 0;
    size_t end = class->size
                     ? class->size
                     : ARRAY_HEADER + (size_t)length_of(vm, object) * element_size(class->element_kind);
    memcpy(&AT(vm, char, copy, start), &AT(vm, char, object, start), end - start);
    page_of(&vm->heap, copy)->holds_refs |= page_of(&vm->heap, object)->holds_refs;
    Ref extras = class->is_node ? map_get(&vm->extras, object) : 0;
    if (extras) {
        map_put(&vm->extras, copy, vm_clone(vm, extras));
        node_hold(&vm->graph, copy);
    }
    return copy;
}

Ref vm_string_of_units(Vm *vm, const uint16_t *units, size_t length) {
    Ref string = heap_new_array(&vm->heap, vm->classes[CLASS_STRING], (uint32_t)length);
    if (length) memcpy(ELEMENTS(vm, uint16_t, string), units, length * sizeof(uint16_t));
    return string;
}

Ref vm_string(Vm *vm, const char *utf8, size_t length) {
    // UTF-16 never has more units than UTF-8 has bytes.
    Ref string = heap_new_array(&vm->heap, vm->classes[CLASS_STRING], (uint32_t)length);
    AT(vm, int32_t, string, 0) = (int32_t)utf8_to_utf16(utf8, length, ELEMENTS(vm, uint16_t, string));
    return string;
}

void vm_text(const Vm *vm, Ref string, Text *out) {
    if (string)
        text_utf16(out, ELEMENTS(vm, uint16_t, string), (size_t)length_of(vm, string));
    else
        text_add(out, "null");
}
