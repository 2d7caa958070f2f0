// The memory of one simulation. Objects have no header: a page holds objects of one class and one size,
// and the page table says which. Nothing moves, and new objects are all zeros.
#pragma once

#include <stdatomic.h>

#include "vm/program.h"

enum { PAGE_BITS = 14, PAGE_BYTES = 1 << PAGE_BITS, SIZE_CLASSES = 20, ARRAY_HEADER = 8 };

// The heap keeps only 4-byte alignment.
typedef int64_t Long4 __attribute__((aligned(4)));
typedef double Double4 __attribute__((aligned(4)));

typedef struct {
    const Class *class; // null unless an object starts in the page
    uint32_t size;      // of a slot; a large array goes on through the next pages
    uint16_t class_id;
    bool is_node;
    bool holds_refs; // a reference was stored here, so a collection must read the page
} Page;

typedef struct {
    Ref start, end;
} Span;

// Hands out the slots of one class and size.
typedef struct Pool {
    Ref next, end;
    VEC(Span) free;
    struct Pool *by_size; // of an array class
} Pool;

enum { WANTS_COLLECTION = 1, WANTS_CANCEL = 2 };

typedef struct {
    char *base;
    Page *pages;
    Pool *pools;           // by class id
    atomic_uint attention; // what the next safe point has to do
    uint32_t page_count, page_limit, pool_count;
    VEC(Span) free_pages;
    char *annex; // bytes for the owner, which cost nothing until they are touched
    struct Prefaulter *prefaulter;
    bool may_prefault; // another thread is to be had
    size_t mapped;
    size_t debt, allowance; // bytes that may have become garbage, and how many start a collection
} Heap;

// Fails to the guard if no address space is to be had.
void heap_init(Heap *heap, size_t limit, size_t annex);
void heap_free(Heap *heap);
// Makes room for the classes that the program has gained.
void heap_admit(Heap *heap, uint32_t class_count);

// Zeroed pages without a class. Like all allocation, fails to the guard at the limit.
Ref heap_take_pages(Heap *heap, uint32_t count);
void heap_refill(Heap *heap, Pool *pool, const Class *class, uint32_t size);
Ref heap_new_array(Heap *heap, const Class *class, uint32_t length);
void heap_owe(Heap *heap, size_t bytes);
Pool *heap_pool_of(Heap *heap, const Page *page);
// Whether a word, which may be any number, names a slot.
bool heap_is_slot(const Heap *heap, uint32_t word);

static inline Page *page_of(const Heap *heap, Ref ref) { return &heap->pages[ref >> PAGE_BITS]; }

// The end of the last slot of the page at `start`.
static inline Ref slots_end(const Page *page, Ref start) {
    return start + (page->size > PAGE_BYTES ? page->size : PAGE_BYTES / page->size * page->size);
}

static inline Ref heap_new(Heap *heap, const Class *class, uint32_t id, uint32_t size) {
    Pool *pool = &heap->pools[id];
    if (unlikely(pool->next == pool->end)) heap_refill(heap, pool, class, size);
    Ref ref = pool->next;
    pool->next = ref + size;
    return ref;
}
