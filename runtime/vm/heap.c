#include "vm/heap.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/guard.h"
#include "vm/prefault.h"

enum { HUGE_PAGE = 2 << 20, FIRST_ALLOWANCE = 16 << 20 };

// References are 32-bit offsets, and the end of the last page must be one too.
static const size_t MAX_HEAP = (4ull << 30) - HUGE_PAGE;

static size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

// Address space costs nothing unless it is limited, as clusters do; then the rest of the process,
// and other simulations, need their share.
static size_t first_offer(size_t limit) {
    struct rlimit space;
    if (limit > MAX_HEAP) limit = MAX_HEAP;
    if (!getrlimit(RLIMIT_AS, &space) && space.rlim_cur / 2 < limit) limit = space.rlim_cur / 2;
    return limit < HUGE_PAGE ? HUGE_PAGE : limit;
}

void heap_init(Heap *heap, size_t limit, size_t annex) {
    for (size_t bytes = first_offer(limit); bytes >= HUGE_PAGE; bytes /= 2) {
        size_t table = (bytes >> PAGE_BITS) * sizeof(Page) + annex, mapped = table + bytes + HUGE_PAGE;
        char *map =
            mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (map == MAP_FAILED) continue;
        heap->pages = (Page *)map;
        heap->base = (char *)round_up((size_t)map + table, HUGE_PAGE);
        heap->annex = map + table - annex;
        heap->mapped = mapped;
        heap->page_limit = (uint32_t)(bytes >> PAGE_BITS);
        heap->page_count = 1; // so that no object is at 0
        heap->allowance = FIRST_ALLOWANCE;
        return;
    }
    fail("out of memory");
}

void heap_free(Heap *heap) {
    prefault_stop(heap->prefaulter);
    for (uint32_t id = 0; id < heap->pool_count; id++) {
        Pool *pool = &heap->pools[id];
        for (int i = 0; pool->by_size && i < SIZE_CLASSES; i++) vec_free(&pool->by_size[i].free);
        free(pool->by_size);
        vec_free(&pool->free);
    }
    free(heap->pools);
    vec_free(&heap->free_pages);
    if (heap->pages) munmap(heap->pages, heap->mapped);
}

void heap_admit(Heap *heap, uint32_t class_count) {
    heap->pools = widen_table(heap->pools, heap->pool_count, class_count, sizeof(Pool));
    heap->pool_count = class_count;
}

void heap_owe(Heap *heap, size_t bytes) {
    heap->debt += bytes;
    // In a large heap, a little garbage is not worth a collection, unless the limit is near.
    bool is_worth_it =
        heap->debt >= (size_t)heap->page_count << (PAGE_BITS - 3) || heap->page_count > heap->page_limit / 2;
    if (heap->debt >= heap->allowance && is_worth_it) heap->attention |= WANTS_COLLECTION;
}

static void prefault(Heap *heap, size_t used) {
    if (heap->prefaulter)
        prefault_ahead(heap->prefaulter, used);
    else
        heap->may_prefault =
            (heap->prefaulter = prefault_start(heap->base, used, (size_t)heap->page_limit << PAGE_BITS));
}

Ref heap_take_pages(Heap *heap, uint32_t count) {
    size_t bytes = (size_t)count << PAGE_BITS;
    for (size_t i = heap->free_pages.count; i--;) {
        Span *span = &heap->free_pages.at[i];
        if (span->end - span->start < bytes) continue;
        Ref start = span->start;
        span->start += (Ref)bytes;
        if (span->start == span->end) *span = vec_pop(&heap->free_pages);
        return start;
    }
    if (count > heap->page_limit - heap->page_count)
        fail_for_memory(round_up((size_t)heap->page_limit << PAGE_BITS, HUGE_PAGE));
    size_t start = (size_t)heap->page_count << PAGE_BITS;
    // Growth is bound by page faults, which huge pages halve; small models never pay for one.
    if (start < HUGE_PAGE && start + bytes >= HUGE_PAGE)
        madvise(heap->base + HUGE_PAGE, ((size_t)heap->page_limit << PAGE_BITS) - HUGE_PAGE, MADV_HUGEPAGE);
    if (heap->may_prefault && start / HUGE_PAGE != (start + bytes) / HUGE_PAGE && start >= 8 * HUGE_PAGE)
        prefault(heap, start + bytes);
    heap->page_count += count;
    return (Ref)start;
}

static Span take_slots(Heap *heap, const Class *class, uint32_t size) {
    Ref start = heap_take_pages(heap, (size + PAGE_BYTES - 1) >> PAGE_BITS);
    *page_of(heap, start) = (Page){class, size, (uint16_t) class->id, class->is_node};
    return (Span){start, slots_end(page_of(heap, start), start)};
}

void heap_refill(Heap *heap, Pool *pool, const Class *class, uint32_t size) {
    Span span = pool->free.count ? vec_pop(&pool->free) : take_slots(heap, class, size);
    pool->next = span.start;
    pool->end = span.end;
    // Growing the graph makes no garbage: nodes are charged when they are made loose, or die.
    if (!class->is_node) heap_owe(heap, span.end - span.start);
}

// 16, 24, 32, 48, 64, ...
static uint32_t size_of_class(int index) { return (index & 1 ? 24u : 16u) << index / 2; }

static int class_of_size(size_t size) {
    int index = 0;
    while (index < SIZE_CLASSES && size_of_class(index) < size) index++;
    return index;
}

Pool *heap_pool_of(Heap *heap, const Page *page) {
    Pool *pool = &heap->pools[page->class_id];
    return pool->by_size ? &pool->by_size[class_of_size(page->size)] : pool;
}

Ref heap_new_array(Heap *heap, const Class *class, uint32_t length) {
    size_t size = ARRAY_HEADER + (size_t)length * element_size(class->element_kind);
    int index = class_of_size(size);
    Ref array;
    if (index == SIZE_CLASSES) {
        array =
            take_slots(heap, class, (uint32_t)round_up(size < MAX_HEAP ? size : MAX_HEAP, PAGE_BYTES)).start;
        heap_owe(heap, size);
    } else {
        Pool *pool = &heap->pools[class->id];
        if (!pool->by_size) pool->by_size = allocate(SIZE_CLASSES, sizeof(Pool));
        pool = &pool->by_size[index];
        if (pool->next == pool->end) heap_refill(heap, pool, class, size_of_class(index));
        array = pool->next;
        pool->next += size_of_class(index);
    }
    *(uint32_t *)(heap->base + array) = length;
    return array;
}

bool heap_is_slot(const Heap *heap, uint32_t word) {
    if (word >> PAGE_BITS >= heap->page_count) return false;
    const Page *page = page_of(heap, word);
    uint32_t offset = word & (PAGE_BYTES - 1);
    return page->class && (offset == 0 || (offset % page->size == 0 && offset + page->size <= PAGE_BYTES));
}
