// Paints a scene by a field of its nodes.
#pragma once

#include "scene/scene.h"
#include "vm/vm.h"

// Refuses a name that no class of nodes has as a number or a boolean, and says which one is near.
bool check_color_field(const Vm *vm, const char *field, Text *error);

// `scene` must have been built from the graph as it is. Shapes without a finite value become gray; if that is
// all of them, the scene gets no legend and the result is false.
bool color_scene_by(const Vm *vm, const char *field, Scene *scene);
