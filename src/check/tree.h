// What the checker makes of a model: types, their members, and for each method a typed tree. All of
// XL's sugar is gone by then. Trees never change once built, so they may share parts.
//
// Generators and patterns are code that backtracks. A CHOICE offers one more solution each time that
// what follows it fails, a TEST fails, and an EACH fails after its body until nothing is left.
#pragma once

#include "syntax/ast.h"
#include "vm/interpreter.h"

typedef struct Type Type;
typedef struct Method Method;
typedef struct Tree Tree;

// A list in the arena. All zeros is an empty one.
#define LIST(Element)                                                                                        \
    struct {                                                                                                 \
        Element *at;                                                                                         \
        uint32_t count, capacity;                                                                            \
    }

typedef LIST(Tree *) Trees;
typedef LIST(Type *) Types;
typedef LIST(Method *) Methods;

typedef struct Local {
    Name name; // null for a temporary
    Type *type;
    Method *method;
    struct Local *partner; // takes the next register, for the instructions that use two
    struct Plan *plan;     // the pattern that has yet to bind it
    struct Search *search; // the search through a class that binds it, while that could still be narrowed
    uint32_t serial;       // counts the locals as they are made
    bool is_constant;      // final, and made of literals
    int reg;               // 1 + its register while it has one
} Local;

typedef struct {
    Name name;
    Type *owner, *type; // the type is resolved on first use
    Ast *declaration;
    uint32_t flags;
    uint32_t offset;     // or the index of a static
    Method *initializer; // of a static
    uint32_t parameter;  // 1 + its index among the model's parameters, or 0
    Local *captured;     // the variable that a local class keeps in this field
} Field;

typedef enum {
    ROLE_METHOD,
    ROLE_CONSTRUCTOR,
    ROLE_MODULE_CONSTRUCTOR,   // from a module's parameters
    ROLE_DEFAULT_CONSTRUCTOR,  // without parameters
    ROLE_FIELD_INITIALIZERS,   // of an anonymous class
    ROLE_STATIC_INITIALIZER,   // of one field or block
    ROLE_INSTANCE_INITIALIZER, // makes a file's INSTANCE
    ROLE_INSTANTIATION,
    ROLE_EXPRESSION,
} Role;

struct Method {
    Function function;
    Name name;
    Role role;
    Type *owner, *result; // the signature is resolved on first use
    Types parameters;
    Ast *declaration;
    uint32_t flags;
    Field *field; // that it initializes
    Method *overload;
    LIST(Local *) locals; // `this` and the parameters
    Tree *body;
    Methods uses;      // callees, and the initializers of the statics that it reads
    uint32_t selector; // 1 + its selector, once it is called virtually
    bool is_reached, is_checked, is_overridden, is_ordered;
};

typedef struct {
    LIST(Ast *) positions; // parameters of a module, or names
} Pattern;

typedef enum { TYPE_NAMED, TYPE_LINKING, TYPE_LINKED, TYPE_DECLARED } TypeState;

struct Type {
    Class class;
    Kind kind;
    Name name;
    const char *package; // of a built-in class
    Ast *declaration;
    struct Unit *unit;
    TypeState state;
    Type *outer, *super, *element, *array;
    Types interfaces;
    struct Member *members; // by name
    LIST(Field *) fields;
    Methods methods;
    Methods initializers;
    Method *last_block; // of the static ones, which comes after all others
    LIST(Pattern) patterns;
    struct Binding *scope; // where a local class was declared
    Field *outer_instance;
    Field *instance; // INSTANCE, of a file
    bool is_file, is_local, has_outer, is_instantiated;
    bool fills_statics; // its constructor or one of its { } blocks assigns to a static field
    bool is_open;       // a local class that may yet capture more variables
    bool is_incomplete; // a superclass is unknown, so missing members are no news
};

typedef struct {
    bool is_backward; // jumps to it come after it
    int regions;      // the try statements around it
    int position, pending;
} Label;

typedef enum {
    TREE_CONSTANT,  // value
    TREE_LOCAL,     // local
    TREE_FIELD,     // left.field, or a static without left
    TREE_ELEMENT,   // left[right]
    TREE_ASSIGN,    // left = right
    TREE_OPERATION, // opcode with A = extra, or else the result, B = left, C = right, and x, y
    TREE_CONDITION, // opcode jumps if it holds, inverse if not; A = left, B = right, C = extra, and y;
                    // with x, A and B change places
    TREE_NOT,       // left
    TREE_AND,       // left, right
    TREE_OR,
    TREE_IF,       // extra ? left : right, with or without a value
    TREE_CALL,     // method(items); setter if it stands for a property
    TREE_SEQUENCE, // items; the value is the last one's
    TREE_SCOPE,    // left, after which the locals that it introduced are dead
    TREE_CHOICE,   // goes on as often as left holds
    TREE_TEST,     // fails unless left holds
    TREE_EACH,     // runs right for each solution of left
    TREE_OPTIONAL, // the solutions of left, or else right, once
    TREE_LABEL,    // label
    TREE_JUMP,     // to label, if left is absent or holds
    TREE_RETURN,   // left?
    TREE_FALL_OFF, // the end of a method with a result; left returns zero
    TREE_CATCH,    // left; after a fault, which is set aside in local, right
    TREE_FINALLY,  // left, and then right however that ends
} TreeKind;

enum { NO_OPCODE = OPCODE_COUNT };

struct Tree {
    TreeKind kind;
    Pos pos;
    Type *type;
    Tree *left, *right, *extra;
    Trees items;
    union {
        Value value;
        Local *local;
        Field *field;
        Label *label;
        struct {
            Method *method, *setter;
            bool is_virtual;
        };
        struct {
            int opcode, inverse;
            int32_t x, y;
        };
    };
};

// The version of an instruction of the int family, such as DO_ADD_I, for values of this kind.
static inline int opcode_for(int opcode, Kind kind) {
    static const int families[] = {[KIND_LONG] = DO_MOVE_L, DO_MOVE_F, DO_MOVE_D, DO_MOVE_R};
    if (opcode == DO_PUT_I && kind == KIND_REF) return DO_PUT_R;
    return kind < KIND_LONG ? opcode : opcode - DO_MOVE_I + families[kind];
}

// Whether evaluating the tree neither changes a local nor backtracks.
bool leaves_locals_alone(const Tree *tree);
