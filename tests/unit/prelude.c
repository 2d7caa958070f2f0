// A model checks only what it reaches of the prelude. This checks and compiles all of it.
#include "base/guard.h"
#include "check.h"
#include "compile/compile.h"
#include "library/native.h"

static void compile_everything(void *context) {
    Checker *c = context;
    for (size_t i = 0; i < prelude_class_count; i++) {
        Name path = name_format(c, "%s.%s", prelude_classes[i].package, prelude_classes[i].name);
        CHECK(find_dotted_type(c, c->object, NULL, path));
    }
    for (uint32_t id = 0; id < c->types.count; id++) {
        Type *type = c->types.at[id];
        declare_members(c, type);
        if (type->declaration) check_inheritance(c, type);
        for (uint32_t i = 0; i < type->initializers.count; i++) reach(c, type->initializers.at[i]);
        for (uint32_t i = 0; i < type->methods.count; i++)
            if (type->methods.at[i]->role != ROLE_DEFAULT_CONSTRUCTOR) reach(c, type->methods.at[i]);
    }
    checker_finish(c);
    if (!c->sources->errors) link_program(c);
}

int main(void) {
    static Sources sources;
    static Program program;
    static Checker checker;
    static Text messages;
    char failure[FAILURE_SIZE];
    checker_init(&checker, &sources, &program);
    CHECK(guarded(compile_everything, &checker, failure));
    describe_diagnostics(&sources, &messages);
    fputs(text_string(&messages), stderr);
    CHECK(messages.count == 0);
    CHECK(program.functions.count > prelude_class_count);
}
