// The natives of java.io, all behind the file policy.
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <utlist.h>

#include "base/decode.h"
#include "library/arguments.h"
#include "library/file_policy.h"

enum {
    READ_LIMIT = 256 << 20,
    // Makes the collector close forgotten writers long before the descriptors run out.
    WRITER_WEIGHT = 256 << 10,
};

typedef struct Writer {
    FILE *file; // null once it is closed
    char *path;
    struct Files *files;
    struct Writer *prev, *next;
} Writer;

typedef struct Files {
    Writer *open;
    Text loss; // the first failure to write
    VEC(char *) told;
} Files;

static void note_loss(Writer *writer) {
    Text *loss = &writer->files->loss;
    if (!loss->count) refuse(loss, "cannot write %s: %s", writer->path, strerror(errno));
}

static void writer_close(Writer *writer) {
    if (!writer->file) return;
    if (fclose(writer->file) != 0) note_loss(writer);
    writer->file = NULL;
    DL_DELETE(writer->files->open, writer);
}

static void writer_release(void *data) {
    Writer *writer = data;
    writer_close(writer);
    free(writer->path);
    free(writer);
}

static void files_release(void *state) {
    Files *files = state;
    while (files->open) writer_close(files->open);
    vec_each (notice, &files->told) free(*notice);
    vec_free(&files->told);
    vec_free(&files->loss);
}

static const Part FILES = {sizeof(Files), files_release};

bool vm_close_files(Vm *vm, Text *error) {
    Files *files = vm_part(vm, &FILES);
    while (files->open) writer_close(files->open);
    return !files->loss.count || refuse(error, "%s", files->loss.at);
}

// Models catch IOException and go on, so lost output has to end the run to be noticed.
static void raise_any_loss(Vm *vm) {
    Files *files = vm_part(vm, &FILES);
    if (files->loss.count) raise_text(vm, FAULT_FATAL, &files->loss);
}

// A step that repeats should not repeat its notices. Frees the text.
static void tell_once(Vm *vm, Text *notice) {
    enum { MOST_NOTICES = 100 };
    Files *files = vm_part(vm, &FILES);
    bool is_new = files->told.count < MOST_NOTICES;
    vec_each (told, &files->told) is_new &= strcmp(*told, notice->at) != 0;
    if (is_new) {
        vm_notice(vm, "%s", notice->at);
        vec_push(&files->told, copy_string(notice->at));
    }
    vec_free(notice);
}

