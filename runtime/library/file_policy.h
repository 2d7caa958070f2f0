// Which files a model may read and write. Every path that a model names goes through policy_resolve.
#pragma once

#include "library/inputs.h"
#include "vm/vm.h"

typedef struct {
    const char *from, *to;
} PathMap;

// The paths are borrowed. Relative ones start in the process's folder.
typedef struct FilePolicy {
    const char *model_folder; // may be read; null if there is none
    const char
        *working_folder; // may be read and written, and is made on the first write; null for the process's
    VEC(const char *) sources; // are never changed
    VEC(const char *) allowed; // may be read and written
    VEC(PathMap) maps;         // the first that fits counts, and its target is allowed
    Inputs *inputs;            // is told what is read
    // Reads from a model's folder that is part of the program; may be null.
    bool (*read_bundled)(const char *model_folder, const char *path, Text *bytes);
} FilePolicy;

typedef enum { ACCESS_READ, ACCESS_WRITE } Access;

// Appends the file's absolute path, free of symbolic links, or refuses. The file need not exist.
// Null stands for a policy that refuses everything.
bool policy_resolve(const FilePolicy *policy, const char *path, Access access, Text *real, Text *error);

// Whether the path belongs to another machine (`C:\...`, `\\server\...`) and no map fits it. Such a file
// is written to the working folder under its last name, and cannot be read.
bool policy_is_foreign(const FilePolicy *policy, const char *path);

// Appends the absolute path of one of the policy's folders.
void policy_folder(const char *folder, Text *path);

// files.c

// policy_resolve for natives: a refusal ends the run, and the user hears where a foreign file goes.
// For writing it makes the working folder.
bool vm_resolve_path(Vm *vm, const char *path, Access access, Text *real);

// Closes the files that the model left open. Call it when a run ends: it refuses if anything was lost.
bool vm_close_files(Vm *vm, Text *error);
