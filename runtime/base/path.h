// Names of files, and folders as wholes.
#pragma once

#include <stdbool.h>

// In lower case and without the dot; empty if there is none.
const char *extension_of(const char *path, char buffer[static 16]);
// `extension` is in lower case and without the dot.
bool has_extension(const char *path, const char *extension);

// Whether the names are equal, or lead to one regular file.
bool is_same_file(const char *path, const char *other);

// Removes as much of it as it can, and follows no links.
void remove_folder(const char *path);
