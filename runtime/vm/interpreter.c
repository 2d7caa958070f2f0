#include "vm/interpreter.h"

#include <string.h>

#include "base/guard.h"

enum { TICK_MASK = 4095, FIRST_STACK_BYTES = 64 << 10 };

// A suspended generator is a scratch array of its function, its next instruction and its registers.
enum { SAVED_FUNCTION, SAVED_START, SAVED_REGISTERS };

static void save_generator(Vm *vm, Ref suspended, const Function *function, const Value *frame,
                           uint32_t start) {
    uint32_t *saved = ELEMENTS(vm, uint32_t, suspended);
    saved[SAVED_FUNCTION] = function->id;
    saved[SAVED_START] = start;
    memcpy(saved + SAVED_REGISTERS, frame, function->register_count * sizeof(Value));
}

static Ref start_generator(Vm *vm, const Function *function, const Value *frame, uint32_t start) {
    Ref suspended =
        heap_new_array(&vm->heap, vm->classes[CLASS_SCRATCH], SAVED_REGISTERS + 2 * function->register_count);
    save_generator(vm, suspended, function, frame, start);
    return suspended;
}

bool resume_generator(Vm *vm, Ref suspended, Value *frame) {
    const uint32_t *saved = ELEMENTS(vm, uint32_t, suspended);
    const Function *function = vm->functions[saved[SAVED_FUNCTION]];
    if (frame + function->register_count > vm->stack_end)
        return may_go_deeper(vm, frame + function->register_count);
    memcpy(frame, saved + SAVED_REGISTERS, function->register_count * sizeof(Value));
    uint32_t start = interpret(vm, function, frame, saved[SAVED_START]);
    if (!start) return false;
    save_generator(vm, suspended, function, frame, start);
    frame[0] = frame[function->code[start - 1].a];
    return true;
}

#define A frame[at->a]
#define B frame[at->b]
#define C frame[at->c]
#define N frame[at->c + 1]
#define X at->x
#define Y at->y
#define K at->k
#define FAULT goto fault
#define WARM_UP                                                                                              \
    if (unlikely(!(++*heat & TICK_MASK))) vm->program->tick(vm->program->tier, vm, function)
#define JUMP goto *bodies[(at = code + X)->op]
#define CALL(callee)                                                                                         \
    for (uint32_t i = 0; i < at->c; i++) frame_of_callee[i] = frame[function->arguments[Y + i].reg];         \
    invoke(vm, callee, frame_of_callee);                                                                     \
    if (unlikely(vm->fault.kind)) FAULT;                                                                     \
    A = frame_of_callee[0]
#define RETURN                                                                                               \
    frame[0] = A;                                                                                            \
    goto leave
#define GENERATE                                                                                             \
    frame[0].r = start_generator(vm, function, frame, (uint32_t)(at + 1 - code));                            \
    goto leave
#define YIELD                                                                                                \
    vm->depth_left++;                                                                                        \
    return (uint32_t)(at + 1 - code)
#define RESUME                                                                                               \
    bool has_value = resume_generator(vm, C.r, frame_of_callee);                                             \
    if (unlikely(vm->fault.kind)) FAULT;                                                                     \
    if (!has_value) JUMP;                                                                                    \
    A = frame_of_callee[0]

// Each body ends in a jump of its own, which predicts far better than one shared switch.
uint32_t interpret(Vm *vm, const Function *function, Value *frame, uint32_t start) {
    static const void *const bodies[] = {
#define OP(name, ...) &&name##_BODY,
#include "vm/opcodes.h"
#undef OP
    };
    const Instruction *code = function->code, *at = code + start;
    Value *frame_of_callee = frame + function->register_count, *statics = vm->statics;
    char *base = vm->heap.base;
    uint32_t *heat = &vm->heat[function->id];
    if (!enter_function(vm, frame_of_callee)) goto leave;
    POLL;
    WARM_UP;
    goto *bodies[at->op];

#define OP(name, ...)                                                                                        \
    name##_BODY : { __VA_ARGS__; }                                                                           \
    goto *bodies[(++at)->op];
#include "vm/opcodes.h"
#undef OP

fault:
    if ((start = find_handler(vm, function, (uint32_t)(at - code)))) goto *bodies[(at = code + start)->op];
leave:
    vm->depth_left++;
    return 0;
}

bool vm_call(Vm *vm, const Function *function, const Value *arguments, Value *result) {
    Value *frame = vm->top;
    if (frame > vm->stack_end) return may_go_deeper(vm, frame);
    // Asking where the machine's stack ends is slow, so that waits until this much of it is in use.
    if (frame == vm->stack) vm->machine_stack_end = (char *)__builtin_frame_address(0) - FIRST_STACK_BYTES;
    // Recorded changes, side edges and scenes lie outside the heap.
    if (frame == vm->stack) guard_set_budget(vm->host.max_memory);
    for (uint32_t i = 0; i < function->parameter_count; i++) frame[i] = arguments[i];
    invoke(vm, function, frame);
    vm->top = frame;
    if (result) *result = frame[0];
    return !vm->fault.kind;
}
