// Compiling a model, and what can be asked of it.
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "api/handles.h"
#include "base/guard.h"
#include "compile/compile.h"

typedef struct {
    XylemModel *model;
    const char *path;
    const Text *text;
} Loading;

const char *xylem_version(void) { return XYLEM_VERSION; }

XylemPlace place_of(const XylemModel *model, Pos pos) {
    Place place = sources_place(&model->sources, pos);
    return (XylemPlace){place.source ? place.source->path : NULL, place.line, place.column};
}

static bool is_runnable(const Method *method) {
    return method->role == ROLE_METHOD &&
           (method->flags & (MOD_PUBLIC | MOD_STATIC | IS_GENERATOR)) == MOD_PUBLIC &&
           method->result->kind == KIND_VOID && !method->parameters.count;
}

// The file with init() is the main one, or else the first that has a method to run.
static void find_main(XylemModel *model) {
    int best = -1;
    for (uint32_t i = 0; i < model->checker.files.count; i++) {
        Type *file = model->checker.files.at[i];
        int score = 0;
        for (uint32_t k = 0; k < file->methods.count; k++) {
            const Method *method = file->methods.at[k];
            score |= is_runnable(method) | (!strcmp(method->name, "init") && !method->parameters.count) << 1;
        }
        if (score > best) model->main = file, best = score;
    }
    if (!model->main) {
        report_error(&model->sources, 0, "%s has no .rgg file to run", model->path);
        return;
    }
    static const char *const first_and_last[] = {"run", NULL, "init"};
    for (int rank = 0; rank < 3; rank++)
        for (uint32_t k = 0; k < model->main->methods.count; k++) {
            Method *method = model->main->methods.at[k];
            bool is_special = !strcmp(method->name, "run") || !strcmp(method->name, "init");
            bool fits = first_and_last[rank] ? !strcmp(method->name, first_and_last[rank]) : !is_special;
            if (fits && is_runnable(method)) vec_push(&model->runnable, method);
        }
}

static void list_parameters(XylemModel *model) {
    Checker *c = &model->checker;
    Member *names = NULL;
    for (uint32_t i = 0; i < c->parameters.count; i++)
        add_member(c, &names, c->parameters.at[i]->name)->index++;
    for (uint32_t i = 0; i < c->parameters.count; i++) {
        const Field *field = c->parameters.at[i];
        const Ast *declaration = field->declaration;
        Name name = find_member(names, field->name)->index > 1
                        ? name_format(c, "%s.%s", field->owner->name, field->name)
                        : field->name;
        vec_push(&model->parameters, (XylemParameter){name, field->type->name,
                                                      declaration->value.doc ? declaration->value.doc : "",
                                                      field->flags & MOD_FINAL});
    }
}

static void compile(void *context) {
    const Loading *loading = context;
    XylemModel *model = loading->model;
    Checker *c = &model->checker;
    checker_init(c, &model->sources, &model->program);
    model->path = arena_string(arena_of(c), loading->path, strlen(loading->path));
    size_t folder = (size_t)(basename(model->path) - model->path);
    model->folder = folder ? arena_string(arena_of(c), model->path, folder) : ".";
    model_read(model, loading->text);
    // Names in a text that could not be read would only give errors that are none.
    if (model->sources.errors) return;
    checker_check_model(c);
    checker_finish(c);
    find_main(model);
    if (model->sources.errors) return;
    link_program(c);
    list_parameters(model);
    if (!model->sources.errors) tier_init(&model->tier, &model->program);
}

static void describe(void *context) {
    XylemModel *model = context;
    describe_diagnostics(&model->sources, &model->messages);
    text_string(&model->messages);
    vec_each (diagnostic, &model->sources.diagnostics) {
        vec_push(&model->diagnostics, (XylemDiagnostic){place_of(model, diagnostic->pos), diagnostic->message,
                                                        diagnostic->is_warning});
    }
}

typedef struct {
    XylemModel *model;
    const char *message;
} Failure;

static void report_failure(void *context) {
    const Failure *failure = context;
    report_error(&failure->model->sources, failure->model->checker.pos, "%s", failure->message);
}

static XylemModel *load(const char *path, const Text *text) {
    XylemModel *model = calloc(1, sizeof *model);
    if (!model) return NULL;
    model->own_steps = -1;
    pthread_rwlock_init(&model->lock, NULL);
    char message[FAILURE_SIZE], again[FAILURE_SIZE];
    bool is_reported = guarded(compile, &(Loading){model, path, text}, message) ||
                       guarded(report_failure, &(Failure){model, message}, again);
    if (!is_reported || !guarded(describe, model, message)) {
        xylem_unload(model);
        return NULL;
    }
    model->is_valid = !model->sources.errors;
    return model;
}

XylemModel *xylem_load(const char *path) { return load(path, NULL); }

XylemModel *xylem_load_text(const char *path, const char *text, size_t length) {
    return load(path, &(Text){(char *)text, length});
}

void xylem_unload(XylemModel *model) {
    if (!model) return;
    vec_each (resource, &model->resources) resource->release(resource->data);
    vec_free(&model->resources);
    tier_free(&model->tier);
    vec_free(&model->program.classes);
    vec_free(&model->program.functions);
    vec_free(&model->program.strings);
    vec_free(&model->program.rules);
    vec_free(&model->program.hooks);
    vec_free(&model->messages);
    vec_free(&model->files);
    inputs_free(&model->inputs);
    vec_free(&model->runnable);
    vec_free(&model->diagnostics);
    vec_free(&model->parameters);
    vec_free(&model->expressions);
    sources_free(&model->sources);
    pthread_rwlock_destroy(&model->lock);
    free(model);
}

bool xylem_is_valid(const XylemModel *model) { return model && model->is_valid; }
const char *xylem_messages(const XylemModel *model) {
    return model ? model->messages.at : "error: out of memory\n";
}
int xylem_own_steps(const XylemModel *model) { return model->own_steps; }

bool xylem_diagnostic(const XylemModel *model, size_t index, XylemDiagnostic *diagnostic) {
    if (index >= model->diagnostics.count) return false;
    *diagnostic = model->diagnostics.at[index];
    return true;
}

const char *xylem_method(const XylemModel *model, size_t index) {
    return index < model->runnable.count ? model->runnable.at[index]->name : NULL;
}

const char *xylem_source(const XylemModel *model, size_t index) {
    return index < model->files.count ? model->files.at[index] : NULL;
}

bool xylem_is_input(XylemModel *model, const char *path) {
    struct stat file, source;
    if (stat(path, &file)) return false;
    vec_each (name, &model->files)
        if (!stat(*name, &source) && source.st_dev == file.st_dev && source.st_ino == file.st_ino)
            return true;
    return inputs_have(&model->inputs, path);
}

typedef struct {
    Inputs *inputs;
    const char *path;
} Addition;

static void add_input(void *addition) {
    inputs_add(((Addition *)addition)->inputs, ((Addition *)addition)->path);
}

bool xylem_add_input(XylemModel *model, const char *path) {
    return guarded(add_input, &(Addition){&model->inputs, path}, (char[FAILURE_SIZE]){0});
}

bool xylem_parameter(const XylemModel *model, size_t index, XylemParameter *parameter) {
    if (index >= model->parameters.count) return false;
    pthread_rwlock_t *lock = (pthread_rwlock_t *)&model->lock;
    pthread_rwlock_rdlock(lock);
    *parameter = model->parameters.at[index];
    parameter->place = place_of(model, model->checker.parameters.at[index]->declaration->pos);
    pthread_rwlock_unlock(lock);
    return true;
}
