// A pattern as a small graph of vertices, with the steps that bind and test them. pattern.c reads it
// in textual order; plan.c finds an order in which to run the steps.
#pragma once

#include "check/checker.h"

typedef struct Plan Plan;

typedef struct Vertex {
    Tree *node;                    // its local
    Tree *value;                   // what the node wraps, if the pattern asks for that
    Types types;                   // that the node must have
    Local *variable;               // that it stands for, if it is bound outside
    LIST(struct Vertex *) aliases; // those that it may equal
    bool is_given;                 // by a step, not by a search
    bool ends_option;              // so nothing else can bind it
    bool is_written;               // a node pattern stands for it, not just the end of an edge
    bool is_context;
} Vertex;

typedef enum {
    STEP_CODE,      // tree
    STEP_GIVE,      // `to` is the value of tree
    STEP_CONDITION, // tree; these keep their order
    STEP_EDGE,      // tree is the mask
    STEP_PATH,      // tree generates the nodes that `from` leads to
    STEP_CLOSURE,
    STEP_OPTION,
} StepKind;

typedef LIST(Local *) Locals;

typedef struct {
    StepKind kind;
    Vertex *from, *to;
    Tree *tree, *most; // a closure repeats from tree to most times
    Way way;
    Plan *body, *stop;
    Locals needs, gives;
    uint32_t flags; // of an option
    bool is_done, has_effects;
    bool is_block;        // code in braces, which later conditions wait for
    bool follows_effects; // of a condition: it or something before it has effects
    bool never_stays;     // a path that gives neither null nor the node that it starts from
} Step;

// A search through a class, whose code may yet be exchanged for a narrower one.
typedef struct Search {
    Tree *code, *node;
    Type *type;

    Locals unbound;       // when it starts
    uint32_t last_serial; // of the locals that existed by then
} Search;

struct Plan {
    LIST(Vertex *) vertices;
    LIST(Step *) steps;
    Locals locals; // all that it binds
    Vertex *start, *end;
    Plan *outer; // of an option, whose vertices are distinct from those around
    bool is_injective, deletes;
};

// The code that finds the matches. `entry`, if any, is one of the plan's vertices and has the value `node`.
Tree *schedule(Checker *c, Plan *plan, Vertex *entry, Tree *node);
