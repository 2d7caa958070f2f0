// The folder beside the results, and the fingerprint that keeps other sweeps out of it.
#include <dirent.h>
#include <errno.h>
#include <sha2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/bundled.h"
#include "base/decode.h"
#include "base/lazy.h"
#include "base/outfile.h"
#include "base/path.h"
#include "sweep/journal.h"

#define DIGEST(function) LAZY("libmd.so.0", function)

enum { FINGERPRINT_SIZE_LIMIT = 4096, SOURCE_SIZE_LIMIT = 1 << 30 };

void folder_make_for(const char *path) {
    Text folder = {0};
    for (const char *slash = path; (slash = strchr(slash + 1, '/')); folder.count = 0) {
        text_append(&folder, path, (size_t)(slash - path));
        mkdir(folder.at, 0777);
    }
    vec_free(&folder);
}

static const char *hash_of(Sweep *sweep, Text *bytes) {
    char *hash = arena_allocate(&sweep->setup.arena, SHA256_DIGEST_STRING_LENGTH);
    DIGEST(SHA256Data)((const uint8_t *)text_string(bytes), bytes->count, hash);
    vec_free(bytes);
    return hash;
}

static bool hash_model(Sweep *sweep, Text *error) {
    Text sources = {0};
    bool is_read = true;
    for (size_t i = 0; is_read && xylem_source(sweep->model, i); i++) {
        struct stat status;
        const char *path = xylem_source(sweep->model, i);
        if (bundled_read(path, "", &sources)) continue;
        // A project's folder is listed before its files.
        if (stat(path, &status) || !S_ISDIR(status.st_mode))
            is_read = read_file(path, SOURCE_SIZE_LIMIT, &sources, error);
    }
    sweep->model_hash = hash_of(sweep, &sources);
    return is_read;
}

static void describe_variable(const Variable *variable, const char *name, Text *out) {
    text_format(out, "vary %s %lld %lld %a %a %a\n", name, (long long)variable->count,
                (long long)variable->stride, variable->grid.first, variable->grid.step, variable->grid.scale);
    for (int64_t i = 0; variable->texts && i < variable->count; i++) text_json(out, variable->texts[i]);
    for (int64_t i = 0; variable->numbers && i < variable->count; i++)
        text_format(out, "%a ", variable->numbers[i]);
}

// Of all that a run's rows and files depend on. Limits are not among it: they only decide whether it ends.
static const char *hash_design(Sweep *sweep) {
    const Design *design = &sweep->design;
    Text out = {0};
    text_format(&out, "%lld %lld %d %s\n", (long long)design->seed, (long long)design->replicates,
                sweep->is_per_step, sweep->plan);
    vec_each (setting, &sweep->settings.list) text_format(&out, "set %s %s\n", setting->name, setting->value);
    vec_each (variable, &design->variables) describe_variable(variable, variable->parameter.name, &out);
    describe_variable(&design->seeds, "", &out);
    vec_each (measure, &sweep->measures) text_format(&out, "measure %s\n", measure->expression);
    each_value(given, sweep->arguments, "map-path") text_format(&out, "map %s\n", given->value);
    vec_each (name, &sweep->exports) text_format(&out, "export %s\n", *name);
    for (const Option *option = export_options; sweep->exports.count && option->name; option++)
        if (option_value(sweep->arguments, option->name))
            text_format(&out, "%s %s\n", option->name, option_value(sweep->arguments, option->name));
    return hash_of(sweep, &out);
}

// Each line starts with the word for what it describes.
static bool is_same(const Sweep *sweep, const char *line, const char *earlier, Text *error) {
    for (size_t length; *line; line += length, earlier += length) {
        length = strcspn(line, "\n") + 1;
        if (strncmp(line, earlier, length) != 0)
            return refuse(error,
                          "%s holds runs of another %.*s, and results are never mixed: choose another -o, or "
                          "discard those runs with --restart",
                          sweep->folder, (int)strcspn(line, " "), line);
    }
    return true;
}

// The fingerprint goes last, so that a kill meanwhile leaves no runs without one.
static bool discard_runs(Sweep *sweep, const char *fingerprint, Text *error) {
    if (!check_no_jobs(sweep, error)) return false;
    if (journals_are_busy(sweep)) return refuse(error, "another process is doing runs in %s", sweep->folder);
    struct dirent **entries = NULL;
    int count = scandir(sweep->folder, &entries, NULL, NULL);
    for (int i = 0; i < count; free(entries[i++])) {
        const char *path = arena_format(&sweep->setup.arena, "%s/%s", sweep->folder, entries[i]->d_name);
        if (entries[i]->d_name[0] != '.' && strcmp(path, fingerprint) != 0) remove_folder(path);
    }
    free(entries);
    return !unlink(fingerprint) || refuse(error, "cannot remove %s: %s", fingerprint, strerror(errno));
}

bool folder_claim(Sweep *sweep, Text *error) {
    Arena *arena = &sweep->setup.arena;
    if (!hash_model(sweep, error)) return false;
    const char *path = arena_format(arena, "%s/fingerprint", sweep->folder),
               *fingerprint = arena_format(arena, "version %s\nmodel %s\ndesign %s\n", xylem_version(),
                                           sweep->model_hash, hash_design(sweep));
    if (option_value(sweep->arguments, "restart") && !access(path, F_OK) && !discard_runs(sweep, path, error))
        return false;
    if (access(path, F_OK)) {
        if (option_value(sweep->arguments, "merge"))
            return refuse(error, "nothing to merge: no shard has written to %s", sweep->folder);
        folder_make_for(path);
        return write_file(path, fingerprint, strlen(fingerprint), error);
    }
    Text earlier = {0};
    bool is_claimed = read_file(path, FINGERPRINT_SIZE_LIMIT, &earlier, error) &&
                      is_same(sweep, fingerprint, text_string(&earlier), error);
    vec_free(&earlier);
    return is_claimed;
}
