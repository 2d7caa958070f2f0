// The instruction set, and what the bodies in opcodes.h call.
#pragma once

#include <math.h>

#include "rewrite/shortcuts.h"
#include "vm/walk.h"

typedef enum {
#define OP(name, ...) DO_##name,
#include "vm/opcodes.h"
#undef OP
    OPCODE_COUNT
} Opcode;

enum { STACK_SLOTS = 1 << 20, MAX_ARGUMENTS = 256, MAX_CALL_DEPTH = 20000 };

// Runs a function's bytecode from instruction `start`. Returns where a generator goes on, or else 0.
uint32_t interpret(Vm *vm, const Function *function, Value *frame, uint32_t start);
// Runs the generator in `suspended` on `frame`, where its next value then is. Returns false at its end.
bool resume_generator(Vm *vm, Ref suspended, Value *frame);
// Notes the faulting instruction. Returns the handler to go on at, or 0 to leave the function.
uint32_t find_handler(Vm *vm, const Function *function, uint32_t index);
// A safe point, with the registers in use ending at `top`. Returns false if the run is cancelled.
bool attend(Vm *vm, Value *top);
// Raises the fault if the stacks are really used up.
bool may_go_deeper(Vm *vm, const Value *frame_end);
void raise_null(Vm *vm);
void raise_index(Vm *vm, Ref array, int32_t index);
void raise_cast(Vm *vm, Ref object, uint32_t id);
void raise_division(Vm *vm);

int32_t suspend_fault(Vm *vm);
void resume_fault(Vm *vm, int32_t index);
Ref make_string_constant(Vm *vm, uint32_t index);
Ref make_array(Vm *vm, uint32_t id, int32_t length);
bool store_element(Vm *vm, Ref array, int32_t index, Ref value);

// clang-format off
#define NEED(ref) if (unlikely(!ref)) { raise_null(vm); FAULT; } (void)0
#define DIVISOR(value) if (unlikely(!value)) { raise_division(vm); FAULT; } (void)0
#define INDEX(array, index) \
    if (unlikely(!array || (uint32_t)index >= *(uint32_t *)(base + array))) { raise_index(vm, array, index); FAULT; } (void)0
#define POLL if (unlikely(needs_attention(vm)) && !attend(vm, frame_of_callee)) FAULT
// clang-format on

static inline bool needs_attention(Vm *vm) {
    return atomic_load_explicit(&vm->heap.attention, memory_order_relaxed);
}

// Either way, depth_left must be raised again on leaving.
static inline bool enter_function(Vm *vm, const Value *frame_end) {
    bool is_tight = --vm->depth_left < 0 || frame_end > vm->stack_end ||
                    (char *)__builtin_frame_address(0) < vm->machine_stack_end;
    return likely(!is_tight) || may_go_deeper(vm, frame_end);
}

// The arguments are in `frame`.
static inline void invoke(Vm *vm, const Function *function, Value *frame) {
    NativeFunction entry = vm->entries[function->id];
    vm->top = frame + function->parameter_count + 1;
    if (entry)
        entry(vm, frame);
    else
        interpret(vm, function, frame, 0);
}

static inline int32_t truncate_to_int(double x) {
    return x >= 0x1p31 ? INT32_MAX : x > -0x1p31 ? (int32_t)x : x < 0 ? INT32_MIN : 0;
}

static inline int64_t truncate_to_long(double x) {
    return x >= 0x1p63 ? INT64_MAX : x > -0x1p63 ? (int64_t)x : x < 0 ? INT64_MIN : 0;
}

static inline int64_t round_half_up(double x) {
    double below = __builtin_floor(x);
    return truncate_to_long(x - below >= 0.5 ? below + 1 : below);
}

// As in Java, NaN wins and -0 is less than 0.
static inline double smaller(double a, double b) {
    return a < b ? a : b < a ? b : a != b ? a + b : __builtin_signbit(a) ? a : b;
}

// `y` is the second argument, or else a NaN that names the function.
static inline Recent *recall(Vm *vm, double x, Value y, bool *is_known) {
    uint64_t first = (uint64_t)(Value){.d = x}.l, second = ~(uint64_t)y.l;
    Recent *recent = &vm->recent[(first + second * 31) * 0x9E3779B97F4A7C15u >> 58];
    *is_known = recent->x == first && recent->y == second;
    if (!*is_known) recent->x = first, recent->y = second;
    return recent;
}

static inline double remembered(Vm *vm, double (*function)(double), int number, double x) {
    bool is_known;
    Recent *recent = recall(vm, x, (Value){.l = 0x7FF4000000000000 + number}, &is_known);
    return is_known ? recent->result : (recent->result = function(x));
}

// Unlike C, Java has no value for 1 to the power of infinity or NaN.
static inline double power(Vm *vm, double x, double y) {
    if (y == 2) return x * x;
    if (unlikely(y != y || (__builtin_fabs(x) == 1 && __builtin_isinf(y)))) return __builtin_nan("");
    bool is_known;
    Recent *recent = recall(vm, x, (Value){.d = y}, &is_known);
    return is_known ? recent->result : (recent->result = pow(x, y));
}

static inline bool is_instance(const Vm *vm, Ref ref, uint32_t id) {
    if (!ref) return false;
    const Page *page = page_of(&vm->heap, ref);
    if (page->class_id == id) return true;
    const Class *class = vm->classes[id];
    return class->size ? class_extends(page->class, class) : class_converts(page->class, class);
}

// `how` is a Kind, plus a Deferral times 256.
static inline void defer(Vm *vm, Ref node, uint32_t offset, uint32_t how, Value value) {
    rewrite_defer(vm, (Assignment){value, node, (uint16_t)offset, (uint8_t)how, (uint8_t)(how >> 8)});
}

static inline bool is_excluded(const Vm *vm, Ref node) {
    return unlikely(node_state(&vm->graph, node) == NODE_CLAIMED) && vm->rewriter.mode & MODE_EXCLUDE_DELETED;
}

static inline bool is_accepted(Vm *vm) {
    if (unlikely(vm->rewriter.mode & (MODE_SEQUENTIAL | MODE_SHUFFLED)) && !rewrite_accept(vm)) return false;
    vm->rewriter.matches++;
    return true;
}

static inline Ref next_neighbour(const Graph *graph, Ref node, int32_t mask, Way way, int64_t *cursor) {
    // A copy, so that the cursor itself can stay in a machine register.
    EdgeCursor place = *cursor;
    Ref next = graph_neighbour(graph, node, mask, way, &place);
    *cursor = place;
    return next;
}

static inline Ref nearest_above(const Vm *vm, Ref node, uint32_t id) {
    while (node && (node = node_parent(&vm->graph, node)))
        if (is_instance(vm, node, id)) break;
    return node;
}

// In a pure tree the last node found is all the state that the search needs.
static inline Ref next_nearest_below(Vm *vm, Ref top, uint32_t id, Ref *walk, Ref *last) {
    const Graph *graph = &vm->graph;
    if (unlikely(graph->shared || *walk || !top)) {
        Ref state = *walk, next = walk_next_below(vm, top, id, true, &state);
        *walk = state;
        return next;
    }
    Ref node = *last ? graph_skip(graph, top, *last) : node_child(graph, top);
    while (node && !is_instance(vm, node, id)) node = graph_descend(graph, top, node);
    return *last = node;
}
