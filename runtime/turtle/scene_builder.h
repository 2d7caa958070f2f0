// Turns the graph into a flat scene.
#pragma once

#include "scene/scene.h"
#include "vm/vm.h"

// Picks among the shaders of an AlgorithmSwitchShader. Only a scene for flux has spectra.
typedef enum { PURPOSE_DISPLAY, PURPOSE_LIGHT, PURPOSE_FLUX } ScenePurpose;

// Runs the instantiation rules. The `node` of a shape, lamp or sensor is the reference of the node that is,
// or instantiates, it. Returns false, with an empty scene, after a fault, which stays in vm->fault.
bool scene_build(Vm *vm, ScenePurpose purpose, Scene *scene);
