// The graph as a file. Ids count the nodes from 0 in the order in which they are written.
#pragma once

#include "vm/vm.h"

// The root and every node that its outgoing edges reach, one a line.
bool write_jsonl(Vm *vm, const char *path, Text *error);
// The same nodes for Graphviz.
bool write_dot(Vm *vm, const char *path, Text *error);
// The same nodes as a table, with a column for each name of a field.
bool write_node_table(Vm *vm, const char *path, Text *error);

// The tree below the root as a bracketed word: `F(1) [ RU(30) Bud(2, 0.5) ] Bud(1, 1)`.
// Successors beyond a node's first stand in { }.
bool write_word(Vm *vm, const char *path, Text *error);
