#include "api/bundled.h"

#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/suggestion.h"

static bool is_model(const char *path) {
    const char *extension = extension_of(path, (char[16]){0});
    return !strcmp(extension, "rgg") || !strcmp(extension, "lsys");
}

static bool is_model_called(const char *path, const char *name) {
    const char *last = basename(path);
    size_t length = strlen(name);
    return is_model(path) && !strncasecmp(last, name, length) &&
           (!last[length] || last + length == strrchr(last, '.'));
}

const BundledFile *bundled_find(const char *name) {
    const BundledFile *found = NULL;
    // The last one wins, so that models/ comes before the course.
    for (const BundledFile *file = bundled_files; file->name; file++)
        if (!strcmp(file->name, name) || is_model_called(file->name, name)) found = file;
    return found;
}

const BundledFile *bundled_model(const char *name, Text *error) {
    const BundledFile *found = bundled_find(name);
    if (found && is_model(found->name)) return found;
    Arena arena = {0};
    Suggestion suggestion = {.wanted = arena_string(&arena, name, strcspn(name, "."))};
    Text all = {0};
    for (const BundledFile *file = bundled_files; file->name; file++) {
        if (!is_model(file->name)) continue;
        const char *last = basename(file->name), *stem = arena_string(&arena, last, strcspn(last, "."));
        suggest(&suggestion, stem);
        if (!strncmp(file->name, "models/", strlen("models/")))
            text_format(&all, "%s%s", all.count ? ", " : "", bundled_find(stem) == file ? stem : last);
    }
    if (suggestion.best)
        refuse(error, "no bundled model is called `%s`; did you mean %s?", name, suggestion.best);
    else
        refuse(error, "no bundled model is called `%s`; there are %s", name, text_string(&all));
    vec_free(&all);
    arena_free(&arena);
    return NULL;
}

bool is_bundled_path(const char *path) { return path[0] == '@' && access(path, F_OK) != 0; }

bool bundled_read(const char *folder, const char *name, Text *bytes) {
    if (!is_bundled_path(folder)) return false;
    Text path = {0};
    text_format(&path, "%s%s", folder + 1, name);
    const BundledFile *file = bundled_find(path.at);
    if (file) text_append(bytes, file->text, file->size);
    vec_free(&path);
    return file;
}
