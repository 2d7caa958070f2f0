// The state of a depth-first search that follows every path but meets no node twice on one. It lives in
// the heap, so a search that is left early needs no clean-up. Growing moves it: keep what is returned.
#pragma once

#include "vm/vm.h"

Ref walk_start(Vm *vm, Ref node);
// Goes to the next node, or returns 0. The nodes that were pushed last come first, in their order.
Ref walk_next(Vm *vm, Ref walk);
// Offers a node one step beyond the current one.
Ref walk_push(Vm *vm, Ref walk, Ref node);
// Steps from the start to the current node.
int32_t walk_depth(const Vm *vm, Ref walk);

// The next node of class `id` along successor and branch edges from `top`: either the nearest on each
// path below it, or all from `top` on, the last sibling first. `*walk` starts as 0.
Ref walk_next_below(Vm *vm, Ref top, uint32_t id, bool nearest, Ref *walk);
