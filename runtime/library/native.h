// The C side of the built-in library. The classes are declared in XL, in prelude/; a method that is
// `native` there is found here as "Class.method", so native methods are never overloaded.
#pragma once

#include "vm/vm.h"

typedef struct {
    const char *name;
    NativeFunction function;
} Native;

// One top-level class of the prelude. The build cuts the files up, so that a model pays only for the
// classes that it uses.
typedef struct {
    const char *name, *package, *path;
    int line;
    const char *text;
    size_t length;
    const char *implicit_names; // between blanks, if its static members are visible in every model
} PreludeClass;

// Sorted by name.
extern const PreludeClass prelude_classes[];
extern const size_t prelude_class_count;

// Every `const Native NAME_natives[]` of the library, each ending with {0}. The build collects them.
extern const Native *const native_tables[];
