// Allocation that never returns null (it fails to the guard), growing arrays, and arenas.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// Zeroed. Release with free().
void *allocate(size_t count, size_t size);
void *reallocate(void *block, size_t count, size_t size);
// Reallocates a table that has gained entries, which start as zeros.
void *widen_table(void *table, size_t count, size_t new_count, size_t size);
char *copy_string(const char *text);

// A growing array. All zeros is an empty one.
#define VEC(Element)                                                                                         \
    struct {                                                                                                 \
        Element *at;                                                                                         \
        size_t count, capacity;                                                                              \
    }

void *vec_grow(void *at, size_t *capacity, size_t needed, size_t size);
void vec_release(void *at);

// Makes room for `more` elements beyond the count.
#define vec_reserve(v, more)                                                                                 \
    ((v)->count + (more) > (v)->capacity                                                                     \
         ? (void)((v)->at = vec_grow((v)->at, &(v)->capacity, (v)->count + (more), sizeof *(v)->at))         \
         : (void)0)
// The value must not read or change the same array.
#define vec_push(v, ...) (vec_reserve(v, 1), (v)->at[(v)->count] = (__VA_ARGS__), (void)(v)->count++)
#define vec_pop(v) ((v)->at[--(v)->count])
#define vec_last(v) ((v)->at[(v)->count - 1])
#define vec_free(v) (vec_release((v)->at), (v)->at = NULL, (void)((v)->count = (v)->capacity = 0))
// `item` points at each element in turn. The array must not grow meanwhile.
#define vec_each(item, v)                                                                                    \
    for (__typeof__(&*(v)->at) item = (v)->at; item && item < (v)->at + (v)->count; item++)
// Walks a list that is linked by `next`.
#define list_each(item, first) for (__typeof__(&*(first)) item = (first); item; item = item->next)

// Memory that is freed all at once. All zeros is an empty arena.
typedef struct {
    struct ArenaBlock *blocks;
    char *free;
    size_t left;
} Arena;

// Zeroed, and aligned for pointers and doubles.
void *arena_allocate(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *bytes, size_t size);
char *arena_string(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
void arena_free(Arena *arena);

#define arena_new(arena, Type) ((Type *)arena_allocate(arena, sizeof(Type)))
