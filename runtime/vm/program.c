#include "vm/program.h"

#include <string.h>

bool class_converts(const Class *from, const Class *to) {
    if (class_extends(from, to)) return true;
    if (from->element && to->element) return class_converts(from->element, to->element);
    for (const Class **interface = from->interfaces; to->is_interface && *interface; interface++)
        if (*interface == to) return true;
    return false;
}

const FieldInfo *class_field(const Class *class, const char *name) {
    for (uint32_t i = class->field_count; i--;)
        if (!strcmp(class->fields[i].name, name)) return &class->fields[i];
    return NULL;
}

const Function *class_hook(const Program *program, const Class *class, const char *name) {
    vec_each (hook, &program->hooks)
        if (class->dispatch && !strcmp(hook->name, name) && class->dispatch[hook->selector]) {
            return class->dispatch[hook->selector];
        }
    return NULL;
}
