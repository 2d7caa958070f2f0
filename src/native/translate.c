// Bytecode to C. Each register becomes one C variable for each kind that it holds. References are also
// written to the frame, where the collector looks for them.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "native/native.h"
#include "vm/interpreter.h"

extern const char native_headers[], native_translator[];

// What the bodies, and the inline functions that they use, call in the runtime.
// clang-format off
#define IMPORTS(X) \
    X(attend) X(find_handler) X(graph_adopt) X(graph_append_new) X(graph_demote_parent) X(graph_neighbour) \
    X(graph_next_run) X(graph_open_run) X(heap_refill) X(class_converts) X(interpret) X(make_array) \
    X(make_string_constant) X(may_go_deeper) X(raise_cast) X(raise_division) X(raise_index) X(raise_null) \
    X(resume_fault) X(resume_generator) X(rewrite_accept) X(rewrite_defer) X(rewrite_renew_slowly) \
    X(rewrite_open_renewals) X(rewrite_replace_slowly) X(store_element) X(suspend_fault) X(vec_grow) X(vm_new) X(walk_next_below)
// clang-format on

#define ADDRESS(name) (void *)name,
void *const native_imports[] = {IMPORTS(ADDRESS)};

// With these macros, the headers' declarations of those functions declare pointers to them.
#define REDIRECT(name) "#define " #name " (*" #name "_pointer)\n"
#define CONNECT(name) "    " #name "_pointer = *imports++;\n"
static const char REDIRECTS[] = IMPORTS(REDIRECT), CONNECTS[] = IMPORTS(CONNECT);

static const char *const BODIES[] = {
#define WARM_UP
#define QUOTED(...) #__VA_ARGS__
#define OP(name, ...) QUOTED(__VA_ARGS__),
#include "vm/opcodes.h"
#undef OP
};

// A longer function takes the C compiler too long, and is mostly a long word that runs once.
enum { MAX_LENGTH = 6000 };

static const char VIEWS[] = "ilfdr";
static const char *const VIEW_TYPES[] = {"int32_t", "int64_t", "float", "double", "Ref"};

typedef struct {
    const Program *program;
    const bool *chosen;
    uint32_t count;
    const Function *function;
    uint32_t index; // of the instruction
    uint8_t *views; // by register, a bit for each that is used
    bool may_collect;
    Text code;
} Translator;

static int view_of(Kind kind) { return kind <= KIND_INT ? 0 : (int)kind - KIND_INT; }

bool can_translate(const Function *function) {
    return function->code && !function->is_generator && function->length <= MAX_LENGTH;
}

static void variable(Translator *t, uint32_t reg, int view) {
    t->views[reg] |= 1 << view;
    text_format(&t->code, "%c%u", VIEWS[view], reg);
}

static void spill(Translator *t, uint32_t reg, int view) {
    if (t->may_collect) text_format(&t->code, " frame[%u].%c = %c%u;", reg, VIEWS[view], VIEWS[view], reg);
}

static bool is_word(const char *at, size_t length, const char *word) {
    return length == strlen(word) && !strncmp(at, word, length);
}

// Writes a body with its operands filled in.
static void expand(Translator *t, const char *body) {
    const Instruction *instruction = &t->function->code[t->index];
    const uint32_t registers[] = {instruction->a, instruction->b, instruction->c, instruction->c + 1u};
    struct {
        uint32_t reg;
        int view;
    } changed[4];
    size_t changes = 0;
    for (const char *at = body; *at;) {
        size_t length = 0;
        while (isalnum((unsigned char)at[length]) || at[length] == '_') length++;
        const char *operand = length == 1 && at[1] == '.' ? strchr("ABCNK", *at) : NULL;
        if (operand && *at == 'K') {
            text_format(&t->code, "(Value){.l = (int64_t)%#llxu}", (unsigned long long)instruction->k.l);
        } else if (operand) {
            uint32_t reg = registers[*at == 'N' ? 3 : *at - 'A'];
            int view = (int)(strchr(VIEWS, at[2]) - VIEWS);
            variable(t, reg, view);
            bool is_cursor = at > body && at[-1] == '&' && (*at == 'C' || at[2] == 'r');
            if (is_cursor || !strncmp(at + 2, "r = ", 4))
                changed[changes].reg = reg, changed[changes++].view = view;
            length = 3;
        } else if (is_word(at, length, "X") || is_word(at, length, "Y")) {
            text_format(&t->code, "%d", *at == 'X' ? instruction->x : instruction->y);
        } else if (is_word(at, length, "JUMP")) {
            text_format(&t->code, "goto L%d", instruction->x);
        } else if (is_word(at, length, "FAULT")) {
            text_format(&t->code, "do { at = %u; goto fault; } while (0)", t->index);
        } else {
            text_append(&t->code, at, length += !length);
        }
        at += length;
    }
    text_add(&t->code, ";");
    while (changes--) spill(t, changed[changes].reg, changed[changes].view);
}

static void take_result(Translator *t, const Instruction *instruction, const char *from) {
    if (instruction->b == KIND_VOID) return;
    int view = view_of(instruction->b);
    variable(t, instruction->a, view);
    text_format(&t->code, " = %s.%c;", from, VIEWS[view]);
    if (instruction->b == KIND_REF) spill(t, instruction->a, view);
}

static bool is_direct(const Translator *t, const Instruction *instruction) {
    return instruction->op == DO_CALL && (uint32_t)instruction->x < t->count && t->chosen[instruction->x];
}

