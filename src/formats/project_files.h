// The files of a project, in a folder or a zip archive. An archive is only ever read into memory.
#pragma once

#include "base/text.h"

enum { MAX_PROJECT_MEGABYTES = 512, MAX_PROJECT_FILES = 50000 };

typedef VEC(const char *) Paths;

// Start with the arena, which holds all paths, and `place`.
typedef struct {
    Arena *arena;
    const char *place; // the folder or the archive, with a slash at the end; empty for the current folder
    struct zip *archive;
    Paths entries; // of the archive, by index
    size_t read;   // bytes so far
} ProjectFiles;

// The bytes must last until project_files_close.
bool project_files_unzip(ProjectFiles *files, const char *bytes, size_t size, Text *error);
void project_files_close(ProjectFiles *files);

// Lists the files at any depth in the order of their paths, without hidden ones.
bool project_files_list(ProjectFiles *files, Paths *paths, Text *error);
// The path as it is really spelt, whatever letter case and separators are given. Null if the file is missing
// or lies outside the project.
const char *project_files_find(ProjectFiles *files, const char *path);
// Appends a file that was listed or found.
bool project_files_read(ProjectFiles *files, const char *path, size_t limit, Text *bytes, Text *error);
