// The slow paths of instructions: faults, their handlers, and what a safe point attends to.
#include <pthread.h>

#include "base/guard.h"
#include "vm/interpreter.h"

enum { MAX_TRACE = 200 };

uint32_t find_handler(Vm *vm, const Function *function, uint32_t index) {
    Fault *fault = &vm->fault;
    // A fault that a finally clause passes on has its place in this function already.
    if (function->code[index].op != DO_RESUME_FAULT && fault->trace.count < MAX_TRACE)
        vec_push(&fault->trace, (Call){function, function->positions[index]});
    for (uint32_t i = 0; i < function->handler_count && fault->kind < FAULT_FATAL; i++) {
        const Handler *handler = &function->handlers[i];
        if (index >= handler->start && index < handler->end) return handler->target;
    }
    return 0;
}

int32_t suspend_fault(Vm *vm) {
    vec_push(&vm->suspended, vm->fault);
    vm->fault = (Fault){0};
    return (int32_t)vm->suspended.count - 1;
}

void resume_fault(Vm *vm, int32_t index) {
    while (vm->suspended.count > (size_t)index) {
        fault_free(&vm->fault);
        vm->fault = vec_pop(&vm->suspended);
    }
}

bool vm_is_cancelled(const void *vm) { return ((const Vm *)vm)->heap.attention & WANTS_CANCEL; }

bool vm_raise_if_cancelled(Vm *vm) {
    if (!vm_is_cancelled(vm)) return false;
    vm_raise(vm, FAULT_CANCELLED, "the run was stopped");
    return true;
}

bool attend(Vm *vm, Value *top) {
    vm->top = top;
    if (vm_raise_if_cancelled(vm)) return false;
    if (vm->heap.attention & WANTS_COLLECTION) vm_collect(vm);
    return true;
}

void raise_null(Vm *vm) {
    vm_raise(vm, FAULT_NULL_POINTER, "the object here is null: nothing has been assigned or found");
}

void raise_division(Vm *vm) { vm_raise(vm, FAULT_ARITHMETIC, "division by zero"); }

void raise_index(Vm *vm, Ref array, int32_t index) {
    if (!array)
        vm_raise(vm, FAULT_NULL_POINTER, "the array here is null: make it with `new` first");
    else if (!length_of(vm, array))
        vm_raise(vm, FAULT_ARRAY_INDEX, "index %d is out of range: there are no elements", index);
    else
        vm_raise(vm, FAULT_ARRAY_INDEX, "index %d is out of range 0 to %d", index, length_of(vm, array) - 1);
}

void raise_cast(Vm *vm, Ref object, uint32_t id) {
    vm_raise(vm, FAULT_CLASS_CAST, "cannot cast %s to %s", class_of(vm, object)->name, vm->classes[id]->name);
}

bool may_go_deeper(Vm *vm, const Value *frame_end) {
    pthread_attr_t attributes;
    void *low;
    size_t size;
    if (!pthread_getattr_np(pthread_self(), &attributes)) {
        if (!pthread_attr_getstack(&attributes, &low, &size)) vm->machine_stack_end = (char *)low + size / 8;
        pthread_attr_destroy(&attributes);
    }
    if (vm->depth_left >= 0 && frame_end <= vm->stack_end &&
        (char *)__builtin_frame_address(0) > vm->machine_stack_end)
        return true;
    vm_raise(vm, FAULT_FATAL, "the calls are nested more than %d deep: does a recursion lack its end?",
             MAX_CALL_DEPTH - vm->depth_left - 1);
    return false;
}

Ref make_string_constant(Vm *vm, uint32_t index) {
    const StringConstant *constant = &vm->program->strings.at[index];
    return vm->strings[index] = vm_string_of_units(vm, constant->units, constant->length);
}

Ref make_array(Vm *vm, uint32_t id, int32_t length) {
    size_t bytes = (size_t)length * element_size(vm->classes[id]->element_kind);
    if (length < 0)
        vm_raise(vm, FAULT_NEGATIVE_ARRAY_SIZE, "an array cannot have %d elements", length);
    else if (bytes >> PAGE_BITS >= vm->heap.page_limit)
        vm_raise(vm, FAULT_FATAL, "an array of %d elements needs %zu MB, more than the limit that %s sets",
                 length, bytes >> 20, memory_limit_setter((size_t)vm->heap.page_limit << PAGE_BITS));
    return vm->fault.kind ? 0 : heap_new_array(&vm->heap, vm->classes[id], (uint32_t)length);
}

bool store_element(Vm *vm, Ref array, int32_t index, Ref value) {
    const Class *element = class_of(vm, array)->element;
    if (value && !is_instance(vm, value, element->id)) {
        vm_raise(vm, FAULT_CLASS_CAST, "an array of %s cannot hold %s", element->name,
                 class_of(vm, value)->name);
        return false;
    }
    vm_store(vm, array, ARRAY_HEADER + (size_t)index * sizeof(Ref), value);
    return true;
}
