// From a path to syntax trees.
#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "api/bundled.h"
#include "api/handles.h"
#include "base/decode.h"
#include "base/path.h"

static Name class_name_of(Checker *c, const char *path) {
    const char *name = basename(path);
    int length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_' || name[length] == '$' ||
           name[length] & 0x80)
        length++;
    return name_format(c, "%s%.*s", !length || isdigit((unsigned char)name[0]) ? "Model" : "", length, name);
}

void model_add_source(XylemModel *model, const char *path, const char *bytes, size_t length,
                      const char *charset) {
    Source *source = sources_add(&model->sources, path, bytes, length, charset);
    if (!source) return;
    const char *extension = extension_of(path, (char[16]){0});
    bool is_class_body = strcmp(extension, "xl") != 0 && strcmp(extension, "java") != 0;
    Ast *unit = parse_unit(&model->sources, source);
    unit->pos = source->start;
    checker_add_unit(&model->checker, unit, is_class_body ? class_name_of(&model->checker, path) : NULL);
}

static void read_source(XylemModel *model, const Text *text) {
    model_add_source(model, model->path, text->count ? text->at : "", text->count, NULL);
}

typedef struct {
    const char *extension;
    void (*read)(XylemModel *model, const Text *text);
} Reader;

static const Reader READERS[] = {
    {"lsys", read_lsystem},       {"txt", read_lsystem}, {"dtd", read_measured_plant},
    {"mtg", read_measured_plant}, {"gsz", read_project}, {"gs", read_project},
};

static Reader reader_for(const char *path) {
    struct stat status;
    if (!stat(path, &status) && S_ISDIR(status.st_mode)) return (Reader){"", read_project};
    const char *extension = extension_of(path, (char[16]){0});
    for (size_t i = 0; i < COUNT_OF(READERS); i++)
        if (!strcmp(READERS[i].extension, extension)) return READERS[i];
    return (Reader){"rgg", read_source};
}

static void read_bundled(XylemModel *model) {
    Text error = {0};
    const BundledFile *file = bundled_model(model->path + 1, &error);
    if (file) {
        Arena *arena = &model->sources.arena;
        model->path = arena_format(arena, "@%s", file->name);
        model->folder = arena_string(arena, model->path, (size_t)(basename(model->path) - model->path));
        model_read(model, &(Text){(char *)file->text, file->size});
    } else {
        report_error(&model->sources, 0, "%s", error.at);
    }
    vec_free(&error);
}

void model_read(XylemModel *model, const Text *text) {
    if (!text && is_bundled_path(model->path)) {
        read_bundled(model);
        return;
    }
    Reader reader = reader_for(model->path);
    Text bytes = {0}, error = {0};
    vec_push(&model->files, model->path);
    if (text || reader.read == read_project)
        reader.read(model, text);
    else if (read_file(model->path, reader.read == read_measured_plant ? 512 << 20 : MAX_SOURCE_SIZE, &bytes,
                       &error))
        reader.read(model, &bytes);
    else
        report_error(&model->sources, 0, "%s", error.at);
    vec_free(&bytes);
    vec_free(&error);
}
