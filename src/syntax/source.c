#include "syntax/source.h"

#include <string.h>

#include "base/decode.h"
#include "base/guard.h"

// FNV-1a: names are short, and uthash's own function is slow to start.
static unsigned hash_name(const char *text, size_t length) {
    unsigned hash = 2166136261U;
    for (size_t i = 0; i < length; i++) hash = (hash ^ (unsigned char)text[i]) * 16777619U;
    return hash ^ hash >> 16;
}

#define HASH_FUNCTION(key, length, hash) ((hash) = hash_name(key, length))
#define uthash_malloc(size) allocate(1, size)
#include <uthash.h>

struct Interned {
    UT_hash_handle hh;
    char text[];
};

Name intern(Sources *sources, const char *text, size_t length) {
    struct Interned *name;
    unsigned hash = hash_name(text, length);
    HASH_FIND_BYHASHVALUE(hh, sources->names, text, length, hash, name);
    if (name) return name->text;
    name = arena_allocate(&sources->arena, sizeof *name + length + 1);
    memcpy(name->text, text, length);
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, sources->names, name->text, length, hash, name);
    return name->text;
}

Name intern_string(Sources *sources, const char *text) { return intern(sources, text, strlen(text)); }

// Counts the lines, and notes their starts if there is a table for them.
static size_t find_lines(const Source *source, Pos *starts) {
    size_t count = 0;
    for (const char *at = source->text, *end = at + source->length;; at++) {
        if (starts) starts[count] = source->start + (Pos)(at - source->text);
        count++;
        at = memchr(at, '\n', (size_t)(end - at));
        if (!at) return count;
    }
}

Source *sources_borrow(Sources *sources, const char *path, const char *text, size_t length, int first_line) {
    // The end of a text is a place too.
    const Source *last = sources->sources.count ? vec_last(&sources->sources) : NULL;
    size_t start = last ? last->start + last->length + 1 : 1;
    if (start + length >= UINT32_MAX) fail("the sources are larger than 4 GB in all");
    Source *source = arena_new(&sources->arena, Source);
    *source = (Source){intern_string(sources, path), text, length, (Pos)start, first_line};
    Pos *lines = arena_allocate(&sources->arena, find_lines(source, NULL) * sizeof *lines);
    source->line_count = find_lines(source, lines);
    source->lines = lines;
    vec_push(&sources->sources, source);
    return source;
}

Source *sources_add(Sources *sources, const char *path, const char *bytes, size_t length,
                    const char *charset) {
    Text text = {0}, error = {0};
    text_append(&text, bytes, length);
    length = decode_text(&text, charset, &error) ? text.count : 0;
    Source *source = sources_borrow(sources, path, arena_string(&sources->arena, text.at, length), length, 1);
    if (error.count) report_error(sources, source->start, "%s: save the file as UTF-8", error.at);
    vec_free(&text);
    vec_free(&error);
    return source;
}

void sources_free(Sources *sources) {
    HASH_CLEAR(hh, sources->names);
    vec_free(&sources->sources);
    vec_free(&sources->diagnostics);
    arena_free(&sources->arena);
    *sources = (Sources){0};
}

static const Source *source_at(const Sources *sources, Pos pos) {
    for (size_t low = 0, high = sources->sources.count; low < high;) {
        size_t middle = (low + high) / 2;
        const Source *source = sources->sources.at[middle];
        if (pos < source->start)
            high = middle;
        else if (pos > source->start + source->length)
            low = middle + 1;
        else
            return source;
    }
    return NULL;
}

Place sources_place(const Sources *sources, Pos pos) {
    const Source *source = source_at(sources, pos);
    if (!source) return (Place){0};
    size_t line = 0;
    for (size_t beyond = source->line_count; beyond - line > 1;) {
        size_t middle = (line + beyond) / 2;
        *(source->lines[middle] <= pos ? &line : &beyond) = middle;
    }
    int column = 1;
    for (Pos at = source->lines[line]; at < pos; at++)
        column += (source->text[at - source->start] & 0xc0) != 0x80;
    return (Place){source, source->first_line + (int)line, column};
}
