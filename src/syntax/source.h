// Source texts, places in them, the names that they use, and the messages about them.
#pragma once

#include "base/text.h"

// A byte of some source: the sources of a compilation are numbered through from 1. 0 is nowhere.
typedef uint32_t Pos;

enum { MAX_SOURCE_SIZE = 16 << 20 };

// Interned, so equal names are equal pointers.
typedef const char *Name;

typedef struct {
    const char *path;
    const char *text; // UTF-8 with \n line ends, ended by a zero
    size_t length;
    Pos start;
    int first_line;   // 1, unless the text is a piece of its file
    const Pos *lines; // where each line starts
    size_t line_count;
    bool is_internal; // Xylem's own text, which alone may use names that start with $
} Source;

typedef struct {
    const Source *source; // null for nowhere
    int line, column;     // from 1; columns count characters
} Place;

typedef struct {
    Pos pos;
    bool is_warning;
    const char *message;
} Diagnostic;

// Owns the texts, the names, the syntax trees and the messages of one compilation. Starts as all zeros.
typedef struct {
    Arena arena;
    VEC(Source *) sources;
    struct Interned *names;
    VEC(Diagnostic) diagnostics;
    int errors;
} Sources;

// Copies a file's bytes as users save them (see base/decode.h). `charset` may be null. Bytes that
// cannot be decoded are reported, and give an empty source.
Source *sources_add(Sources *sources, const char *path, const char *bytes, size_t length,
                    const char *charset);
// Adds clean text that outlives the compilation, without a copy.
Source *sources_borrow(Sources *sources, const char *path, const char *text, size_t length, int first_line);
void sources_free(Sources *sources);

Name intern(Sources *sources, const char *text, size_t length);
Name intern_string(Sources *sources, const char *text);

Place sources_place(const Sources *sources, Pos pos);

// A second message for the same place is dropped.
void report_error(Sources *sources, Pos pos, const char *format, ...) __attribute__((format(printf, 3, 4)));
void report_warning(Sources *sources, Pos pos, const char *format, ...) __attribute__((format(printf, 3, 4)));

// Appends "FILE:LINE:COLUMN: SEVERITY: MESSAGE", the line, and a caret under the place.
void describe_at(const Sources *sources, Pos pos, const char *severity, const char *message, Text *out);
// Appends the messages in the order of their places; beyond the first few dozen without their lines.
void describe_diagnostics(Sources *sources, Text *out);
