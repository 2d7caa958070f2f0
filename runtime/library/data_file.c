#include "library/data_file.h"

#include <unistd.h>

#include "base/decode.h"
#include "library/file_policy.h"

// As with any model's folder, a file in the working folder comes first.
static bool read_bundled(const FilePolicy *policy, const char *real, DataFile *file) {
    return policy->read_bundled && access(real, F_OK) != 0 &&
           policy->read_bundled(policy->model_folder, file->path.at, &file->bytes);
}

bool data_file_open(Vm *vm, Ref path, DataFile *file) {
    *file = (DataFile){0};
    if (!is_given(vm, path)) return false;
    file->path = text_from(vm, path);
    Text real = {0}, error = {0};
    if (vm_resolve_path(vm, file->path.at, ACCESS_READ, &real) &&
        !read_bundled(vm->host.files, real.at, file) &&
        !read_file(real.at, MAX_DATA_FILE_SIZE, &file->bytes, &error))
        raise_text(vm, FAULT_FILE_NOT_FOUND, &error);
    vec_free(&real);
    return !vm->fault.kind;
}

void data_file_close(Vm *vm, DataFile *file) {
    if (file->error.count && file->line)
        vm_raise(vm, FAULT_IO, "%s:%d: %s", file->path.at, file->line, file->error.at);
    else if (file->error.count)
        vm_raise(vm, FAULT_IO, "%s: %s", file->path.at, file->error.at);
    vec_free(&file->path);
    vec_free(&file->bytes);
    vec_free(&file->error);
}
