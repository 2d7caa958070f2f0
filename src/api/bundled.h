// The example models and the course, which are part of the program so that they are there in any folder.
#pragma once

#include <stddef.h>

typedef struct {
    const char *name; // as in the sources: "models/spruce.rgg", "docs/tutorial/01-first-rule.md"
    const char *text; // followed by a zero
    size_t size;
} BundledFile;

// Sorted by name; ends with {0}. Besides models it has their data and the lessons.
extern const BundledFile bundled_files[];

// The file of that name. In any letter case, and without folder or extension, it means a model: "spruce".
// Null if there is none.
const BundledFile *bundled_find(const char *name);
