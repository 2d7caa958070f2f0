#include "base/path.h"

#include <ctype.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { OPEN_FOLDERS = 8 };

const char *extension_of(const char *path, char buffer[static 16]) {
    const char *dot = strrchr(basename(path), '.');
    size_t length = 0;
    for (; dot && dot[length + 1] && length < 15; length++)
        buffer[length] = (char)tolower((unsigned char)dot[length + 1]);
    buffer[length] = '\0';
    return buffer;
}

bool has_extension(const char *path, const char *extension) {
    return !strcmp(extension_of(path, (char[16]){0}), extension);
}

bool is_same_file(const char *path, const char *other) {
    struct stat first, second;
    if (!strcmp(path, other)) return true;
    return !stat(path, &first) && !stat(other, &second) && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void remove_folder(const char *path) { nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS); }
