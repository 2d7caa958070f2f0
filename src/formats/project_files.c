#include "formats/project_files.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zip.h>

#include "base/decode.h"
#include "base/lazy.h"

#define ZIP(function) LAZY("libzip.so.4", function)

static const size_t MAX_PROJECT_SIZE = (size_t)MAX_PROJECT_MEGABYTES << 20;

// With single slashes between its parts, and none at the ends.
static char *tidy_path(Arena *arena, const char *path) {
    char *tidy = arena_allocate(arena, strlen(path) + 1), *to = tidy;
    for (size_t length; *path; path += length + (path[length] != 0)) {
        length = strcspn(path, "/\\");
        if (!length || (length == 1 && *path == '.')) continue;
        if (to != tidy) *to++ = '/';
        to = mempcpy(to, path, length);
    }
    return tidy;
}

static bool refuse_archive(const ProjectFiles *files, Text *error, const char *cause) {
    return refuse(error, "%.*s %s", (int)strlen(files->place) - 1, files->place, cause);
}

static bool list_entries(ProjectFiles *files, Text *error) {
    zip_int64_t count = ZIP(zip_get_num_entries)(files->archive, 0);
    if (count > MAX_PROJECT_FILES)
        return refuse_archive(files, error,
                              arena_format(files->arena, "has more than %d files", MAX_PROJECT_FILES));
    __auto_type describe = ZIP(zip_stat_index);
    size_t total = 0;
    for (zip_int64_t i = 0; i < count; i++) {
        zip_stat_t entry;
        bool is_file = !describe(files->archive, i, 0, &entry) && *entry.name &&
                       !strchr("/\\", entry.name[strlen(entry.name) - 1]);
        vec_push(&files->entries, is_file ? tidy_path(files->arena, entry.name) : "");
        if (is_file && (entry.size > MAX_PROJECT_SIZE || (total += entry.size) > MAX_PROJECT_SIZE))
            return refuse_archive(
                files, error,
                arena_format(files->arena, "unpacks to more than the limit of %d MB", MAX_PROJECT_MEGABYTES));
    }
    return true;
}

bool project_files_unzip(ProjectFiles *files, const char *bytes, size_t size, Text *error) {
    zip_error_t fault;
    ZIP(zip_error_init)(&fault);
    zip_source_t *source = ZIP(zip_source_buffer_create)(bytes, size, 0, &fault);
    if (source && !(files->archive = ZIP(zip_open_from_source)(source, ZIP_RDONLY, &fault)))
        ZIP(zip_source_free)(source);
    if (!files->archive)
        refuse_archive(files, error,
                       arena_format(files->arena, "is damaged, cut short or no GroIMP project (%s)",
                                    ZIP(zip_error_strerror)(&fault)));
    ZIP(zip_error_fini)(&fault);
    return files->archive && list_entries(files, error);
}

void project_files_close(ProjectFiles *files) {
    if (files->archive) ZIP(zip_discard)(files->archive);
    vec_free(&files->entries);
}

static const char *on_disk(const ProjectFiles *files, const char *path) {
    return *files->place || *path ? arena_format(files->arena, "%s%s", files->place, path) : ".";
}

// A link must not bring the reader's own files into a project that someone has sent.
static bool is_own_file(const ProjectFiles *files, const char *path) {
    char folder[PATH_MAX], real[PATH_MAX];
    struct stat status;
    if (!realpath(on_disk(files, ""), folder) || !realpath(on_disk(files, path), real)) return false;
    size_t length = folder[1] ? strlen(folder) : 0;
    return !strncmp(real, folder, length) && real[length] == '/' && !stat(real, &status) &&
           S_ISREG(status.st_mode);
}

// Archives from a Mac carry a shadow of each file in __MACOSX, under a name that starts with a dot.
static bool is_hidden(const char *path) { return *path == '.' || strstr(path, "/."); }

