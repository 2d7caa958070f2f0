// Files appear whole or not at all. Runs in an empty folder.
#include "base/outfile.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/decode.h"
#include "check.h"

static Text error;

static bool holds(const char *path, const char *expected) {
    Text text = {0};
    bool same = read_file(path, 100, &text, &error) && strcmp(text.at, expected) == 0;
    vec_free(&text);
    return same;
}

static bool refused(bool succeeded, const char *cause) {
    bool named = strstr(text_string(&error), cause);
    error.count = 0;
    return !succeeded && named;
}

static int count_files(void) {
    DIR *folder = opendir(".");
    int count = -2;
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

static void test_replacing(void) {
    CHECK(outfile_check("tree", &error) && count_files() == 0);
    CHECK(write_file("tree", "old", 3, &error) && chmod("tree", 0640) == 0);
    OutFile file;
    CHECK(outfile_open(&file, "tree", &error));
    outfile_write(&file, "dropped", 7);
    outfile_discard(&file);
    CHECK(outfile_check("tree", &error) && outfile_open(&file, "tree", &error));
    outfile_write(&file, "new", 3);
    CHECK(outfile_flush(&file, &error) && holds("tree", "old"));
    CHECK(outfile_commit(&file, &error) && holds("tree", "new") && count_files() == 1);
    struct stat status;
    CHECK(stat("tree", &status) == 0 && (status.st_mode & ACCESSPERMS) == 0640);
}

static void test_killed_writer(void) {
    int nameless = open(".", O_WRONLY | O_TMPFILE, 0600), status;
    pid_t child = fork();
    if (child == 0) {
        OutFile file;
        CHECK(outfile_open(&file, "tree", &error));
        outfile_write(&file, "half", 4);
        CHECK(outfile_flush(&file, &error));
        raise(SIGKILL);
    }
    CHECK(waitpid(child, &status, 0) == child && WIFSIGNALED(status) && holds("tree", "new"));
    CHECK(count_files() == (nameless >= 0 ? 1 : 2));
    close(nameless);
}

static void test_links_are_followed(void) {
    CHECK(mkdir("folder", 0700) == 0 && symlink("../later", "folder/link") == 0);
    CHECK(write_file("folder/link", "first", 5, &error) && holds("later", "first"));
    CHECK(write_file("folder/link", "second", 6, &error) && holds("later", "second"));
    CHECK(symlink("loop", "loop") == 0 && refused(outfile_check("loop", &error), "symbolic links"));
}

static void test_refusals(void) {
    CHECK(refused(outfile_check("missing/tree", &error),
                  "cannot write missing/tree: its folder does not exist"));
    CHECK(refused(outfile_check("folder", &error), "it is a folder"));
    CHECK(refused(outfile_check("tree/below", &error), "Not a directory"));
    CHECK(refused(outfile_check("", &error), "without a name"));
    CHECK(refused(write_file("/dev/full", "x", 1, &error), "the disk is full"));
}

static void test_pipes_and_streams(void) {
    CHECK(mkfifo("pipe", 0600) == 0 && outfile_check("pipe", &error));
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    char received[8] = "";
    CHECK(write_file("pipe", "flow", 4, &error) && read(reader, received, 7) == 4 &&
          !strcmp(received, "flow"));
    close(reader);
    CHECK(freopen("log", "w", stdout) && fputs("printed ", stdout) >= 0 && fflush(stdout) == 0);
    CHECK(outfile_check("/dev/stdout", &error) && write_file("/dev/stdout", "saved", 5, &error));
    CHECK(holds("log", "printed saved"));
}

int main(void) {
    test_replacing();
    test_killed_writer();
    test_links_are_followed();
    test_refusals();
    test_pipes_and_streams();
    vec_free(&error);
    return 0;
}
