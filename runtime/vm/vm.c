#include "vm/vm.h"

#include <stdlib.h>

#include "vm/interpreter.h"

void vm_admit(Vm *vm) {
    const Program *program = vm->program;
    vm->classes = program->classes.at;
    vm->functions = program->functions.at;
    heap_admit(&vm->heap, (uint32_t)program->classes.count);
    graph_admit(&vm->graph);
    vm->statics = widen_table(vm->statics, vm->static_count, program->static_count, sizeof(Value));
    vm->static_count = program->static_count;
    vm->strings = widen_table(vm->strings, vm->string_count, program->strings.count, sizeof(Ref));
    vm->string_count = (uint32_t)program->strings.count;
    vm->heat = widen_table(vm->heat, vm->entry_count, program->functions.count, sizeof(uint32_t));
    vm->entries = reallocate(vm->entries, program->functions.count, sizeof(NativeFunction));
    for (; vm->entry_count < program->functions.count; vm->entry_count++)
        vm->entries[vm->entry_count] = vm->functions[vm->entry_count]->native;
    while (vm->rewriter.counts.count < program->rules.count) vec_push(&vm->rewriter.counts, (RuleCount){0});
}

void vm_init(Vm *vm, const Program *program, const Host *host) {
    vm->program = program;
    vm->host = *host;
    random_seed(&vm->random, host->seed);
    heap_init(&vm->heap, host->max_memory, STACK_SLOTS * sizeof(Value));
    vm->heap.may_prefault = host->threads > 1;
    vm->stack = vm->top = (Value *)vm->heap.annex;
    vm->stack_end = vm->stack + STACK_SLOTS - MAX_ARGUMENTS;
    vm->depth_left = MAX_CALL_DEPTH;
    graph_init(&vm->graph, &vm->heap, program, host->max_nodes);
    rewriter_init(vm, host->is_plain);
    vm_admit(vm);
    program->tick(program->tier, vm, NULL);
}

void fault_free(Fault *fault) {
    vec_free(&fault->message);
    vec_free(&fault->trace);
    *fault = (Fault){0};
}

void vm_free(Vm *vm) {
    vec_each (attachment, &vm->attachments)
        if (attachment->data) attachment->release(attachment->data);
    vec_each (part, &vm->parts) {
        if (part->part->release) part->part->release(part->state);
        free(part->state);
    }
    vec_each (fault, &vm->suspended) fault_free(fault);
    fault_free(&vm->fault);
    vec_free(&vm->suspended);
    vec_free(&vm->attachments);
    vec_free(&vm->parts);
    vec_free(&vm->pinned);
    map_free(&vm->identities);
    map_free(&vm->extras);
    map_free(&vm->attachment_index);
    free(vm->statics);
    free(vm->strings);
    free(vm->entries);
    free(vm->heat);
    rewriter_free(vm);
    graph_free(&vm->graph);
    heap_free(&vm->heap);
}

void vm_raise(Vm *vm, FaultKind kind, const char *format, ...) {
    fault_free(&vm->fault);
    vm->fault.kind = kind;
    vm->fault.rule = vm->graph.rule;
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&vm->fault.message, format, arguments);
    va_end(arguments);
}

void vm_notice(Vm *vm, const char *format, ...) {
    if (!vm->host.notice) return;
    Text line = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&line, format, arguments);
    va_end(arguments);
    vm->host.notice(vm->host.context, line.at);
    vec_free(&line);
}

void *vm_part(Vm *vm, const Part *part) {
    vec_each (known, &vm->parts)
        if (known->part == part) return known->state;
    vec_push(&vm->parts, (PartState){part, allocate(1, part->size)});
    return vec_last(&vm->parts).state;
}

// What knows a node from its like must keep it from being reused in place.
static void hold_if_node(Vm *vm, Ref object) {
    if (page_of(&vm->heap, object)->is_node) node_hold(&vm->graph, object);
}

void vm_attach(Vm *vm, Ref owner, void *data, void (*release)(void *data), size_t bytes) {
    if (!map_get(&vm->attachment_index, owner)) {
        vec_push(&vm->attachments, (Attachment){0});
        map_put(&vm->attachment_index, owner, (uint32_t)vm->attachments.count);
    }
    Attachment *attachment = &vm->attachments.at[map_get(&vm->attachment_index, owner) - 1];
    if (attachment->data) attachment->release(attachment->data);
    *attachment = (Attachment){owner, data, release};
    hold_if_node(vm, owner);
    heap_owe(&vm->heap, bytes);
}

void *vm_attached(const Vm *vm, Ref owner) {
    uint32_t index = map_get(&vm->attachment_index, owner);
    return index ? vm->attachments.at[index - 1].data : NULL;
}

uint32_t vm_identity(Vm *vm, Ref object) {
    if (!map_get(&vm->identities, object)) map_put(&vm->identities, object, ++vm->last_identity);
    hold_if_node(vm, object);
    return map_get(&vm->identities, object);
}