static void translate_call(Translator *t, const Instruction *instruction) {
    const Argument *arguments = t->function->arguments + instruction->y;
    bool direct = is_direct(t, instruction);
    if (direct) text_format(&t->code, "Value result = f%d_(vm, frame_of_callee", instruction->x);
    for (uint32_t i = 0; i < instruction->c; i++) {
        int view = view_of(arguments[i].kind);
        text_format(&t->code, direct ? ", " : "frame_of_callee[%u].%c = ", i, VIEWS[view]);
        variable(t, arguments[i].reg, view);
        text_add(&t->code, direct ? "" : "; ");
    }
    if (direct) text_add(&t->code, ");");
    if (!direct)
        expand(t, instruction->op == DO_CALL
                      ? "invoke(vm, vm->functions[X], frame_of_callee)"
                      : "invoke(vm, class_of(vm, frame_of_callee[0].r)->dispatch[X], frame_of_callee)");
    expand(t, " if (unlikely(vm->fault.kind)) FAULT");
    take_result(t, instruction, direct ? "result" : "frame_of_callee[0]");
}

static void translate_instruction(Translator *t) {
    const Instruction *instruction = &t->function->code[t->index];
    text_format(&t->code, "L%u: { ", t->index);
    if (instruction->op == DO_CALL || instruction->op == DO_CALL_VIRTUAL) {
        translate_call(t, instruction);
    } else if (instruction->op == DO_RESUME) {
        expand(t, "bool has_value = resume_generator(vm, C.r, frame_of_callee); if "
                  "(unlikely(vm->fault.kind)) FAULT; if (!has_value) JUMP");
        take_result(t, instruction, "frame_of_callee[0]");
    } else if (instruction->op == DO_RETURN) {
        if (instruction->b != KIND_VOID) {
            text_format(&t->code, "value.%c = ", VIEWS[view_of(instruction->b)]);
            variable(t, instruction->a, view_of(instruction->b));
        }
        text_add(&t->code, "; goto leave;");
    } else {
        expand(t, BODIES[instruction->op]);
    }
    text_add(&t->code, " }\n");
}

static void signature(const Function *function, Text *out) {
    text_format(out, "static inline Value f%u_(Vm *vm, Value *frame", function->id);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        int view = view_of(function->parameter_kinds[i]);
        text_format(out, ", %s %c%u", VIEW_TYPES[view], VIEWS[view], i);
    }
    text_add(out, ")");
}

// A function without loops and calls meets no safe point and cannot recurse.
static bool is_leaf(const Function *function) {
    for (uint32_t i = 0; i < function->length; i++)
        if (function->code[i].op == DO_LOOP ||
            (function->code[i].op >= DO_CALL && function->code[i].op != DO_RETURN))
            return false;
    return true;
}

static void translate_function(Translator *t, const Function *function, Text *out) {
    t->function = function;
    t->may_collect = !is_leaf(function);
    t->views = allocate(function->register_count + 1, 1);
    t->code.count = 0;
    t->index = 0;
    if (t->may_collect)
        expand(t, "if (!enter_function(vm, frame_of_callee)) goto leave; if (unlikely(needs_attention(vm)) "
                  "&& !attend(vm, frame_of_callee)) FAULT");
    for (; t->index < function->length; t->index++) translate_instruction(t);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        t->views[i] &= ~(1 << view_of(function->parameter_kinds[i]));

    signature(function, out);
    text_format(out,
                " {\nValue value = {0}, *frame_of_callee = frame + %u, *statics = vm->statics;\nchar *base = "
                "vm->heap.base;\nuint32_t at;\n",
                function->register_count);
    for (uint32_t reg = 0; reg < function->register_count; reg++)
        for (int view = 0; VIEWS[view]; view++)
            if (t->views[reg] >> view & 1)
                text_format(out, "%s %c%u = 0;\n", VIEW_TYPES[view], VIEWS[view], reg);
    text_format(out, "%s\nfault: at = find_handler(vm, vm->functions[%u], at);\n", t->code.at, function->id);
    for (uint32_t i = 0; i < function->handler_count; i++)
        text_format(out, "if (at == %1$u) goto L%1$u;\n", function->handlers[i].target);
    text_format(out, "leave: %sreturn value;\n}\n", t->may_collect ? "vm->depth_left++; " : "");

    text_format(out, "static void entry%1$u(Vm *vm, Value *frame) { frame[0] = f%1$u_(vm, frame",
                function->id);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        text_format(out, ", frame[%u].%c", i, VIEWS[view_of(function->parameter_kinds[i])]);
    text_add(out, "); }\n");
    free(t->views);
}

void translate_program(const Program *program, const bool *chosen, uint32_t count, Text *out) {
    Translator t = {program, chosen, count};
    text_format(out, "%s#define inline inline __attribute__((always_inline))\n%s#undef inline\n", REDIRECTS,
                native_headers);
    for (uint32_t id = 0; id < count; id++) {
        if (!chosen[id]) continue;
        signature(program->functions.at[id], out);
        text_add(out, ";\n");
    }
    for (uint32_t id = 0; id < count; id++)
        if (chosen[id]) translate_function(&t, program->functions.at[id], out);
    text_format(out, "static const NativeFunction entries[%u] = {\n", count);
    for (uint32_t id = 0; id < count; id++)
        if (chosen[id]) text_format(out, "[%1$u] = entry%1$u,\n", id);
    text_format(out,
                "};\n__attribute__((visibility(\"default\"))) const NativeFunction *link_model(void *const "
                "*imports) {\n%s    return entries;\n}\n",
                CONNECTS);
    vec_free(&t.code);
}

void describe_translator(Text *out) {
    text_format(out, "%s%s", native_translator, native_headers);
    for (size_t i = 0; i < COUNT_OF(BODIES); i++) text_add(out, BODIES[i]);
}
