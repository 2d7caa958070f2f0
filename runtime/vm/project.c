#include "vm/project.h"

static void mark_saved(Vm *vm, void *saved) { vm_mark(vm, *(Ref *)saved); }

static const Part SAVED = {sizeof(Ref), NULL, mark_saved};

Ref project_objects(Vm *vm) {
    const Project *project = vm->host.project;
    Ref *saved = vm_part(vm, &SAVED);
    if (!*saved && project && project->saved) *saved = vm_new(vm, project->saved);
    return *saved;
}

bool project_scenery(Vm *vm, Ref *scenery) {
    const Project *project = vm->host.project;
    Value result = {.r = 0};
    bool is_made = !project || !project->has_scenery ||
                   vm_call(vm, class_hook(vm->program, project->saved, "scenery"),
                           &(Value){.r = project_objects(vm)}, &result);
    *scenery = result.r;
    return is_made;
}