static bool list_folder(ProjectFiles *files, Paths *paths, Text *error) {
    Paths folders = {0};
    vec_push(&folders, "");
    size_t seen = 0;
    while (folders.count && seen <= MAX_PROJECT_FILES) {
        const char *folder = vec_pop(&folders);
        DIR *listing = opendir(on_disk(files, folder));
        for (struct dirent *entry; listing && (entry = readdir(listing)) && seen++ <= MAX_PROJECT_FILES;) {
            const char *path = arena_format(files->arena, "%s%s", folder, entry->d_name);
            struct stat status;
            if (is_hidden(entry->d_name) || lstat(on_disk(files, path), &status)) continue;
            if (S_ISDIR(status.st_mode))
                vec_push(&folders, arena_format(files->arena, "%s/", path));
            else if (S_ISREG(status.st_mode) || is_own_file(files, path))
                vec_push(paths, path);
        }
        if (listing) closedir(listing);
    }
    vec_free(&folders);
    return seen <= MAX_PROJECT_FILES ||
           refuse(error, "%s holds more than %d files: name the project's own folder, or its .gs file",
                  files->place, MAX_PROJECT_FILES);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool project_files_list(ProjectFiles *files, Paths *paths, Text *error) {
    if (!files->archive && !list_folder(files, paths, error)) return false;
    vec_each (entry, &files->entries)
        if (**entry && !is_hidden(*entry)) vec_push(paths, *entry);
    if (paths->count) qsort((void *)paths->at, paths->count, sizeof *paths->at, compare_paths);
    return true;
}

// The exact name wins over one in another letter case.
static const char *const *find_entry(const ProjectFiles *files, const char *path) {
    const char *const *similar = NULL;
    vec_each (entry, &files->entries) {
        if (!strcmp(*entry, path)) return entry;
        if (!similar && !strcasecmp(*entry, path)) similar = entry;
    }
    return similar;
}

// Corrects the letter case of the last part of the path, which starts at `name`.
static void respell(const ProjectFiles *files, const char *path, char *name) {
    struct stat status;
    if (!lstat(on_disk(files, path), &status)) return;
    DIR *listing = opendir(on_disk(files, arena_string(files->arena, path, (size_t)(name - path))));
    if (!listing) return;
    for (struct dirent *entry; (entry = readdir(listing));)
        if (!strcasecmp(entry->d_name, name)) memcpy(name, entry->d_name, strlen(name));
    closedir(listing);
}

const char *project_files_find(ProjectFiles *files, const char *path) {
    char *tidy = tidy_path(files->arena, path);
    if (!*tidy || strlen(tidy) >= PATH_MAX) return NULL;
    if (files->archive) {
        const char *const *entry = find_entry(files, tidy);
        return entry ? *entry : NULL;
    }
    for (char *name = tidy, *slash; name; name = slash ? slash + 1 : NULL) {
        if ((slash = strchr(name, '/'))) *slash = '\0';
        respell(files, tidy, name);
        if (slash) *slash = '/';
    }
    return is_own_file(files, tidy) ? tidy : NULL;
}

static bool unpack(ProjectFiles *files, const char *path, size_t limit, Text *bytes, Text *error) {
    zip_uint64_t index = (zip_uint64_t)(find_entry(files, path) - files->entries.at);
    zip_stat_t entry;
    ZIP(zip_stat_index)(files->archive, index, 0, &entry);
    if (entry.size > limit)
        return refuse(error, "%s%s is larger than the limit of %zu MB", files->place, path, limit >> 20);
    zip_file_t *file = ZIP(zip_fopen_index)(files->archive, index, 0);
    if (!file)
        return refuse(error, "cannot unpack %s%s: %s", files->place, path, ZIP(zip_strerror)(files->archive));
    // The read past the end tests the checksum, and exposes an entry that is larger than it claims.
    vec_reserve(bytes, entry.size + 1);
    char *to = bytes->at + bytes->count;
    bool is_whole = ZIP(zip_fread)(file, to, entry.size) == (zip_int64_t)entry.size &&
                    ZIP(zip_fread)(file, to + entry.size, 1) == 0;
    ZIP(zip_fclose)(file);
    if (is_whole) bytes->count += entry.size;
    text_string(bytes);
    return is_whole || refuse(error, "cannot unpack %s%s: the archive is damaged", files->place, path);
}

bool project_files_read(ProjectFiles *files, const char *path, size_t limit, Text *bytes, Text *error) {
    size_t before = bytes->count;
    // A file can be listed many times.
    if (files->read > MAX_PROJECT_SIZE)
        return refuse(error, "the project's files pass the limit of %d MB", MAX_PROJECT_MEGABYTES);
    bool is_read = files->archive ? unpack(files, path, limit, bytes, error)
                                  : read_file(on_disk(files, path), limit, bytes, error);
    files->read += bytes->count - before;
    return is_read;
}
