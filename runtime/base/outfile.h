// Files that appear whole or not at all. Until the commit an earlier file of the same name stays as
// it is, and a failed or killed program leaves nothing behind. Pipes, devices and the standard
// streams are written to directly.
#pragma once

#include "base/text.h"

typedef struct {
    char *path;      // as the user gave it
    char *target;    // the file to replace, with links followed; null if writes go out directly
    char *temporary; // the name of the unfinished file, while it has one
    int descriptor;
    int failure; // errno of the first write that failed
    Text pending;
} OutFile;

// Tells before a long run whether `path` can be written. Changes nothing.
bool outfile_check(const char *path, Text *error);

// After success, end with outfile_commit or outfile_discard.
bool outfile_open(OutFile *file, const char *path, Text *error);

// Buffered. A failure is kept for outfile_flush and outfile_commit to report.
void outfile_write(OutFile *file, const void *bytes, size_t size);

// Writes the text and empties it.
void outfile_drain(OutFile *file, Text *text);

// Returns false if any write has failed. The file stays open and out of sight.
bool outfile_flush(OutFile *file, Text *error);

// Puts the file in place, or discards it if any write has failed.
bool outfile_commit(OutFile *file, Text *error);
void outfile_discard(OutFile *file);

// Opens, writes and commits.
bool write_file(const char *path, const void *bytes, size_t size, Text *error);
