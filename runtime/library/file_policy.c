#include "library/file_policy.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_separator(char c) { return c == '/' || c == '\\'; }

static bool is_windows_root(const char *path) {
    return (isalpha((unsigned char)path[0]) && path[1] == ':') || (path[0] == '\\' && path[1] == '\\');
}

static void step_up(Text *real) {
    while (real->count && real->at[--real->count] != '/') {
    }
    text_string(real);
}

// Walks from `real` along the path and follows links. Fails at a link that leads nowhere.
static bool walk(Text *real, const char *path, const char *separators) {
    for (size_t length; *path; path += length + (path[length] != 0)) {
        length = strcspn(path, separators);
        if (length == 2 && !strncmp(path, "..", 2)) step_up(real);
        if (length <= 2 && strspn(path, ".") == length) continue;
        text_add(real, "/");
        text_append(real, path, length);
        struct stat status;
        char target[PATH_MAX];
        if (lstat(real->at, &status) != 0 || !S_ISLNK(status.st_mode)) continue;
        if (!realpath(real->at, target)) return false;
        real->count = 0;
        text_add(real, target[1] ? target : "");
    }
    return true;
}

// Makes `real` the path below the folder, without links. The root is the empty text.
static bool locate(Text *real, const char *folder, const char *path) {
    char start[PATH_MAX] = "";
    if (!folder) folder = "";
    real->count = 0;
    text_string(real);
    if (folder[0] != '/' && !realpath(".", start)) return false;
    // Only a model's own paths come from Windows.
    return walk(real, start, "/") && walk(real, folder, "/") && walk(real, path, "/\\");
}

static bool is_below(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return !strncmp(path, folder, length) && (path[length] == '/' || !path[length]);
}

static bool lies_in(const char *real, const char *folder) {
    Text root = {0};
    bool is_inside = locate(&root, folder, "") && is_below(real, root.at);
    vec_free(&root);
    return is_inside;
}

// In a home folder, hidden files hold keys, and code that shells and Xylem itself will run.
static bool is_hidden(const char *real, const char *folder) {
    Text root = {0};
    bool hides = locate(&root, folder, "") && is_below(real, root.at) && strstr(real + root.count, "/.");
    vec_free(&root);
    return hides;
}

static bool is_permitted(const FilePolicy *policy, const char *real, Access access) {
    if (lies_in(real, policy->working_folder) && !is_hidden(real, policy->working_folder)) return true;
    vec_each (folder, &policy->allowed)
        if (lies_in(real, *folder)) return true;
    vec_each (map, &policy->maps)
        if (lies_in(real, map->to)) return true;
    const char *readable[] = {".", policy->model_folder};
    for (size_t i = 0; access == ACCESS_READ && i < COUNT_OF(readable); i++)
        if (lies_in(real, readable[i]) && !is_hidden(real, readable[i])) return true;
    return false;
}

// Also true for another name of a source, and for a folder that holds one.
static bool touches_source(const FilePolicy *policy, const char *real) {
    struct stat file, other;
    if (stat(real, &file) != 0) return false;
    vec_each (source, &policy->sources) {
        char path[PATH_MAX];
        if (!realpath(*source, path) || stat(path, &other) != 0) continue;
        if (is_below(path, real) || (file.st_dev == other.st_dev && file.st_ino == other.st_ino)) return true;
    }
    return false;
}

// What follows the prefix in the path, or null. Separators count alike, and on Windows so does letter case.
static const char *after_prefix(const char *path, const char *prefix) {
    bool ignores_case = is_windows_root(prefix);
    while (*prefix) {
        if (is_separator(*prefix)) {
            if (*path && !is_separator(*path)) return NULL;
            prefix += strspn(prefix, "/\\");
            path += strspn(path, "/\\");
            if (!*prefix) return path;
        } else if (*path == *prefix ||
                   (ignores_case && tolower((unsigned char)*path) == tolower((unsigned char)*prefix))) {
            path++;
            prefix++;
        } else {
            return NULL;
        }
    }
    return !*path || is_separator(*path) ? path : NULL;
}

static const PathMap *map_for(const FilePolicy *policy, const char *path) {
    vec_each (map, &policy->maps)
        if (after_prefix(path, map->from)) return map;
    return NULL;
}

bool policy_is_foreign(const FilePolicy *policy, const char *path) {
    return policy && is_windows_root(path) && !map_for(policy, path);
}

static const char *last_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path + 2 && !is_separator(name[-1])) name--;
    return name;
}

static bool find(const FilePolicy *policy, const char *path, Access access, Text *real) {
    const PathMap *map = map_for(policy, path);
    if (map) return locate(real, map->to, after_prefix(path, map->from));
    if (is_windows_root(path)) return locate(real, policy->working_folder, last_name(path));
    if (path[0] == '/') return locate(real, "/", path);
    const char *folders[] = {policy->working_folder, ".", policy->model_folder};
    struct stat status;
    for (size_t i = 0; access == ACCESS_READ && i < COUNT_OF(folders); i++)
        if (locate(real, folders[i], path) && stat(real->at, &status) == 0) return true;
    return locate(real, policy->working_folder, path);
}

static bool refuse_outside(Text *error, const char *path, const char *real, Access access) {
    const char *slash = strrchr(real, '/');
    struct stat status;
    bool is_folder = stat(real, &status) == 0 && S_ISDIR(status.st_mode);
    int folder_length = is_folder ? (int)strlen(real) : slash == real ? 1 : (int)(slash - real);
    bool reads = access == ACCESS_READ;
    refuse(error, "the model may not %s \"%s\": it ", reads ? "read" : "write", path);
    if (strcmp(path, real) != 0) refuse(error, "leads to %s, which ", real);
    return refuse(error, "%slies outside %sthe working folder. If you trust the model, add --allow %.*s",
                  strstr(real, "/.") ? "is hidden or " : "", reads ? "the model's folder and " : "",
                  folder_length, real);
}

static bool judge(const FilePolicy *policy, const char *path, Access access, Text *real, Text *error) {
    if (!policy) return refuse(error, "cannot use \"%s\": this run has no access to files", path);
    if (access == ACCESS_READ && policy_is_foreign(policy, path))
        return refuse(
            error,
            "cannot read \"%s\": this is a path on a Windows machine. Say where that folder is here, "
            "with --map-path '%.*s=FOLDER'",
            path, (int)(last_name(path) - path), path);
    if (!find(policy, path, access, real))
        return refuse(error, "cannot follow the path \"%s\": %s", path,
                      errno == ENOENT ? "a link in it leads nowhere" : strerror(errno));
    if (!real->count) text_add(real, "/");
    if (!is_permitted(policy, real->at, access)) return refuse_outside(error, path, real->at, access);
    if (access == ACCESS_WRITE && touches_source(policy, real->at))
        return refuse(error, "the model may not change \"%s\": a model never overwrites its own sources",
                      path);
    return true;
}

bool policy_resolve(const FilePolicy *policy, const char *path, Access access, Text *real, Text *error) {
    Text found = {0};
    bool is_granted = judge(policy, path, access, &found, error);
    if (is_granted) text_add(real, found.at);
    vec_free(&found);
    return is_granted;
}

void policy_folder(const char *folder, Text *path) {
    Text real = {0};
    locate(&real, folder, "");
    text_add(path, real.count ? real.at : "/");
    vec_free(&real);
}
