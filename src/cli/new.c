// xylem new
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "api/bundled.h"
#include "cli/command.h"

#define RUN "xylem run "

typedef struct {
    const BundledFile *template;
    const char *path; // of the new model
    const char *name; // without the folder
    Arena arena;
    Text error;
} Start;

// Such a name needs no quotes in a command.
static bool is_plain_name(const char *name) {
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !(*at & 0x80) && (at == name || !strchr("_-.", *at)))
            return false;
    return *name;
}

static bool choose(Start *start, const char *given, const char *from) {
    if (!is_plain_name(basename(given)))
        return refuse(&start->error,
                      "`%s` is no name for a model: use letters, digits, - and _, as in my_tree", given);
    const char *extension = strrchr(basename(given), '.');
    if (extension && strcasecmp(extension, ".rgg") != 0 && strcasecmp(extension, ".lsys") != 0)
        return refuse(&start->error, "a new model ends in .rgg for XL or in .lsys for an L-system, not in %s",
                      extension);
    if (extension) start->template = bundled_find(arena_format(&start->arena, "%s%s", from, extension));
    if (!start->template && !(start->template = bundled_model(from, &start->error))) return false;
    const char *kind = strrchr(start->template->name, '.');
    if (extension && strcasecmp(extension, kind) != 0)
        return refuse(&start->error, "a copy of %s must end in %s, not in %s", from, kind, extension);
    start->path = arena_format(&start->arena, "%s%s", given, extension ? "" : kind);
    start->name = basename(start->path);
    return true;
}

// The command that the template's first comment shows, for the new model.
static void add_command(const Start *start, const char *command, Text *out) {
    const char *old = basename(start->template->name);
    size_t old_stem = strcspn(old, ".");
    text_format(out, RUN "%s", start->name);
    const char *at = command + strlen(RUN);
    for (at += strcspn(at, " \n"); *at && *at != '\n'; at++) {
        text_append(out, at, 1);
        if (*at != ' ' || strncmp(at + 1, old, old_stem + 1) != 0) continue;
        text_append(out, start->name, (size_t)(strrchr(start->name, '.') - start->name));
        at += old_stem;
    }
}

static bool create(const char *path, const char *bytes, size_t size) {
    FILE *file = fopen(path, "wxe");
    if (!file) return false;
    bool is_written = fwrite(bytes, 1, size, file) == size;
    if (!fclose(file) && is_written) return true;
    int cause = errno;
    remove(path);
    errno = cause;
    return false;
}

static bool refuse_file(Start *start, const char *path) {
    return errno == EEXIST ? refuse(&start->error, "%s is there already: choose another name", path)
                           : refuse(&start->error, "cannot write %s: %s", path, strerror(errno));
}

// The data files that the template names go beside the model, unless the user has files of those names.
static bool copy_data(Start *start) {
    for (const BundledFile *file = bundled_files; file->name; file++) {
        const char *name = basename(file->name);
        if (!strstr(start->template->text, arena_format(&start->arena, "\"%s\"", name))) continue;
        char *path =
            arena_format(&start->arena, "%.*s%s", (int)(start->name - start->path), start->path, name);
        if (create(path, file->text, file->size))
            fprintf(stderr, "Wrote %s, which the model reads.\n", path);
        else if (errno != EEXIST)
            return refuse_file(start, path);
    }
    return true;
}

static bool write_model(Start *start) {
    const char *old = start->template->text, *shown = strstr(old, RUN);
    Text text = {0}, command = {0};
    add_command(start, shown ? shown : RUN, &command);
    if (shown)
        text_format(&text, "%.*s%s%s", (int)(shown - old), old, command.at, strchrnul(shown, '\n'));
    else
        text_add(&text, old);
    bool is_written =
        create(start->path, text.at, text.count) ? copy_data(start) : refuse_file(start, start->path);
    if (is_written)
        fprintf(stderr,
                "Wrote %s. %s it, or edit it in the browser and watch it grow:\n  %s\n  xylem view %s\n",
                start->path, start->name == start->path ? "Grow" : "In that folder, grow", command.at,
                start->name);
    vec_free(&text);
    vec_free(&command);
    return is_written;
}

static int new_model(const Arguments *arguments) {
    const char *from = option_value(arguments, "from");
    Start start = {0};
    int status = !choose(&start, arguments->operands.at[0], from ? from + (*from == '@') : "starter")
                     ? EXIT_USAGE
                 : write_model(&start) ? EXIT_DONE
                                       : EXIT_ERROR;
    if (status) fprintf(stderr, "error: %s\n", start.error.at);
    vec_free(&start.error);
    arena_free(&start.arena);
    return status;
}

static const Option new_options[] = {
    {"from", "EXAMPLE", "copy this bundled model, such as spruce, instead of the template"},
    {0},
};

const Command new_command = {"new",
                             "NAME",
                             "Start a model from a template; NAME.lsys starts an L-system",
                             "  xylem new shrub\n"
                             "  xylem new weed.lsys\n"
                             "  xylem new fir --from spruce\n",
                             1,
                             1,
                             {new_options},
                             new_model};
