#include "base/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_SIZE = 64 * 1024, MOST_LINKS = 40, NEW_FILE_MODE = 0666 };

static bool refuse_path(const char *path, int cause, Text *error) {
    const char *reason = cause == ENOENT   ? "its folder does not exist"
                         : cause == EISDIR ? "it is a folder"
                         : cause == ENOSPC ? "the disk is full"
                                           : strerror(cause);
    return refuse(error, "cannot write %s: %s", path, reason);
}

// Up to and with the last slash.
static size_t folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

// Unlike realpath, this also follows a link to a file that is yet to be made.
static char *follow_links(const char *path) {
    Text followed = {0};
    text_add(&followed, path);
    char link[PATH_MAX];
    for (int hops = 0; hops < MOST_LINKS; hops++) {
        ssize_t length = readlink(followed.at, link, sizeof link);
        if (length <= 0) break;
        followed.count = link[0] == '/' ? 0 : folder_length(followed.at);
        text_append(&followed, link, length);
    }
    return followed.at;
}

// The standard stream that is this very file, or -1.
static int standard_stream(const struct stat *file) {
    struct stat stream;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fstat(descriptor, &stream) == 0 && stream.st_dev == file->st_dev && stream.st_ino == file->st_ino)
            return descriptor;
    return -1;
}

// Gives the unfinished file a hidden name beside its target, making the file if it is not open yet.
static bool name_temporary(OutFile *file) {
    char open_file[32];
    snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", file->descriptor);
    Text name = {0};
    bool named = false;
    for (unsigned attempt = 0; !named && (attempt == 0 || errno == EEXIST); attempt++) {
        name.count = 0;
        text_format(&name, "%.*s.xylem-%d-%u", (int)folder_length(file->target), file->target, gettid(),
                    attempt);
        if (file->descriptor >= 0) {
            named = linkat(AT_FDCWD, open_file, AT_FDCWD, name.at, AT_SYMLINK_FOLLOW) == 0;
        } else {
            file->descriptor = open(name.at, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
            named = file->descriptor >= 0;
        }
    }
    if (named)
        file->temporary = name.at;
    else
        vec_free(&name);
    return named;
}

static void open_unseen(OutFile *file) {
    file->target = follow_links(file->path);
    Text folder = {0};
    text_format(&folder, "%.*s.", (int)folder_length(file->target), file->target);
    file->descriptor = open(folder.at, O_WRONLY | O_TMPFILE | O_CLOEXEC, NEW_FILE_MODE);
    vec_free(&folder);
    // The network file systems of clusters have no nameless files.
    if (file->descriptor < 0 && errno == EOPNOTSUPP) name_temporary(file);
}

// Returns errno, or 0.
static int open_descriptor(OutFile *file) {
    struct stat earlier;
    if (stat(file->path, &earlier) != 0) {
        if (errno != ENOENT) return errno;
        open_unseen(file);
    } else if (standard_stream(&earlier) >= 0) {
        file->descriptor = fcntl(standard_stream(&earlier), F_DUPFD_CLOEXEC, 0);
    } else if (!S_ISREG(earlier.st_mode)) {
        file->descriptor = open(file->path, O_WRONLY | O_CLOEXEC);
    } else if (access(file->path, W_OK) == 0) {
        open_unseen(file);
        if (file->descriptor >= 0) fchmod(file->descriptor, earlier.st_mode & ACCESSPERMS);
    }
    return file->descriptor < 0 ? errno : 0;
}

bool outfile_open(OutFile *file, const char *path, Text *error) {
    if (!*path) return refuse(error, "cannot write a file without a name");
    *file = (OutFile){.path = copy_string(path), .descriptor = -1};
    int cause = open_descriptor(file);
    if (!cause) return true;
    outfile_discard(file);
    return refuse_path(path, cause, error);
}

static void write_through(OutFile *file, const char *bytes, size_t size) {
    while (size && !file->failure) {
        ssize_t written = write(file->descriptor, bytes, size);
        if (written >= 0)
            bytes += written, size -= written;
        else if (errno != EINTR)
            file->failure = errno;
    }
}

static void write_pending(OutFile *file) {
    write_through(file, file->pending.at, file->pending.count);
    file->pending.count = 0;
}

void outfile_write(OutFile *file, const void *bytes, size_t size) {
    if (file->pending.count + size > BUFFER_SIZE) write_pending(file);
    if (size > BUFFER_SIZE)
        write_through(file, bytes, size);
    else
        text_append(&file->pending, bytes, size);
}

void outfile_drain(OutFile *file, Text *text) {
    outfile_write(file, text->at, text->count);
    text->count = 0;
}

bool outfile_flush(OutFile *file, Text *error) {
    write_pending(file);
    return !file->failure || refuse_path(file->path, file->failure, error);
}

// Returns errno, or 0.
static int put_in_place(OutFile *file) {
    if (file->target && !file->temporary && !name_temporary(file)) return errno;
    // A network file system may tell of a full disk only now.
    int closed = close(file->descriptor);
    file->descriptor = -1;
    if (closed != 0 || (file->target && rename(file->temporary, file->target) != 0)) return errno;
    free(file->temporary);
    file->temporary = NULL;
    return 0;
}

bool outfile_commit(OutFile *file, Text *error) {
    write_pending(file);
    if (!file->failure) file->failure = put_in_place(file);
    bool done = outfile_flush(file, error);
    outfile_discard(file);
    return done;
}

void outfile_discard(OutFile *file) {
    if (file->descriptor >= 0) close(file->descriptor);
    if (file->temporary) unlink(file->temporary);
    free(file->path);
    free(file->target);
    free(file->temporary);
    vec_free(&file->pending);
    *file = (OutFile){.descriptor = -1};
}

bool outfile_check(const char *path, Text *error) {
    // Opening a named pipe would wait for its reader, and closing it would send the reader away.
    struct stat status;
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        return standard_stream(&status) >= 0 || access(path, W_OK) == 0 || refuse_path(path, errno, error);
    OutFile file;
    if (!outfile_open(&file, path, error)) return false;
    // One byte shows whether the disk is full already.
    if (file.target) outfile_write(&file, "", 1);
    bool writable = outfile_flush(&file, error);
    outfile_discard(&file);
    return writable;
}

bool write_file(const char *path, const void *bytes, size_t size, Text *error) {
    OutFile file;
    if (!outfile_open(&file, path, error)) return false;
    outfile_write(&file, bytes, size);
    return outfile_commit(&file, error);
}
