// Executes any right side: the compiled code names what was matched, then each item in turn.
#pragma once

#include "vm/vm.h"

typedef enum {
    PRODUCE_REPLACING, // ==>
    PRODUCE_GRAPH,     // ==>>
    PRODUCE_FREE,      // makeGraph ==>
    PRODUCE_WORD,      // an instantiation rule
} ProductionKind;

// The brackets of an instantiated word. No reference is this small.
enum { WORD_OPEN = 1, WORD_CLOSE = 2 };

typedef struct {
    Ref node;
    bool is_new;     // nothing but this production knows it, so it can be linked at once
    bool is_opened;  // a bracket has just opened behind it
    bool is_leading; // in a bracket that no node comes before
} Tip;

typedef struct {
    ProductionKind kind;
    Ref in, out;
    Tip tip, first, last;
    int32_t in_mask, out_mask;
    bool is_separated, is_cut, is_interpretive, is_finished;
    bool has_drawn;
    float chance;                      // what ruleProbability has left of its draw
    size_t changes, matches, brackets; // where its entries start
} Production;

// Productions nest, since a right side may call a method with rules.
void producer_begin(Vm *vm, ProductionKind kind, Ref in, Ref out);
// The innermost one, or null.
Production *producer_current(Vm *vm);
void producer_match_node(Vm *vm, Ref node);
void producer_match_edge(Vm *vm, Ref from, Ref to, int32_t mask, Way way);
// Joins a node to the one before. Without bits the edge is the one that a blank stands for.
void producer_add(Vm *vm, Ref node, int32_t bits, Way way);
void producer_open(Vm *vm);
void producer_close(Vm *vm);
void producer_separate(Vm *vm);
// Records what the match deletes, and the embedding.
void producer_finish(Vm *vm);
// Ends the production. One that was not finished leaves no change.
void producer_end(Vm *vm);

void producer_mark(Vm *vm);
void producer_free(Vm *vm);

// Runs the node's instantiation rule, if it has one, and appends the word to vm->pinned.
// Returns false after a fault.
bool instantiate(Vm *vm, Ref node);
