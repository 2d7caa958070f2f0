// The files of field data that a model loads whole.
#pragma once

#include "library/arguments.h"

enum { MAX_DATA_FILE_SIZE = 512 << 20 };

typedef struct {
    Text path; // as the model names it
    Text bytes;
    Text error; // the cause of what is wrong with them
    int line;   // of that, or 0
} DataFile;

// Reads the file through the policy. False after a fault. Close it in either case.
bool data_file_open(Vm *vm, Ref path, DataFile *file);
// Raises an IOException with the path and the line if there is an error.
void data_file_close(Vm *vm, DataFile *file);
