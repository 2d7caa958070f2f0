// What a GroIMP project has besides its sources.
#pragma once

#include "vm/vm.h"

// A file, or an object that the project's class $Saved makes.
typedef struct {
    const char *folder; // of the registry, such as "images" or "math/functions"; empty for a nameless text
    const char *name;
    const char *path;  // of a file, within the project
    const char *bytes; // null unless the file is there
    size_t size;
} ProjectItem;

typedef struct Project {
    VEC(ProjectItem) items;
    const Class *saved; // extends $Saved; null if nothing is saved
    bool has_scenery;
} Project;

// The one object of the class `saved`, made on first use, or 0.
Ref project_objects(Vm *vm);
// A node outside the graph that bears the lamps and shapes which were saved beside the RGGRoot, or 0.
// False after a fault.
bool project_scenery(Vm *vm, Ref *scenery);
