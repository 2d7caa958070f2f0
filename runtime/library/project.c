// The natives that reach a project's files and saved objects.
#include <string.h>

#include "base/outfile.h"
#include "library/arguments.h"
#include "library/file_policy.h"
#include "vm/project.h"

static void project_saved(Vm *vm, Value *frame) { frame[0].r = project_objects(vm); }

// An item may lie in a subfolder of its kind, and a file also goes by its path.
static bool is_called(const ProjectItem *item, const char *folder, const char *name) {
    return !strncmp(item->folder, folder, strlen(folder)) &&
           (!strcmp(item->name, name) || (item->path && !strcmp(item->path, name)));
}

static void project_find(Vm *vm, Value *frame) {
    const Project *project = vm->host.project;
    Text folder = text_from(vm, frame[0].r), name = text_from(vm, frame[1].r);
    frame[0].i = -1;
    for (size_t i = 0; project && i < project->items.count && frame[0].i < 0; i++)
        if (is_called(&project->items.at[i], folder.at, name.at)) frame[0].i = (int32_t)i;
    vec_free(&folder);
    vec_free(&name);
}

// Models can call what starts with $ too, so the index is checked.
static const ProjectItem *item_at(const Vm *vm, int32_t index) {
    static const ProjectItem none = {0};
    const Project *project = vm->host.project;
    return project && (size_t)index < project->items.count ? &project->items.at[index] : &none;
}

static void project_path(Vm *vm, Value *frame) {
    const char *path = item_at(vm, frame[0].i)->path;
    frame[0].r = path ? vm_string(vm, path, strlen(path)) : 0;
}

static void project_bytes(Vm *vm, Value *frame) {
    const ProjectItem *item = item_at(vm, frame[0].i);
    frame[0].r = 0;
    if (!item->bytes || !is_given(vm, frame[1].r)) return;
    frame[0].r = heap_new_array(&vm->heap, class_of(vm, frame[1].r), item->size);
    memcpy(ELEMENTS(vm, char, frame[0].r), item->bytes, item->size);
}

static void project_export(Vm *vm, Value *frame) {
    if (!is_given(vm, frame[0].r)) return;
    Text path = text_from(vm, frame[0].r), real = {0}, error = {0};
    if (vm_resolve_path(vm, path.at, ACCESS_WRITE, &real) &&
        !(outfile_check(real.at, &error) && vm->host.export(vm, real.at, frame[1].i, frame[2].i, &error)) &&
        !vm->fault.kind)
        raise_text(vm, FAULT_IO, &error);
    vec_free(&path);
    vec_free(&real);
    vec_free(&error);
}

const Native project_natives[] = {
    {"$Project.saved", project_saved}, {"$Project.find", project_find},     {"$Project.path", project_path},
    {"$Project.read", project_bytes},  {"$Project.export", project_export}, {0},
};