// Makes the folders that lead to an absolute path.
static void make_parents(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

static bool look_up(const FilePolicy *policy, const char *path, Access access, struct stat *status,
                    Text *error) {
    Text real = {0};
    bool exists = policy_resolve(policy, path, access, &real, error) && stat(real.at, status) == 0;
    vec_free(&real);
    return exists;
}

// Makes the working folder, and in it the file's folder if the model can see that elsewhere for reading.
static void prepare_folders(const FilePolicy *policy, const char *path, char *real) {
    Text folder = {0}, error = {0};
    struct stat status;
    policy_folder(policy->working_folder, &folder);
    text_add(&folder, "/");
    if (!strncmp(real, folder.at, folder.count)) make_parents(folder.at);
    folder.count = 0;
    text_format(&folder, "%s/..", path);
    if (look_up(policy, folder.at, ACCESS_READ, &status, &error)) make_parents(real);
    vec_free(&folder);
    vec_free(&error);
}

bool vm_resolve_path(Vm *vm, const char *path, Access access, Text *real) {
    Text message = {0};
    size_t start = real->count;
    if (!policy_resolve(vm->host.files, path, access, real, &message)) {
        raise_text(vm, FAULT_FATAL, &message);
        return false;
    }
    if (access == ACCESS_WRITE)
        prepare_folders(vm->host.files, path, real->at + start);
    else
        inputs_add(vm->host.files->inputs, real->at + start);
    if (policy_is_foreign(vm->host.files, path)) {
        text_format(&message,
                    "\"%s\" is a path on a Windows machine, so the file goes to %s; --map-path FROM=TO "
                    "chooses another place",
                    path, real->at + start);
        tell_once(vm, &message);
    }
    return true;
}

static bool resolve_argument(Vm *vm, Value path, Access access, Text *real) {
    if (!is_given(vm, path.r)) return false;
    Text text = text_from(vm, path.r);
    bool is_granted = vm_resolve_path(vm, text.at, access, real);
    vec_free(&text);
    return is_granted;
}

static void raise_not_found(Vm *vm, Value path) {
    const char *cause = strerror(errno);
    Text text = text_from(vm, path.r);
    text_format(&text, " (%s)", cause);
    raise_text(vm, FAULT_FILE_NOT_FOUND, &text);
}

static bool is_readable_file(const char *real) {
    struct stat status;
    if (stat(real, &status) != 0) return false;
    errno = EISDIR;
    return !S_ISDIR(status.st_mode);
}

static Ref bytes_from(Vm *vm, Ref prototype, const Text *text) {
    Ref bytes = heap_new_array(&vm->heap, class_of(vm, prototype), text->count);
    if (text->count) memcpy(ELEMENTS(vm, char, bytes), text->at, text->count);
    return bytes;
}

static void files_read(Vm *vm, Value *frame) {
    Text real = {0}, bytes = {0}, error = {0};
    if (!resolve_argument(vm, frame[0], ACCESS_READ, &real)) return;
    if (!is_readable_file(real.at))
        raise_not_found(vm, frame[0]);
    else if (!read_file(real.at, READ_LIMIT, &bytes, &error))
        raise_text(vm, FAULT_FATAL, &error);
    else
        frame[0].r = bytes_from(vm, frame[1].r, &bytes);
    vec_free(&real);
    vec_free(&bytes);
}

// The same numbers as in $Files.
enum { IS_ABSENT, IS_FILE, IS_FOLDER };

// Asking is no offence: what the model may not read is not there, and the user hears why.
static int probe(Vm *vm, Value path, struct stat *status) {
    Text text = text_from(vm, path.r), error = {0};
    bool is_foreign = policy_is_foreign(vm->host.files, text.at);
    bool exists = look_up(vm->host.files, text.at, is_foreign ? ACCESS_WRITE : ACCESS_READ, status, &error);
    if (!exists && is_foreign && !error.count) look_up(vm->host.files, text.at, ACCESS_READ, status, &error);
    if (error.count) tell_once(vm, &error);
    vec_free(&text);
    return !exists ? IS_ABSENT : S_ISDIR(status->st_mode) ? IS_FOLDER : IS_FILE;
}

static void files_kind(Vm *vm, Value *frame) { frame[0].i = probe(vm, frame[0], &(struct stat){0}); }

static void files_size(Vm *vm, Value *frame) {
    struct stat status;
    frame[0].l = probe(vm, frame[0], &status) == IS_ABSENT ? 0 : status.st_size;
}

static int compare_names(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}
static int is_member(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static void files_list(Vm *vm, Value *frame) {
    Text real = {0}, names = {0};
    if (!resolve_argument(vm, frame[0], ACCESS_READ, &real)) return;
    struct dirent **entries = NULL;
    int count = scandir(real.at, &entries, is_member, compare_names);
    for (int i = 0; i < count; i++) {
        text_format(&names, "%s/", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    vec_free(&real);
    frame[0].r = count < 0 ? 0 : string_from(vm, &names);
}

static void files_is_foreign(Vm *vm, Value *frame) {
    Text path = text_from(vm, frame[0].r);
    frame[0].i = policy_is_foreign(vm->host.files, path.at);
    vec_free(&path);
}

static void files_make_folder(Vm *vm, Value *frame) {
    Text real = {0};
    if (!resolve_argument(vm, frame[0], ACCESS_WRITE, &real)) return;
    if (frame[1].i) make_parents(real.at);
    frame[0].i = mkdir(real.at, 0777) == 0;
    vec_free(&real);
}

static void files_delete(Vm *vm, Value *frame) {
    Text real = {0};
    if (resolve_argument(vm, frame[0], ACCESS_WRITE, &real)) frame[0].i = remove(real.at) == 0;
    vec_free(&real);
}

static void files_rename(Vm *vm, Value *frame) {
    Text from = {0}, to = {0};
    if (resolve_argument(vm, frame[0], ACCESS_WRITE, &from) &&
        resolve_argument(vm, frame[1], ACCESS_WRITE, &to))
        frame[0].i = rename(from.at, to.at) == 0;
    vec_free(&from);
    vec_free(&to);
}

static void files_real_path(Vm *vm, Value *frame) {
    Text path = text_from(vm, frame[0].r), real = {0}, error = {0};
    frame[0].r =
        policy_resolve(vm->host.files, path.at, ACCESS_READ, &real, &error) ? string_from(vm, &real) : 0;
    vec_free(&path);
    vec_free(&error);
}

static Ref folder_string(Vm *vm, const char *folder) {
    Text path = {0};
    if (vm->host.files)
        policy_folder(folder, &path);
    else
        text_add(&path, ".");
    return string_from(vm, &path);
}

static void files_working_folder(Vm *vm, Value *frame) {
    frame[0].r = folder_string(vm, vm->host.files ? vm->host.files->working_folder : NULL);
}

static void files_model_folder(Vm *vm, Value *frame) {
    frame[0].r = folder_string(vm, vm->host.files ? vm->host.files->model_folder : NULL);
}

static void output_open(Vm *vm, Value *frame) {
    Text real = {0};
    if (!resolve_argument(vm, frame[1], ACCESS_WRITE, &real)) return;
    Writer writer = {fopen(real.at, frame[2].i ? "ae" : "we"), real.at, vm_part(vm, &FILES)};
    if (writer.file) {
        Writer *kept = memcpy(allocate(1, sizeof writer), &writer, sizeof writer);
        DL_APPEND(writer.files->open, kept);
        vm_attach(vm, frame[0].r, kept, writer_release, WRITER_WEIGHT);
    } else if (errno == ENOSPC || errno == EDQUOT || errno == EMFILE) {
        note_loss(&writer);
    } else {
        raise_not_found(vm, frame[1]);
    }
    if (!writer.file) vec_free(&real);
    raise_any_loss(vm);
}

static void output_put(Vm *vm, Ref stream, const char *bytes, size_t size) {
    Writer *writer = vm_attached(vm, stream);
    if (!writer || !writer->file) {
        vm_raise(vm, FAULT_IO, "Stream closed");
    } else if (fwrite(bytes, 1, size, writer->file) != size) {
        note_loss(writer);
        raise_any_loss(vm);
    }
}

static void output_text(Vm *vm, Value *frame) {
    Text text = text_from(vm, frame[1].r);
    output_put(vm, frame[0].r, text.at, text.count);
    vec_free(&text);
}

static void output_bytes(Vm *vm, Value *frame) {
    if (is_given(vm, frame[1].r))
        output_put(vm, frame[0].r, ELEMENTS(vm, char, frame[1].r), length_of(vm, frame[1].r));
}

static void output_flush(Vm *vm, Value *frame) {
    Writer *writer = vm_attached(vm, frame[0].r);
    if (writer && writer->file && fflush(writer->file) != 0) note_loss(writer);
    raise_any_loss(vm);
}

static void output_close(Vm *vm, Value *frame) {
    Writer *writer = vm_attached(vm, frame[0].r);
    if (writer) writer_close(writer);
    raise_any_loss(vm);
}

const Native file_natives[] = {
    {"$Files.read", files_read},
    {"$Files.kind", files_kind},
    {"$Files.size", files_size},
    {"$Files.list", files_list},
    {"$Files.isForeign", files_is_foreign},
    {"$Files.makeFolder", files_make_folder},
    {"$Files.delete", files_delete},
    {"$Files.rename", files_rename},
    {"$Files.realPath", files_real_path},
    {"$Files.workingFolder", files_working_folder},
    {"$Files.modelFolder", files_model_folder},
    {"FileOutputStream.$open", output_open},
    {"FileOutputStream.$text", output_text},
    {"FileOutputStream.$bytes", output_bytes},
    {"FileOutputStream.flush", output_flush},
    {"FileOutputStream.close", output_close},
    {0},
};
