// Object, Class, System and the console.
#include <string.h>
#include <time.h>

#include "library/arguments.h"

static void object_clone(Vm *vm, Value *frame) { frame[0].r = vm_clone(vm, frame[0].r); }
static void object_class_id(Vm *vm, Value *frame) { frame[0].i = (int32_t)class_of(vm, frame[0].r)->id; }
static void object_identity(Vm *vm, Value *frame) { frame[0].i = (int32_t)vm_identity(vm, frame[0].r); }

static void text_class_name(Text *text, const Class *class) {
    for (size_t i = 0; class->is_builtin && i < prelude_class_count; i++) {
        if (strcmp(prelude_classes[i].name, class->name) != 0) continue;
        text_format(text, "%s.", prelude_classes[i].package);
        break;
    }
    text_add(text, class->name);
}

static void object_describe(Vm *vm, Value *frame) {
    Text text = {0};
    text_class_name(&text, class_of(vm, frame[0].r));
    text_format(&text, "@%x", vm_identity(vm, frame[0].r));
    frame[0].r = string_from(vm, &text);
}

static const Class *class_meant(const Vm *vm, Value object) {
    return vm->classes[AT(vm, int32_t, object.r, 0)];
}

static void class_name(Vm *vm, Value *frame) {
    Text text = {0};
    text_class_name(&text, class_meant(vm, frame[0]));
    frame[0].r = string_from(vm, &text);
}

static void class_simple_name(Vm *vm, Value *frame) {
    const char *name = class_meant(vm, frame[0])->name;
    frame[0].r = vm_string(vm, name, strlen(name));
}

static void class_is_interface(Vm *vm, Value *frame) { frame[0].i = class_meant(vm, frame[0])->is_interface; }

static void class_is_array(Vm *vm, Value *frame) {
    const Class *class = class_meant(vm, frame[0]);
    frame[0].i = class->element_kind != KIND_VOID && class->id != CLASS_STRING;
}

static void class_accepts(Vm *vm, Value *frame) {
    frame[0].i = class_converts(vm->classes[frame[1].i], class_meant(vm, frame[0]));
}

static void class_super_id(Vm *vm, Value *frame) {
    const Class *class = class_meant(vm, frame[0]), *super = class->is_interface ? NULL : class->super;
    while (super && super->name[0] == '$') super = super->super;
    frame[0].i = super ? (int32_t)super->id : -1;
}

static int64_t nanoseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void system_milliseconds(Vm *vm, Value *frame) {
    (void)vm;
    frame[0].l = nanoseconds(CLOCK_REALTIME) / 1000000;
}

static void system_nanoseconds(Vm *vm, Value *frame) {
    (void)vm;
    frame[0].l = nanoseconds(CLOCK_MONOTONIC);
}

static void system_exit(Vm *vm, Value *frame) {
    vm->exit_status = frame[0].i;
    vm_raise(vm, FAULT_EXIT, "the model called System.exit(%d)", frame[0].i);
}

typedef struct {
    Text output;
    Text complaint; // the unfinished line of System.err
    const Host *host;
} Console;

static void send_complaint(Console *console) {
    if (console->host->notice)
        console->host->notice(console->host->context, text_string(&console->complaint));
    console->complaint.count = 0;
}

static void console_release(void *state) {
    Console *console = state;
    if (console->complaint.count) send_complaint(console);
    vec_free(&console->output);
    vec_free(&console->complaint);
}

static const Part CONSOLE = {sizeof(Console), console_release};

static Console *console_with(Vm *vm, Ref string) {
    Console *console = vm_part(vm, &CONSOLE);
    console->host = &vm->host;
    console->output.count = 0;
    vm_text(vm, string, &console->output);
    return console;
}

static void console_write(Vm *vm, Value *frame) {
    Text *output = &console_with(vm, frame[0].r)->output;
    if (frame[1].i) text_append(output, "\n", 1);
    if (vm->host.print) vm->host.print(vm->host.context, text_string(output), output->count);
}

static void console_complain(Vm *vm, Value *frame) {
    Console *console = console_with(vm, frame[0].r);
    vec_each (c, &console->output) {
        if (*c == '\n')
            send_complaint(console);
        else
            vec_push(&console->complaint, *c);
    }
}

const Native object_natives[] = {
    {"Object.clone", object_clone},
    {"Object.$classId", object_class_id},
    {"Object.$identity", object_identity},
    {"Object.$describe", object_describe},
    {"Class.getName", class_name},
    {"Class.getSimpleName", class_simple_name},
    {"Class.isInterface", class_is_interface},
    {"Class.isArray", class_is_array},
    {"Class.$accepts", class_accepts},
    {"Class.$superId", class_super_id},
    {"System.currentTimeMillis", system_milliseconds},
    {"System.nanoTime", system_nanoseconds},
    {"System.exit", system_exit},
    {"$Printing.$write", console_write},
    {"$ConsoleStream.complain", console_complain},
    {0},
};
