// GroIMP's projects: a .gs file with its folder, the same zipped as .gsz, or just a folder of sources.
#include "api/project.h"

#include <string.h>
#include <sys/stat.h>

#include "base/decode.h"
#include "base/guard.h"
#include "base/path.h"
#include "formats/project_files.h"

enum { MAX_FILE_SIZE = MAX_PROJECT_MEGABYTES << 20, MAX_FOLDER_DEPTH = 32, EXCERPT_LENGTH = 400 };

typedef struct {
    XylemModel *model;
    const Text *given; // in place of the file at model->path
    Project *project;
    Arena arena;
    ProjectFiles files;
    const char *root; // the project's folder among the files: empty, or with a slash at the end
    Paths listed;
    Text archive, manifest, bytes, error;
    Document registry, graph;
    SavedItems saved;
    const Element *first_lost_image;
    int lost_images;
} Opening;

static const char *keep_text(XylemModel *model, const char *text) {
    return arena_string(&model->sources.arena, text, strlen(text));
}

Pos document_pos(XylemModel *model, const Document *document, size_t offset) {
    const char *text = document->text.at, *start = text;
    int line = 1;
    for (const char *end; (end = memchr(start, '\n', offset - (size_t)(start - text))); line++)
        start = end + 1;
    size_t column = offset - (size_t)(start - text), length = column + strcspn(text + offset, "\n");
    if (length > column + EXCERPT_LENGTH) length = column + EXCERPT_LENGTH;
    const char *copy = arena_string(&model->sources.arena, start, length);
    return sources_borrow(&model->sources, document->path, copy, length, line)->start + (Pos)column;
}

static Pos pos_of(Opening *opening, const Element *item) {
    return item ? document_pos(opening->model, &opening->registry, item->offset) : 0;
}

static void report_refusal(Opening *opening, const Element *item) {
    report_error(&opening->model->sources, pos_of(opening, item), "%s", opening->error.at);
    opening->error.count = 0;
}

static const char *shown_path(Opening *opening, const char *path) {
    return arena_format(&opening->model->sources.arena, "%s%s", opening->files.place, path);
}

static const char *find_file(Opening *opening, const char *path) {
    return project_files_find(&opening->files, arena_format(&opening->arena, "%s%s", opening->root, path));
}

// `item` is the one of the registry that names the file, if any.
static bool read_bytes(Opening *opening, const Element *item, const char *path, size_t limit, Text *bytes) {
    bytes->count = 0;
    if (project_files_read(&opening->files, path, limit, bytes, &opening->error)) return true;
    report_refusal(opening, item);
    return false;
}

static void protect(Opening *opening, const char *path) {
    const char *shown = shown_path(opening, path);
    if (!opening->files.archive && strcmp(shown, opening->model->path) != 0)
        vec_push(&opening->model->files, shown);
}

// `name` is the file's last name as the registry spells it, which names its class.
static void add_source(Opening *opening, const Element *item, const char *path, const char *name) {
    Text *bytes = &opening->bytes;
    if (!read_bytes(opening, item, path, MAX_SOURCE_SIZE, bytes)) return;
    protect(opening, path);
    const char *charset =
        manifest_charset(&opening->arena, text_string(&opening->manifest), path + strlen(opening->root));
    bool is_decoded = charset && decode_text(bytes, charset, &opening->error);
    if (opening->error.count)
        report_warning(&opening->model->sources, pos_of(opening, item),
                       "the manifest does not fit %s: %s, so it is read as UTF-8 or windows-1252", path,
                       opening->error.at);
    opening->error.count = 0;
    const char *spelt =
        arena_format(&opening->arena, "%.*s%s", (int)(strlen(path) - strlen(name)), path, name);
    model_add_source(opening->model, shown_path(opening, spelt), bytes->at, bytes->count,
                     is_decoded ? "UTF-8" : NULL);
}

static void read_manifest(Opening *opening) {
    const char *path = find_file(opening, "META-INF/MANIFEST.MF");
    if (!path || !read_bytes(opening, NULL, path, MAX_SOURCE_SIZE, &opening->manifest)) return;
    protect(opening, path);
    if (!decode_text(&opening->manifest, NULL, &opening->error)) report_refusal(opening, NULL);
    unwrap_manifest(&opening->manifest);
}

// The layout of the windows, and the plant as it was last grown.
static bool is_of_no_use(const Element *element) {
    return has_attribute(element, "type", "de.grogra.rgg.RGGRoot") ||
           !strcmp(element->tag, "de.grogra.pf.ui.registry.Layout");
}

