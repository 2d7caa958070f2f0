// The files that a page can name: the models directly in one folder, and the bundled ones.
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "api/bundled.h"
#include "base/decode.h"
#include "base/outfile.h"
#include "base/path.h"
#include "view/workbench.h"

enum { MAX_EDITED_BYTES = 8 << 20 };

static bool has_extension_among(const char *name, const char *const *extensions) {
    for (; *extensions; extensions++)
        if (has_extension(name, *extensions)) return true;
    return false;
}

static bool is_archive(const char *name) {
    return has_extension_among(name, (const char *[]){"gsz", "gs", NULL});
}

static bool is_model_name(const char *name) {
    return name[0] != '.' && !strchr(name, '/') &&
           (is_archive(name) ||
            has_extension_among(name, (const char *[]){"rgg", "lsys", "dtd", "mtg", NULL}));
}

const char *model_path(const Workbench *workbench, Exchange *exchange) {
    const char *name = form_value(exchange, "model");
    const BundledFile *bundled = name[0] == '@' ? bundled_find(name + 1) : NULL;
    if (bundled) return arena_format(&exchange->arena, "%s/%s", workbench->scratch, bundled->name);
    const char *path = arena_format(&exchange->arena, "%s/%s", workbench->folder, name);
    struct stat status;
    if (!is_model_name(name) && !(workbench->model && !strcmp(name, workbench->model)))
        refuse(&exchange->error, "`%s` is no name for a model in %s: give one such as plant.rgg", name,
               workbench->folder);
    else if (!lstat(path, &status) && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        refuse(&exchange->error, "%s is a link or a device, and the workbench opens only plain files", name);
    return exchange->error.count ? NULL : path;
}

static bool unpack(Workbench *workbench, const BundledFile *file, Text *error) {
    char *path = arena_format(&workbench->setup.arena, "%s/%s", workbench->scratch, file->name);
    for (char *slash = path + strlen(workbench->scratch); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, S_IRWXU);
    }
    FILE *out = fopen(path, "w");
    bool is_written = out && fwrite(file->text, 1, file->size, out) == file->size;
    return (out && !fclose(out) && is_written) || refuse(error, "cannot write %s: %s", path, strerror(errno));
}

bool scratch_make(Workbench *workbench, Text *error) {
    const char *parent = getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir;
    workbench->scratch = mkdtemp(arena_format(&workbench->setup.arena, "%s/xylem-XXXXXX", parent));
    if (!workbench->scratch) return refuse(error, "cannot make a folder in %s: %s", parent, strerror(errno));
    for (const BundledFile *file = bundled_files; file->name; file++)
        if (!unpack(workbench, file, error)) return false;
    return true;
}

void scratch_remove(const Workbench *workbench) {
    if (workbench->scratch) remove_folder(workbench->scratch);
}

static void list_folder(Text *json, const char *folder) {
    json_open(json, "files", '[');
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (entry->d_type != DT_LNK && is_model_name(entry->d_name)) json_string(json, NULL, entry->d_name);
    if (listing) closedir(listing);
    text_add(json, "]");
}

void handle_start(Workbench *workbench, Exchange *exchange) {
    Text *json = &exchange->json;
    json_string(json, "folder", workbench->folder);
    json_string(json, "model", workbench->model);
    json_string(json, "steps", option_value(workbench->arguments, "steps"));
    json_string(json, "seed",
                option_value(workbench->arguments, "seed")
                    ? arena_format(&exchange->arena, "%lld", (long long)workbench->setup.options.seed)
                    : NULL);
    json_open(json, "settings", '[');
    each_value(given, workbench->arguments, "set") json_string(json, NULL, given->value);
    text_add(json, "]");
    list_folder(json, workbench->folder);
    json_open(json, "formats", '{');
    json_string(json, page_watcher.extension, "a page that plays the growth");
    const char *extension, *description;
    for (size_t i = 0; xylem_format(i, &extension, &description); i++)
        json_string(json, extension, description);
    text_add(json, "}");
    json_open(json, "bundled", '{');
    for (const BundledFile *file = bundled_files; file->name; file++)
        if (is_model_name(basename(file->name)) || has_extension(file->name, "md"))
            json_string(json, file->name, file->text);
    text_add(json, "}");
}

typedef struct {
    Text text;
    bool exists, is_project, has_returns;
} OnDisk;

static bool read_disk(const char *path, OnDisk *disk, Text *error) {
    struct stat status;
    disk->exists = !stat(path, &status);
    disk->is_project = is_archive(path) || (disk->exists && S_ISDIR(status.st_mode));
    if (!disk->exists || disk->is_project) return true;
    if (!read_file(path, MAX_EDITED_BYTES, &disk->text, error)) return false;
    disk->has_returns = disk->text.count && memchr(disk->text.at, '\r', disk->text.count);
    return decode_text(&disk->text, NULL, error) && (strlen(text_string(&disk->text)) == disk->text.count ||
                                                     refuse(error, "%s is not a text file", basename(path)));
}

void handle_read(Workbench *workbench, Exchange *exchange) {
    const char *path = model_path(workbench, exchange);
    OnDisk disk = {0};
    if (path && read_disk(path, &disk, &exchange->error)) {
        json_string(&exchange->json, "text", disk.exists ? text_string(&disk.text) : NULL);
        json_integer(&exchange->json, "isProject", disk.is_project);
    }
    vec_free(&disk.text);
}

// The file keeps its kind of line end.
static void write_disk(const char *path, const FormField *text, bool has_returns, Text *error) {
    Text bytes = {0};
    for (size_t i = 0; i < text->length; i++) {
        if (has_returns && text->value[i] == '\n') text_add(&bytes, "\r");
        text_append(&bytes, text->value + i, 1);
    }
    write_file(path, text_string(&bytes), bytes.count, error);
    vec_free(&bytes);
}

// A copy of a bundled model needs the data that it names beside it.
static void copy_data(const Workbench *workbench, Exchange *exchange, const char *text) {
    for (const BundledFile *file = bundled_files; file->name && !exchange->error.count; file++) {
        const char *name = basename(file->name);
        const char *path = arena_format(&exchange->arena, "%s/%s", workbench->folder, name);
        if (strstr(text, arena_format(&exchange->arena, "\"%s\"", name)) && lstat(path, &(struct stat){0}))
            write_file(path, file->text, file->size, &exchange->error);
    }
}

// `base` is the text that the page believes to be on the disk. Without it the file must be new.
void handle_save(Workbench *workbench, Exchange *exchange) {
    const char *path = model_path(workbench, exchange), *name = form_value(exchange, "model");
    const FormField *base = form_field(exchange, "base"), *text = form_field(exchange, "text");
    OnDisk disk = {0};
    if (path && read_disk(path, &disk, &exchange->error)) {
        if (name[0] == '@' || disk.is_project || !text)
            refuse(&exchange->error, "%s cannot be changed: save the text as an .rgg or .lsys file", name);
        else if (disk.exists && !base)
            refuse(&exchange->error, "%s exists already: choose another name", name);
        else if (disk.exists && strcmp(text_string(&disk.text), base->value) != 0)
            refuse(&exchange->error, "%s has changed on the disk, so it was not overwritten", name);
        else
            write_disk(path, text, disk.has_returns, &exchange->error);
        if (text && form_field(exchange, "bundled")) copy_data(workbench, exchange, text->value);
    }
    vec_free(&disk.text);
}
