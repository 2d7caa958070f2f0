// Parallel rewriting. Matches read the old graph and record changes; a derivation applies them.
// New nodes are linked to each other at once, since nothing can find them yet.
#pragma once

#include "graph/graph.h"

enum {
    MODE_SHUFFLED = 1,
    MODE_SEQUENTIAL = 2,
    MODE_INTERPRETIVE = 4,
    MODE_EXCLUDE_DELETED = 8,
    MODE_DEFAULT = MODE_EXCLUDE_DELETED,
};

// The common change: one node gives way to a chain of new nodes.
typedef struct {
    Ref old, first, last;
} Replacement;

typedef enum {
    CHANGE_NONE,
    CHANGE_MATCH,   // starts the changes of one match, in the shuffled mode
    CHANGE_BRACKET, // b becomes a branch of a's parent
    CHANGE_SPLICE,  // b's outgoing edges move to a's parent
    CHANGE_EXCISE,  // a splice of the one node a, which is deleted
    CHANGE_UNMATCH, // a matched edge goes before the embedding could take it along
    CHANGE_MOVE_IN, // a's edges with these bits move, or are copied, to b
    CHANGE_MOVE_OUT,
    CHANGE_COPY_IN,
    CHANGE_COPY_OUT,
    CHANGE_REDIRECT_IN, // the embedding: like a move, but all at one time
    CHANGE_REDIRECT_OUT,
    CHANGE_DISCONNECT,
    CHANGE_CONNECT,
    CHANGE_CONNECT_ONCE, // unless there is such an edge either way
    CHANGE_DELETE,
    CHANGE_RELEASE,     // a was consumed, but stays
    CHANGE_INTERPRETED, // an interpretive rule made a to b, and the first `bits` children of b
} ChangeKind;

typedef struct {
    Ref a, b;
    int32_t bits;
    uint8_t kind;
    bool is_new; // b was made by this match
} Change;

typedef enum {
    DEFER_SET,
    DEFER_ADD,
    DEFER_SUBTRACT,
    DEFER_MULTIPLY,
    DEFER_DIVIDE,
    DEFER_AND,
    DEFER_OR,
    DEFER_XOR
} Deferral;

typedef struct {
    Value value;
    Ref node;
    uint16_t offset;
    uint8_t kind, deferral;
} Assignment;

typedef struct {
    uint64_t matches, nodes;
    double seconds;
} RuleCount;

typedef struct {
    int32_t mode;
    bool is_plain; // no shortcuts, for tests that compare both ways
    bool is_usual; // the default mode, with shortcuts
    // A rule within a rule takes no shortcuts: the outer one may yet take its changes back, or replace the
    // same node.
    bool is_nested;
    bool is_timed;
    uint64_t matches; // ever
    VEC(Replacement) replacements;
    VEC(Change) changes;
    VEC(Assignment) assignments;
    Map contested; // nodes that several matches embed into
    VEC(Ref) draft_pages;
    size_t draft_pages_used;
    bool has_drafts;
    uint32_t renewing;       // the rule that last began to overwrite nodes
    size_t kept_assignments; // those from before the first candidate
    uint32_t candidates;     // matches since the last derivation, in the sequential modes
    VEC(Change) interpreted;
    bool removes_interpreted;
    uint64_t derivations;  // that changed something
    VEC(RuleCount) counts; // by rule
    RuleCount counted;     // the totals when the running rule took over
    struct Producer *producer;
} Rewriter;

void rewriter_init(Vm *vm, bool is_plain);
void rewriter_free(Vm *vm);
void rewrite_set_mode(Vm *vm, int32_t mode);
// Charges what follows to `rule`. Passing the result goes back to the rule that ran before.
uint32_t rewrite_enter_rule(Vm *vm, uint32_t rule);
// Whether a match is to be applied, in a mode other than the default.
bool rewrite_accept(Vm *vm);
void rewrite_record(Vm *vm, Change change);
// Records one match's embedding. Either change may be CHANGE_NONE; one without b drops the edges.
void rewrite_redirect(Vm *vm, Change in, Change out);
void rewrite_delete(Vm *vm, Ref node);
// Without `first`, the node is spliced out.
void rewrite_replace_slowly(Vm *vm, Ref old, Ref first, Ref last);
// Records that the piece from `first` to `last` goes in front of `in`.
void rewrite_interpret(Vm *vm, Ref in, Ref first, Ref last, bool is_new);
void rewrite_defer(Vm *vm, Assignment assignment);
// Forgets the changes from index `from` on.
void rewrite_retract(Vm *vm, size_t from);

// Applies all recorded changes. Returns whether there were any.
bool derive(Vm *vm);
// Starts again from a root and an axiom.
void rewrite_reset(Vm *vm);
