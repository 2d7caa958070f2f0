#include "turtle/command.h"

#include <string.h>

typedef struct {
    VEC(Command) by_class;
    size_t extent;
} Commands;

static bool read_form(const char *suffix, Command *command) {
    static const char *const suffixes[] = {"", "0", "Add", "Mul"};
    for (size_t form = 0; form < COUNT_OF(suffixes); form++) {
        if (strcmp(suffix, suffixes[form]) != 0) continue;
        command->form = form;
        return true;
    }
    return false;
}

static Command read_command(const char *text) {
#define NAME_VERB(verb, command) {command, VERB_##verb},
    static const struct {
        const char *name;
        Verb verb;
    } verbs[] = {EACH_VERB(NAME_VERB)};
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        Command command = {.verb = verbs[i].verb};
        size_t stem = strcspn(verbs[i].name, "*");
        if (strncmp(text, verbs[i].name, stem) != 0) continue;
        if (verbs[i].name[stem] ? read_form(text + stem, &command) : !text[stem]) return command;
    }
    static const char letters[] = "LDVNCHU";
    const char *letter = memchr(letters, text[0], VARIABLES);
    if (!letter) return (Command){0};
    bool is_local = text[1] == 'l';
    Command command = {.verb = is_local ? VERB_ASSIGN_LOCALLY : VERB_ASSIGN, .variable = letter - letters};
    return read_form(text + 1 + is_local, &command) ? command : (Command){0};
}

static Command command_of_class(const Program *program, const Class *class) {
    Command command = class->command ? read_command(class->command) : (Command){0};
    const Function *rule = class->is_node ? class_hook(program, class, "$instantiate") : NULL;
    command.instantiates = rule && !rule->is_builtin;
    return command;
}

static void release_commands(void *commands) { vec_free(&((Commands *)commands)->by_class); }

const Command *commands_of(Vm *vm) {
    static const Part part = {sizeof(Commands), release_commands};
    Commands *commands = vm_part(vm, &part);
    const Program *program = vm->program;
    if (commands->extent == program_extent(program)) return commands->by_class.at;
    // From the start, since a class that was only named before may have been completed.
    commands->by_class.count = 0;
    commands->extent = program_extent(program);
    vec_each (class, &program->classes) vec_push(&commands->by_class, command_of_class(program, *class));
    return commands->by_class.at;
}
