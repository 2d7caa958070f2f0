// Every instruction, once, as OP(name, body). The interpreter expands the bodies in its loop, and the
// native tier writes the same text into C functions. So this file is included many times.
//
//   A, B, C   the registers that the instruction names; N is the next after C
//   X, Y, K   its two 32-bit operands, or both as one constant
//   JUMP      go to instruction X
//   WARM_UP   count a pass through a loop
//   FAULT     a fault has been raised: go to its handler
//
// A register is always used with the member of its kind, as in A.f.
// clang-format off

#define SCALAR(T, v, Stored) \
    OP(MOVE_##T, A.v = B.v) \
    OP(CONSTANT_##T, A.v = K.v) \
    OP(GET_##T, NEED(B.r); A.v = *(Stored *)(base + B.r + X)) \
    OP(GET_STATIC_##T, A.v = statics[X].v) \
    OP(PUT_STATIC_##T, statics[X].v = A.v) \
    OP(DEFER_##T, NEED(B.r); defer(vm, B.r, X, Y, (Value){.v = A.v}); if (vm->fault.kind) FAULT) \
    OP(IF_EQUAL_##T, if (A.v == B.v) JUMP) \
    OP(UNLESS_EQUAL_##T, if (A.v != B.v) JUMP)

#define NUMBER(T, v, Stored) \
    SCALAR(T, v, Stored) \
    OP(PUT_##T, NEED(B.r); *(Stored *)(base + B.r + X) = A.v) \
    OP(ADD_##T, A.v = B.v + C.v) \
    OP(SUBTRACT_##T, A.v = B.v - C.v) \
    OP(MULTIPLY_##T, A.v = B.v * C.v) \
    OP(NEGATE_##T, A.v = -B.v) \
    OP(IF_LESS_##T, if (A.v < B.v) JUMP) \
    OP(UNLESS_LESS_##T, if (!(A.v < B.v)) JUMP) \
    OP(IF_AT_MOST_##T, if (A.v <= B.v) JUMP) \
    OP(UNLESS_AT_MOST_##T, if (!(A.v <= B.v)) JUMP)

// Dividing the smallest integer by -1 wraps in Java and traps in C.
#define INTEGER(T, v, Stored, Unsigned, last_bit) \
    NUMBER(T, v, Stored) \
    OP(DIVIDE_##T, DIVISOR(C.v); A.v = C.v == -1 ? -B.v : B.v / C.v) \
    OP(REMAINDER_##T, DIVISOR(C.v); A.v = C.v == -1 ? 0 : B.v % C.v) \
    OP(AND_##T, A.v = B.v & C.v) \
    OP(OR_##T, A.v = B.v | C.v) \
    OP(XOR_##T, A.v = B.v ^ C.v) \
    OP(SHIFT_LEFT_##T, A.v = (Stored)((Unsigned)B.v << (C.i & last_bit))) \
    OP(SHIFT_RIGHT_##T, A.v = B.v >> (C.i & last_bit)) \
    OP(SHIFT_UNSIGNED_##T, A.v = (Stored)((Unsigned)B.v >> (C.i & last_bit)))

#define REAL(T, v, Stored, remainder) \
    NUMBER(T, v, Stored) \
    OP(DIVIDE_##T, A.v = B.v / C.v) \
    OP(REMAINDER_##T, A.v = remainder(B.v, C.v))

// Each family starts with MOVE, so that the compiler finds an instruction at the same distance in each.
INTEGER(I, i, int32_t, uint32_t, 31)
INTEGER(L, l, Long4, uint64_t, 63)
REAL(F, f, float, __builtin_fmodf)
REAL(D, d, Double4, __builtin_fmod)
SCALAR(R, r, Ref)
OP(PUT_R, NEED(B.r); vm_store(vm, B.r, X, A.r))

#define ELEMENT(T, v, Stored) \
    OP(LOAD_##T, INDEX(B.r, C.i); A.v = ((Stored *)(base + B.r + ARRAY_HEADER))[C.i]) \
    OP(STORE_##T, INDEX(B.r, C.i); ((Stored *)(base + B.r + ARRAY_HEADER))[C.i] = (Stored)A.v)

ELEMENT(BYTE, i, int8_t) // NOLINT(bugprone-signed-char-misuse): Java's bytes are signed
ELEMENT(CHAR, i, uint16_t)
ELEMENT(INT, i, int32_t)
ELEMENT(LONG, l, Long4)
ELEMENT(FLOAT, f, float)
ELEMENT(DOUBLE, d, Double4)
OP(LOAD_REF, INDEX(B.r, C.i); A.r = ((Ref *)(base + B.r + ARRAY_HEADER))[C.i])
OP(STORE_REF, INDEX(B.r, C.i); if (!store_element(vm, B.r, C.i, A.r)) FAULT)
OP(LENGTH, NEED(B.r); A.i = *(int32_t *)(base + B.r))

OP(I_TO_L, A.l = B.i)
OP(I_TO_F, A.f = (float)B.i)
OP(I_TO_D, A.d = B.i)
OP(L_TO_I, A.i = (int32_t)B.l)
OP(L_TO_F, A.f = (float)B.l)
OP(L_TO_D, A.d = (double)B.l)
OP(F_TO_I, A.i = truncate_to_int(B.f))
OP(F_TO_L, A.l = truncate_to_long(B.f))
OP(F_TO_D, A.d = B.f)
OP(D_TO_I, A.i = truncate_to_int(B.d))
OP(D_TO_L, A.l = truncate_to_long(B.d))
OP(D_TO_F, A.f = (float)B.d)
OP(I_TO_BYTE, A.i = (B.i << 24) >> 24)
OP(I_TO_SHORT, A.i = (int16_t)B.i)
OP(I_TO_CHAR, A.i = (uint16_t)B.i)

// The prelude binds these to methods with @Op.
#define MATH(NAME, function, number) OP(NAME, A.d = remembered(vm, function, number, B.d))
MATH(CBRT, cbrt, 1) MATH(EXP, exp, 2) MATH(EXPM1, expm1, 3) MATH(LOG, log, 4) MATH(LOG10, log10, 5)
MATH(LOG1P, log1p, 6) MATH(SIN, sin, 7) MATH(COS, cos, 8) MATH(TAN, tan, 9) MATH(ASIN, asin, 10)
MATH(ACOS, acos, 11) MATH(ATAN, atan, 12) MATH(SINH, sinh, 13) MATH(COSH, cosh, 14) MATH(TANH, tanh, 15)
OP(SQRT, A.d = __builtin_sqrt(B.d))
OP(FLOOR, A.d = __builtin_floor(B.d))
OP(CEIL, A.d = __builtin_ceil(B.d))
OP(RINT, A.d = __builtin_rint(B.d))
OP(ABS_D, A.d = __builtin_fabs(B.d))
OP(ABS_F, A.f = __builtin_fabsf(B.f))
OP(POW, A.d = power(vm, B.d, C.d))
OP(ATAN2, A.d = atan2(B.d, C.d))
OP(HYPOT, A.d = hypot(B.d, C.d))
OP(IEEE_REMAINDER, A.d = __builtin_remainder(B.d, C.d))
OP(MIN_D, A.d = smaller(B.d, C.d))
OP(MAX_D, A.d = -smaller(-B.d, -C.d))
OP(ROUND_D, A.l = round_half_up(B.d))

OP(GOTO, JUMP)
OP(IF_TRUE, if (A.i) JUMP)
OP(UNLESS_TRUE, if (!A.i) JUMP)
OP(IF_NULL, if (!A.r) JUMP)
OP(UNLESS_NULL, if (A.r) JUMP)
OP(IF_INSTANCE, if (is_instance(vm, A.r, Y)) JUMP)
OP(UNLESS_INSTANCE, if (!is_instance(vm, A.r, Y)) JUMP)
OP(CHECK_NULL, NEED(A.r))
OP(CHECK_CAST, if (A.r && !is_instance(vm, A.r, X)) { raise_cast(vm, A.r, X); FAULT; })
OP(LOOP, POLL; WARM_UP; JUMP)

OP(STRING, A.r = likely(vm->strings[X]) ? vm->strings[X] : make_string_constant(vm, X))
OP(NEW, A.r = heap_new(&vm->heap, vm->classes[X], X, Y))
OP(NEW_NODE, A.r = vm_new(vm, vm->classes[X]))
OP(NEW_ARRAY, if (!(A.r = make_array(vm, X, B.i))) FAULT)
OP(TOUCH, vm->graph.version++)

// Each search gives its next node, or jumps. C and N hold its place, and start as zeros.
OP(NEXT_OF_CLASS, if (unlikely(!(A.r = graph_next_node(&vm->graph, Y, &C.l, &N.l)))) JUMP)
OP(NEXT_NEIGHBOUR, if (!(A.r = next_neighbour(&vm->graph, B.r, N.i, Y, &C.l))) JUMP)
OP(NEXT_NEAREST_BELOW, if (!(A.r = next_nearest_below(vm, B.r, Y, &C.r, &N.r))) JUMP)
OP(NEXT_BELOW, if (!(A.r = walk_next_below(vm, B.r, Y, false, &C.r))) JUMP)
OP(NEAREST_ABOVE, A.r = nearest_above(vm, B.r, Y))
OP(IF_EXCLUDED, if (unlikely(is_excluded(vm, A.r))) JUMP)
OP(UNLESS_ACCEPTED, if (unlikely(!is_accepted(vm))) JUMP)

// Right sides of a fixed form. Y is the flag of a branch edge.
OP(SPROUT, A.r = rewrite_sprout(vm, X, Y))
OP(ADOPT, if (!node_is_live(&vm->graph, A.r)) graph_adopt(&vm->graph, A.r))
OP(LINK_FIRST, ((Links *)(base + A.r))->up |= B.r | Y; ((Links *)(base + B.r))->down |= A.r)
OP(LINK_AFTER, ((Links *)(base + A.r))->up |= B.r | Y; ((Links *)(base + C.r))->next |= A.r)
OP(LINK_LAST, if (node_parent(&vm->graph, A.r)) graph_demote_parent(&vm->graph, A.r); graph_append_new(&vm->graph, B.r, A.r, Y))
OP(REPLACE, rewrite_replace(vm, A.r, B.r, C.r))
OP(RENEW, A.r = rewrite_renew(vm, B.r, X, Y))
OP(RENEW_AT_ONCE, A.r = rewrite_renew_at_once(vm, B.r, X, Y))

// Sets the fault aside while a handler runs, and takes it up again.
OP(SUSPEND_FAULT, A.i = suspend_fault(vm))
OP(RESUME_FAULT, resume_fault(vm, A.i); FAULT)

// These concern frames, so each tier has its own macro for them. Field b is the kind of A. A call has
// c arguments, from Function.arguments[Y].
OP(CALL, CALL(vm->functions[X]))
OP(CALL_VIRTUAL, CALL(class_of(vm, frame_of_callee[0].r)->dispatch[X]))
OP(RETURN, RETURN)
// A generator starts by returning its frame as an object. RESUME runs the one in C to its next YIELD.
OP(GENERATE, GENERATE)
OP(YIELD, YIELD)
OP(RESUME, RESUME)

#undef SCALAR
#undef NUMBER
#undef INTEGER
#undef REAL
#undef ELEMENT
#undef MATH
