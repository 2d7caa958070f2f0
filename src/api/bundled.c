#include "api/bundled.h"

#include <string.h>

#include "api/handles.h"

static bool is_model_called(const char *path, const char *name) {
    const char *extension = extension_of(path, (char[16]){0}), *last = basename(path);
    size_t length = strlen(name);
    return (!strcmp(extension, "rgg") || !strcmp(extension, "lsys")) && !strncasecmp(last, name, length) &&
           (!last[length] || last + length == strrchr(last, '.'));
}

const BundledFile *bundled_find(const char *name) {
    const BundledFile *found = NULL;
    // The last one wins, so that models/ comes before the course.
    for (const BundledFile *file = bundled_files; file->name; file++)
        if (!strcmp(file->name, name) || is_model_called(file->name, name)) found = file;
    return found;
}
