// One running model, and what native functions need of it.
#pragma once

#include "base/random.h"
#include "base/text.h"
#include "rewrite/rewrite.h"

// What the program that embeds a simulation provides.
typedef struct {
    void *context;
    void (*print)(void *context, const char *text, size_t length); // the model's standard output
    void (*notice)(void *context, const char *line);               // messages for the user, as whole lines
    // Writes the scene, as the path's extension says. A size of 0 is the default.
    bool (*export)(Vm *vm, const char *path, int width, int height, Text *error);
    // Called when a parameter has got its declared value. `instance` is null for a static one.
    void (*override)(Vm *vm, uint32_t parameter, Ref instance);
    // Takes one value of an expression: a node, or else text, with its number or NaN.
    void (*result)(Vm *vm, const char *text, double number, Ref node);
    void *owner; // for those three
    int64_t seed;
    int threads;
    size_t max_nodes, max_memory;
    bool is_plain; // no shortcuts or caches, for tests that compare both ways
    const struct FilePolicy *files;
    const struct Project *project;
} Host;

// Faults that a model can catch become the exception of the same name.
typedef enum {
    FAULT_NONE,
    FAULT_THROWN, // an object that the model threw
    FAULT_NULL_POINTER,
    FAULT_ARRAY_INDEX,
    FAULT_ARITHMETIC,
    FAULT_CLASS_CAST,
    FAULT_NEGATIVE_ARRAY_SIZE,
    FAULT_ILLEGAL_ARGUMENT,
    FAULT_ILLEGAL_STATE,
    FAULT_NUMBER_FORMAT,
    FAULT_IO,
    FAULT_FILE_NOT_FOUND,
    // These end the run whatever the model catches.
    FAULT_FATAL,
    FAULT_CANCELLED,
    FAULT_EXIT, // System.exit, with the status in Vm.exit_status
} FaultKind;

typedef struct {
    const Function *function;
    uint32_t pos;
} Call;

typedef struct {
    FaultKind kind;
    Ref thrown;
    uint32_t rule;
    Text message;
    VEC(Call) trace; // innermost first
} Fault;

// State that one part of the library keeps for each simulation. Declare it as a static constant.
typedef struct {
    size_t size;
    void (*release)(void *state);      // may be null
    void (*mark)(Vm *vm, void *state); // calls vm_mark on the references that it keeps; may be null
} Part;

typedef struct {
    const Part *part;
    void *state;
} PartState;

typedef struct {
    Ref owner;
    void *data;
    void (*release)(void *data);
} Attachment;

// A result of one of Math's costly functions. Organs of one age tend to ask for the same.
typedef struct {
    uint64_t x, y;
    double result;
} Recent;

enum { RECENT_COUNT = 64 };

struct Vm {
    Heap heap;
    Graph graph;
    Rewriter rewriter;
    const Program *program;
    const Class *const *classes;
    const Function *const *functions;
    NativeFunction *entries; // by function id: its native or compiled code, or null to interpret it
    uint32_t *heat;          // by function id: its calls and loop passes in the interpreter
    int generation;          // of the compiled code in `entries`
    Value *statics;
    Ref *strings; // the constants, made on first use
    Value *stack, *top, *stack_end;
    int32_t depth_left;
    const char *machine_stack_end; // calls may go on down to here
    Recent recent[RECENT_COUNT];
    Fault fault;
    VEC(Fault) suspended; // while a catch or finally clause runs
    Host host;
    Random random; // the model's stream
    uint32_t static_count, string_count, entry_count;
    bool is_stopped; // the model called stop()
    int exit_status;
    VEC(Ref) pinned; // push here what C keeps across a call into the model, and pop it afterwards
    VEC(PartState) parts;
    Map identities, extras, attachment_index;
    uint32_t last_identity;
    VEC(Attachment) attachments;
    struct Collector *collector; // during a collection
};

// vm.c

// `vm` must be all zeros, and must not move.
void vm_init(Vm *vm, const Program *program, const Host *host);
void vm_free(Vm *vm);
// Catches up with what has been compiled into the program since.
void vm_admit(Vm *vm);

// Starts a fault. The native function must return at once.
void vm_raise(Vm *vm, FaultKind kind, const char *format, ...) __attribute__((format(printf, 3, 4)));
void fault_free(Fault *fault);
// Whether the run is to end, for long work in C. Any thread may ask.
bool vm_is_cancelled(const void *vm);
// Starts the fault if so.
bool vm_raise_if_cancelled(Vm *vm);
void vm_notice(Vm *vm, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The part's state in this simulation, all zeros at first.
void *vm_part(Vm *vm, const Part *part);
// Gives an object C data, in place of any that it had, which is released when the object is collected
// or the simulation ends. `bytes` is roughly its size.
void vm_attach(Vm *vm, Ref owner, void *data, void (*release)(void *data), size_t bytes);
void *vm_attached(const Vm *vm, Ref owner);
// A number from 1 that stays with the object. Unlike its reference, it is the same in every run.
uint32_t vm_identity(Vm *vm, Ref object);

// interpreter.c

// Calls into the model. `arguments` has `this` first; `result` may be null. Returns false after a fault,
// which stays in vm->fault: a native function then just returns. Garbage may be collected meanwhile.
bool vm_call(Vm *vm, const Function *function, const Value *arguments, Value *result);

// collector.c: runs only at safe points of the model's code, never within a native function.

void vm_collect(Vm *vm);
void vm_mark(Vm *vm, uint32_t word);

// objects.c: objects, arrays and strings.

// The field or element of C type `Type` at `offset`. Use Long4 and Double4 for the 8-byte kinds, and
// store references with vm_store.
#define AT(vm, Type, ref, offset) (*(Type *)((vm)->heap.base + (ref) + (offset)))
// The elements of an array: int8_t for boolean and byte, uint16_t for char and String, int32_t for short.
#define ELEMENTS(vm, Type, array) (&AT(vm, Type, array, ARRAY_HEADER))

static inline const Class *class_of(const Vm *vm, Ref ref) { return page_of(&vm->heap, ref)->class; }
static inline int32_t length_of(const Vm *vm, Ref array) { return AT(vm, int32_t, array, 0); }

static inline void vm_store(Vm *vm, Ref object, size_t offset, Ref value) {
    AT(vm, Ref, object, offset) = value;
    if (!value) return;
    page_of(&vm->heap, object)->holds_refs = true;
    if (page_of(&vm->heap, value)->is_node) node_hold(&vm->graph, value);
}

// A field of any kind.
Value vm_load(const Vm *vm, Ref object, uint32_t offset, Kind kind);
void vm_save(Vm *vm, Ref object, uint32_t offset, Kind kind, Value value);
// An instance on which no constructor has run.
Ref vm_new(Vm *vm, const Class *class);
// A shallow copy; that of a node has no edges.
Ref vm_clone(Vm *vm, Ref object);
// A String is laid out like a char[].
Ref vm_string_of_units(Vm *vm, const uint16_t *units, size_t length);
Ref vm_string(Vm *vm, const char *utf8, size_t length);
// Appends a String as UTF-8; null gives "null".
void vm_text(const Vm *vm, Ref string, Text *out);
