#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/guard.h"

enum { ARENA_BLOCK = 60 * 1024 };

struct ArenaBlock {
    struct ArenaBlock *next;
};

static void *granted(void *block) {
    if (!block) fail("out of memory");
    return block;
}

void *allocate(size_t count, size_t size) { return granted(calloc(count ? count : 1, size)); }

void *reallocate(void *block, size_t count, size_t size) {
    return granted(reallocarray(block, count ? count : 1, size));
}

void *widen_table(void *table, size_t count, size_t new_count, size_t size) {
    table = reallocate(table, new_count, size);
    memset((char *)table + count * size, 0, (new_count - count) * size);
    return table;
}

char *copy_string(const char *text) { return granted(strdup(text)); }

void *vec_grow(void *at, size_t *capacity, size_t needed, size_t size) {
    guard_check_budget(needed * size);
    size_t grown = *capacity ? *capacity * 2 : 8;
    if (grown < needed) grown = needed;
    at = reallocate(at, grown, size);
    *capacity = grown;
    return at;
}

void vec_release(void *at) { free(at); }

void *arena_allocate(Arena *arena, size_t size) {
    size = size ? (size + 7) & ~(size_t)7 : 8;
    if (size > arena->left) {
        size_t room = size > ARENA_BLOCK ? size : ARENA_BLOCK;
        struct ArenaBlock *block = allocate(1, sizeof *block + room);
        block->next = arena->blocks;
        *arena = (Arena){block, (char *)(block + 1), room};
    }
    void *bytes = arena->free;
    arena->free += size;
    arena->left -= size;
    return bytes;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_allocate(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_allocate(arena, length + 1), text, length);
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list measure, write;
    va_start(measure, format);
    va_copy(write, measure);
    size_t size = (size_t)vsnprintf(NULL, 0, format, measure) + 1;
    char *text = arena_allocate(arena, size);
    vsnprintf(text, size, format, write);
    va_end(write);
    va_end(measure);
    return text;
}

void arena_free(Arena *arena) {
    for (struct ArenaBlock *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (Arena){0};
}
