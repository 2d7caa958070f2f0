// The scene as a viewer draws it: batches of instances, each of one mesh of unit size. docs/workbench.md has
// the layout.
#pragma once

#include "scene/scene.h"
#include "vm/vm.h"

// Appends a scene that was built from the graph as it is, thinned to at most `most_shapes` shapes.
void pack_instances(const Vm *vm, const Scene *scene, size_t most_shapes, Text *packet);

// Appends the length of the JSON, the JSON, and the data at a multiple of 4 bytes.
void text_packet(Text *packet, Text *json, Text *data);