static void read_document(Opening *opening, const char *path, const Text *given, Document *document) {
    document->path = shown_path(opening, path);
    if (given)
        text_append(&document->text, given->at, given->count);
    else if (!read_bytes(opening, NULL, path, MAX_FILE_SIZE, &document->text))
        return;
    protect(opening, path);
    size_t offset = 0;
    if (decode_text(&document->text, NULL, &opening->error))
        document->root =
            read_elements(&opening->arena, &document->text, is_of_no_use, &offset, &opening->error);
    if (!document->root)
        report_error(&opening->model->sources, document_pos(opening->model, document, offset),
                     "this file of the project is damaged: %s", opening->error.at);
    opening->error.count = 0;
}

static bool is_source(const Element *item) {
    static const char *const types[] = {"text/x-grogra-rgg", "text/x-grogra-xl", "text/x-java"};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (has_attribute(item, "mimeType", types[i])) return true;
    return false;
}

static bool is_image(const Text *bytes) {
    static const char *const marks[] = {"\x89PNG", "\xff\xd8", "GIF8", "BM"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (!strncmp(bytes->at, marks[i], strlen(marks[i]))) return true;
    return false;
}

static const char *without_scheme(const char *path) { return strncmp(path, "pfs:", 4) ? path : path + 4; }

// GroIMP 1 has the path of a source in its name.
static const char *path_of(const Element *item) {
    return without_scheme(attribute_of(item, *attribute_of(item, "systemId") ? "systemId" : "name"));
}

static void add_file(Opening *opening, const Element *item, ProjectItem *file) {
    XylemModel *model = opening->model;
    const char *path = find_file(opening, path_of(item));
    bool is_picture = !strncmp(file->folder, "images", strlen("images"));
    file->path = keep_text(model, path_of(item));
    if (!path && is_source(item))
        report_error(&model->sources, pos_of(opening, item),
                     "the project's source file %s is missing, or lies outside its folder", file->path);
    if (path && is_source(item)) {
        size_t length = strlen(basename(path)), listed = strlen(file->path);
        const char *name = file->path + (listed > length ? listed - length : 0);
        add_source(opening, item, path, strcasecmp(name, basename(path)) ? basename(path) : name);
    } else if (path && read_bytes(opening, item, path, MAX_FILE_SIZE, &opening->bytes) &&
               (!is_picture || is_image(&opening->bytes))) {
        file->size = opening->bytes.count;
        file->bytes = arena_string(&model->sources.arena, opening->bytes.at, file->size);
        if (is_picture) protect(opening, path);
    } else if (is_picture && !opening->lost_images++) {
        opening->first_lost_image = item;
    }
}

static void add_items(Opening *opening, const Element *parent, const char *folder, int depth) {
    static const char *const unused[] = {"meta/", "datasets/", "secgraphs/"};
    for (size_t i = 0; i < COUNT_OF(unused); i++)
        if (!strcmp(folder, unused[i])) return;
    list_each (item, depth < MAX_FOLDER_DEPTH ? parent->first : NULL) {
        const char *name = without_scheme(attribute_of(item, "name"));
        if (!strcmp(item->tag, "ref") || strstr(item->tag, "Directory")) {
            add_items(opening, item, arena_format(&opening->model->sources.arena, "%s%s/", folder, name),
                      depth + 1);
            continue;
        }
        ProjectItem added = {folder, keep_text(opening->model, name)};
        if (*attribute_of(item, "ref"))
            vec_push(&opening->saved, (SavedItem){opening->project->items.count, attribute_of(item, "ref")});
        else if (*attribute_of(item, "mimeType"))
            add_file(opening, item, &added);
        vec_push(&opening->project->items, added);
    }
}

static void report_lost_images(Opening *opening) {
    const Element *first = opening->first_lost_image;
    int more = opening->lost_images - 1;
    if (first)
        report_warning(&opening->model->sources, pos_of(opening, first),
                       "%s%s cannot be found as PNG, JPEG, GIF or BMP: shaders get gray instead",
                       path_of(first),
                       more ? arena_format(&opening->arena, " and %d more images", more) : "");
}

static void read_graph(Opening *opening) {
    const Element *root = opening->registry.root;
    const char *name = attribute_of(root, "graph"), *path = find_file(opening, name);
    if (path)
        read_document(opening, path, NULL, &opening->graph);
    else if (*name)
        report_warning(
            &opening->model->sources, pos_of(opening, root),
            "%s is missing, and with it the shaders, functions and lamps that the project has saved", name);
    if (opening->graph.root && !opening->model->sources.errors)
        compile_saved_objects(opening->model, opening->project, &opening->graph, &opening->saved);
}

static void read_registry(Opening *opening, const char *path, const Text *given) {
    opening->root = arena_string(&opening->arena, path, (size_t)(basename(path) - path));
    if (!opening->files.archive)
        opening->model->folder = shown_path(opening, *opening->root ? opening->root : ".");
    read_manifest(opening);
    read_document(opening, path, given, &opening->registry);
    if (!opening->registry.root) return;
    const Element *objects = NULL;
    list_each (part, opening->registry.root->first)
        if (!strcmp(part->tag, "registry"))
            objects = child_with(child_with(part, "name", "project"), "name", "objects");
    if (objects) add_items(opening, objects, "", 0);
    report_lost_images(opening);
    read_graph(opening);
}

static int depth_of(const char *path) {
    int depth = 0;
    for (; *path; path++) depth += *path == '/';
    return depth;
}

static bool is_source_name(const char *path) {
    return has_extension(path, "rgg") || has_extension(path, "xl") || has_extension(path, "java");
}

// The file that is nearest to the top speaks for the project: a registry before a source. A .gsz is only
// named.
static int rank_of(const char *path) {
    int kind = !strcasecmp(basename(path), "project.gs") ? 0
               : has_extension(path, "gs")               ? 1
               : is_source_name(path)                    ? 2
               : has_extension(path, "gsz")              ? 3
                                                         : -1;
    return kind < 0 ? INT32_MAX : 4 * depth_of(path) + kind;
}

static void read_listed(Opening *opening) {
    Sources *sources = &opening->model->sources;
    const char *best = "", *rival = NULL;
    vec_each (path, &opening->listed) {
        if (rank_of(*path) == rank_of(best)) rival = *path;
        if (rank_of(*path) < rank_of(best)) best = *path, rival = NULL;
    }
    if (!*best) {
        report_error(sources, 0, "%s holds no .gs or .rgg file", opening->model->path);
    } else if (has_extension(best, "gsz")) {
        report_error(sources, 0, "%s holds zipped projects, such as %s: name one of them",
                     opening->model->path, best);
    } else if (is_source_name(best)) {
        read_manifest(opening);
        vec_each (path, &opening->listed)
            if (is_source_name(*path)) add_source(opening, NULL, *path, basename(*path));
    } else if (rival) {
        report_error(sources, 0, "%s holds several projects, such as %s and %s: %s one of them",
                     opening->model->path, best, rival,
                     opening->files.archive ? "unzip it and name" : "name");
    } else {
        read_registry(opening, best, NULL);
    }
}

static bool open_archive(Opening *opening) {
    const Text *bytes = opening->given ? opening->given : &opening->archive;
    return (opening->given ||
            read_file(opening->model->path, MAX_FILE_SIZE, &opening->archive, &opening->error)) &&
           project_files_unzip(&opening->files, bytes->at, bytes->count, &opening->error);
}

static void open_project(void *context) {
    Opening *opening = context;
    const char *path = opening->model->path, *name = basename(path);
    struct stat status;
    bool is_folder = !stat(path, &status) && S_ISDIR(status.st_mode);
    if (!is_folder && has_extension(path, "gs")) {
        opening->files.place = arena_string(&opening->arena, path, (size_t)(name - path));
        read_registry(opening, name, opening->given);
        return;
    }
    opening->files.place = arena_format(&opening->arena, "%s%s", path, *name ? "/" : "");
    if (is_folder) opening->model->folder = keep_text(opening->model, opening->files.place);
    if ((is_folder || open_archive(opening)) &&
        project_files_list(&opening->files, &opening->listed, &opening->error))
        read_listed(opening);
    else
        report_refusal(opening, NULL);
}

static void release_project(void *project) { vec_free(&((Project *)project)->items); }

void read_project(XylemModel *model, const Text *text) {
    Opening opening = {model, text, arena_new(&model->sources.arena, Project), .root = ""};
    opening.files.arena = &opening.arena;
    model->project = opening.project;
    vec_push(&model->resources, (Attachment){0, opening.project, release_project});
    char failure[FAILURE_SIZE];
    bool is_opened = guarded(open_project, &opening, failure);
    project_files_close(&opening.files);
    Text *texts[] = {&opening.archive, &opening.manifest,      &opening.bytes,
                     &opening.error,   &opening.registry.text, &opening.graph.text};
    for (size_t i = 0; i < COUNT_OF(texts); i++) vec_free(texts[i]);
    vec_free(&opening.listed);
    vec_free(&opening.saved);
    arena_free(&opening.arena);
    if (!is_opened) fail("%s", failure);
}
