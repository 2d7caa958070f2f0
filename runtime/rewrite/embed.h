// The parts of a derivation that move edges from old nodes to their heirs.
#pragma once

#include "vm/vm.h"

typedef struct {
    Vm *vm;
    Graph *graph;
    VEC(Ref) rehung; // old nodes with a new parent, which may have closed a cycle
} Derivation;

void derivation_connect(Derivation *derivation, Ref from, Ref to, int32_t bits);
// Takes a deleted node out of the graph.
void derivation_remove(Derivation *derivation, Ref node);

// Brackets, splices, moves and copies, one by one on the live graph.
void embed_in_order(Derivation *derivation, const Change *change);
// Replacements and redirections, with the result that they would have if all happened at one time.
void embed_together(Derivation *derivation);
