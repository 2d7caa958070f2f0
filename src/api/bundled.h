// The example models and the course, which are part of the program so that they are there in any folder.
#pragma once

#include "base/text.h"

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
// The same for a model that a user asks for. The refusal offers the nearest name.
const BundledFile *bundled_model(const char *name, Text *error);

// A path such as "@spruce" means a bundled file, unless a file on disk is called so.
bool is_bundled_path(const char *path);
// Appends the bundled file `name` of a folder such as "@models/". False if there is none.
bool bundled_read(const char *folder, const char *name, Text *bytes);
