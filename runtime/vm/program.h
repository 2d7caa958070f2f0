// A compiled model: classes and bytecode. Simulations only read it, so any number can share one.
#pragma once

#include "base/memory.h"

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

// Names an object or a node by its offset in the heap. 0 is null.
typedef uint32_t Ref;

// Booleans, bytes, shorts and chars are held as `i`.
typedef union {
    int32_t i;
    int64_t l;
    float f;
    double d;
    Ref r;
} Value;

// The numeric kinds are in the order in which they widen.
typedef enum {
    KIND_VOID,
    KIND_BOOLEAN,
    KIND_BYTE,
    KIND_SHORT,
    KIND_CHAR,
    KIND_INT,
    KIND_LONG,
    KIND_FLOAT,
    KIND_DOUBLE,
    KIND_REF,
} Kind;

struct NativeTier;
typedef struct Vm Vm;
typedef struct Class Class;
typedef struct Function Function;

// Fields lie in the order of their declaration, a superclass's first, without padding. Longs and doubles
// take 8 bytes and all others 4. A node's fields follow its links.
typedef struct {
    const char *name;
    uint32_t offset;
    Kind kind;
    bool keeps_nodes; // holds a node or nodes, and is neither final nor transient
    bool is_private;
} FieldInfo;

enum { MAX_OPERANDS = 8 };

struct Class {
    const char *name; // the simple name
    uint32_t id;
    uint32_t size; // of an instance; 0 for arrays, strings and interfaces
    bool is_node, is_interface, is_builtin;
    Kind element_kind; // of an array; KIND_CHAR for String; else KIND_VOID
    const Class *element, *super;
    uint32_t depth;
    const Class **lineage;       // Object at 0, this class at `depth`
    const Class **interfaces;    // inherited ones too; ends with null
    const FieldInfo *fields;     // inherited ones first
    const FieldInfo *parameters; // the fields of its longest pattern
    uint32_t field_count, parameter_count;
    const Function **dispatch; // by selector; null where the class has no such method
    // From the nearest `@Turtle("command", field, ...)` on the class or a superclass.
    const char *command;
    uint32_t operands[MAX_OPERANDS]; // offsets of those fields
};

typedef struct {
    uint16_t op, a, b, c; // the opcode and three registers
    union {
        struct {
            int32_t x, y;
        };
        Value k;
    };
} Instruction;

typedef struct {
    uint16_t reg, kind;
} Argument;

// A fault at an instruction in [start, end) goes on at `target`. Inner handlers come first.
typedef struct {
    uint32_t start, end, target;
} Handler;

// The arguments, `this` first, are frame[0], frame[1], ...; the result goes to frame[0].
typedef void (*NativeFunction)(Vm *vm, Value *frame);

struct Function {
    const char *name;
    uint32_t id;
    bool is_builtin, is_generator;
    uint32_t parameter_count, register_count;
    const uint8_t *parameter_kinds;
    NativeFunction native; // or else the code:
    const Instruction *code;
    const uint32_t *positions; // in the sources, of each instruction
    const Argument *arguments; // of the calls, which index it by y
    const Handler *handlers;
    uint32_t length, argument_count, handler_count;
};

typedef struct {
    const uint16_t *units;
    uint32_t length;
} StringConstant;

typedef struct {
    uint32_t pos, end; // in the sources
} RuleInfo;

// A method of the prelude that is marked `@Hook`, so that C can call it.
typedef struct {
    const char *name;
    uint32_t selector;
} Hook;

// These classes have the same ids in every program.
enum { CLASS_OBJECT, CLASS_STRING, CLASS_NODE, CLASS_ROOT, CLASS_AXIOM, CLASS_SCRATCH };

typedef struct {
    VEC(const Class *) classes;
    VEC(const Function *) functions;
    VEC(StringConstant) strings;
    VEC(RuleInfo) rules; // rule 0 stands for code outside all rules
    VEC(Hook) hooks;
    uint32_t static_count, selector_count;
    bool has_node_fields;
    // Lets a simulation have compiled code: at its start, without a function, and then now and again
    // while the interpreter is busy with one.
    void (*tick)(struct NativeTier *tier, Vm *vm, const Function *function);
    struct NativeTier *tier;
} Program;

bool class_converts(const Class *from, const Class *to);

static inline bool class_extends(const Class *class, const Class *base) {
    return class->depth >= base->depth && class->lineage[base->depth] == base;
}

// The most derived field of that name, or null.
const FieldInfo *class_field(const Class *class, const char *name);

// The class's version of a hook, or null if it has none.
const Function *class_hook(const Program *program, const Class *class, const char *name);

// Bytes of an element of an array.
static inline uint32_t element_size(Kind kind) {
    return kind <= KIND_BYTE ? 1 : kind == KIND_CHAR ? 2 : kind == KIND_LONG || kind == KIND_DOUBLE ? 8 : 4;
}

static inline uint32_t field_size(Kind kind) { return kind == KIND_LONG || kind == KIND_DOUBLE ? 8 : 4; }
