// Nodes and their fields as text.
#pragma once

#include "turtle/census.h"
#include "vm/vm.h"

// A field as it stands in a word: a number, a quoted string, a tuple or array in ( ) or { }, else a class's
// name.
void text_field(Text *text, const Vm *vm, Ref node, const FieldInfo *field);
// A field in JSON, where a node is {"node":id}, and NaN and the infinities are strings.
void json_field(Text *text, const Vm *vm, const Census *census, Ref node, const FieldInfo *field);
void json_number(Text *text, double value, Kind kind);

// `F(1)`, `Bud(2, 0.5)`, `AdjustLU`.
void text_node(Text *text, const Vm *vm, Ref node);

// The name of one bit of an edge.
void text_edge_kind(Text *text, int bit);
