#include "library/inputs.h"

#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/guard.h"
#include "base/memory.h"

static int compare_paths(const void *a, const void *b) { return strcmp(a, b); }

static bool resolve_file(const char *path, char real[static PATH_MAX]) {
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode) && realpath(path, real);
}

void inputs_add(Inputs *inputs, const char *path) {
    char real[PATH_MAX];
    if (!resolve_file(path, real)) return;
    char *copy = copy_string(real);
    pthread_mutex_lock(&inputs->lock);
    char *const *kept = tsearch(copy, &inputs->paths, compare_paths);
    bool is_new = kept && *kept == copy;
    pthread_mutex_unlock(&inputs->lock);
    if (!is_new) free(copy);
    if (!kept) fail("out of memory");
}

bool inputs_have(Inputs *inputs, const char *path) {
    char real[PATH_MAX];
    if (!resolve_file(path, real)) return false;
    pthread_mutex_lock(&inputs->lock);
    bool is_there = tfind(real, &inputs->paths, compare_paths);
    pthread_mutex_unlock(&inputs->lock);
    return is_there;
}

void inputs_free(Inputs *inputs) { tdestroy(inputs->paths, free); }
