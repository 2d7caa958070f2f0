// Mark and sweep. Nodes of the graph are alive by their state, so a collection reads only the pages
// that hold references and sweeps only the classes that can have garbage. Registers and statics are
// untyped: any word that names a slot keeps it, which is harmless because free slots are all zeros.
#include <stdlib.h>
#include <string.h>

#include "rewrite/producer.h"
#include "vm/vm.h"

enum { MARK_WORDS = PAGE_BYTES / 4 / 64, MIN_ALLOWANCE = 8 << 20 };

typedef struct Collector {
    uint64_t *marks; // a bit for every 4 bytes
    VEC(Ref) gray;
    size_t work; // bytes looked at
} Collector;

static bool is_marked(const Collector *collector, Ref ref) {
    return collector->marks[ref >> 8] >> (ref >> 2 & 63) & 1;
}

static bool survives(const Vm *vm, Ref ref) {
    return (page_of(&vm->heap, ref)->is_node && node_is_live(&vm->graph, ref)) ||
           is_marked(vm->collector, ref);
}

void vm_mark(Vm *vm, uint32_t word) {
    if (!heap_is_slot(&vm->heap, word) || survives(vm, word)) return;
    vm->collector->marks[word >> 8] |= 1ull << (word >> 2 & 63);
    vec_push(&vm->collector->gray, word);
}

static void mark_fields(Vm *vm, const Class *class, Ref object) {
    for (uint32_t i = 0; i < class->field_count; i++)
        if (class->fields[i].kind == KIND_REF) vm_mark(vm, AT(vm, Ref, object, class->fields[i].offset));
}

static void trace(Vm *vm, Ref object) {
    const Page *page = page_of(&vm->heap, object);
    vm->collector->work += page->size;
    if (page->class->element_kind == KIND_REF || page->class_id == CLASS_SCRATCH)
        for (int32_t i = 0; i < length_of(vm, object); i++) vm_mark(vm, ELEMENTS(vm, Ref, object)[i]);
    mark_fields(vm, page->class, object);
    if (!page->is_node) return;
    vm_mark(vm, map_get(&vm->extras, object));
    EdgeCursor cursor = 0;
    for (Ref other; (other = graph_neighbour(&vm->graph, object, EDGE_ANY, EITHER_WAY, &cursor));)
        vm_mark(vm, other);
}

static void mark_from_graph(Vm *vm) {
    for (uint32_t index = 1; index < vm->heap.page_count; index++) {
        const Page *page = &vm->heap.pages[index];
        if (!page->is_node || !page->holds_refs) continue;
        vm->collector->work += PAGE_BYTES;
        for (Ref node = index << PAGE_BITS, end = slots_end(page, node); node < end; node += page->size)
            if (node_is_live(&vm->graph, node)) mark_fields(vm, page->class, node);
    }
    for (uint32_t i = 0; i < vm->extras.capacity; i++) {
        MapEntry entry = vm->extras.entries[i];
        if (entry.key && survives(vm, entry.key)) vm_mark(vm, entry.value);
    }
}

static void mark_from_changes(Vm *vm) {
    const Rewriter *rewriter = &vm->rewriter;
    vec_each (change, &rewriter->changes) vm_mark(vm, change->a), vm_mark(vm, change->b);
    vec_each (change, &rewriter->interpreted) vm_mark(vm, change->a), vm_mark(vm, change->b);
    vec_each (assignment, &rewriter->assignments)
        vm_mark(vm, assignment->node), vm_mark(vm, assignment->value.r);
    vec_each (node, &vm->graph.keepers) vm_mark(vm, *node);
    vec_each (node, &vm->graph.orphans) vm_mark(vm, *node);
    producer_mark(vm);
}

static void mark_from_roots(Vm *vm) {
    for (const Value *slot = vm->stack; slot < vm->top; slot++) vm_mark(vm, slot->r);
    for (uint32_t i = 0; i < vm->static_count; i++) vm_mark(vm, vm->statics[i].r);
    for (uint32_t i = 0; i < vm->string_count; i++) vm_mark(vm, vm->strings[i]);
    vec_each (ref, &vm->pinned) vm_mark(vm, *ref);
    vec_each (fault, &vm->suspended) vm_mark(vm, fault->thrown);
    vm_mark(vm, vm->fault.thrown);
    vec_each (part, &vm->parts)
        if (part->part->mark) part->part->mark(vm, part->state);
}

// Returns the map without the keys that did not survive.
static Map surviving_keys(const Vm *vm, Map map) {
    Map kept = {0};
    for (uint32_t i = 0; i < map.capacity; i++)
        if (map.entries[i].key && survives(vm, map.entries[i].key))
            map_put(&kept, map.entries[i].key, map.entries[i].value);
    map_free(&map);
    return kept;
}

static void release_weak_data(Vm *vm) {
    vm->identities = surviving_keys(vm, vm->identities);
    vm->extras = surviving_keys(vm, vm->extras);
    map_free(&vm->graph.siblings);
    map_free(&vm->attachment_index);
    size_t kept = 0;
    vec_each (attachment, &vm->attachments) {
        if (!survives(vm, attachment->owner)) {
            if (attachment->data) attachment->release(attachment->data);
            continue;
        }
        vm->attachments.at[kept++] = *attachment;
        map_put(&vm->attachment_index, attachment->owner, (uint32_t)kept);
    }
    vm->attachments.count = kept;
    // A node that is lost has only lost neighbours.
    vec_each (edge, &vm->graph.side_edges)
        if (edge->bits && !survives(vm, edge->ends[0])) graph_isolate(&vm->graph, edge->ends[0]);
}

static void free_pages(Heap *heap, Ref start, Ref end) {
    memset(heap->base + start, 0, end - start);
    *page_of(heap, start) = (Page){0};
    end = (end + PAGE_BYTES - 1) & ~(Ref)(PAGE_BYTES - 1);
    // Pages are swept from the top, so that low ones are used first.
    if (heap->free_pages.count && vec_last(&heap->free_pages).start == end)
        vec_last(&heap->free_pages).start = start;
    else
        vec_push(&heap->free_pages, (Span){start, end});
}

static void sweep_page(Vm *vm, Ref start) {
    Heap *heap = &vm->heap;
    const Page *page = page_of(heap, start);
    Ref end = slots_end(page, start), free_end = end;
    for (Ref slot = end; slot > start;) {
        slot -= page->size;
        if (survives(vm, slot)) {
            free_end = slot;
            continue;
        }
        while (slot > start && !survives(vm, slot - page->size)) slot -= page->size;
        if (slot == start && free_end == end) {
            free_pages(heap, start, end);
            return;
        }
        memset(heap->base + slot, 0, free_end - slot);
        vec_push(&heap_pool_of(heap, page)->free, (Span){slot, free_end});
    }
}

static void empty_pool(Pool *pool) {
    pool->next = pool->end = 0;
    pool->free.count = 0;
}

// A class of nodes is swept only if a good part of its slots is not in the graph.
static bool *classes_to_sweep(Vm *vm) {
    Heap *heap = &vm->heap;
    size_t *slots = allocate(heap->pool_count, sizeof(size_t));
    bool *sweeps = allocate(heap->pool_count, sizeof(bool));
    for (uint32_t index = 1; index < heap->page_count; index++)
        if (heap->pages[index].is_node)
            slots[heap->pages[index].class_id] += PAGE_BYTES / heap->pages[index].size;
    for (uint32_t id = 0; id < heap->pool_count; id++) {
        Pool *pool = &heap->pools[id];
        if (vm->classes[id]->is_node) {
            size_t live = graph_population(&vm->graph, id);
            if (slots[id] <= live + live / 8 + PAGE_BYTES / vm->classes[id]->size) continue;
            graph_compact(&vm->graph, id);
        }
        sweeps[id] = true;
        empty_pool(pool);
        for (int i = 0; pool->by_size && i < SIZE_CLASSES; i++) empty_pool(&pool->by_size[i]);
    }
    free(slots);
    return sweeps;
}

static int higher_first(const void *a, const void *b) {
    return (((const Span *)a)->start < ((const Span *)b)->start) -
           (((const Span *)a)->start > ((const Span *)b)->start);
}

static void join_free_pages(Heap *heap) {
    if (!heap->free_pages.count) return;
    Span *spans = heap->free_pages.at;
    qsort(spans, heap->free_pages.count, sizeof(Span), higher_first);
    size_t last = 0;
    for (size_t i = 1; i < heap->free_pages.count; i++) {
        if (spans[i].end == spans[last].start)
            spans[last].start = spans[i].start;
        else
            spans[++last] = spans[i];
    }
    heap->free_pages.count = last + 1;
}

void vm_collect(Vm *vm) {
    Heap *heap = &vm->heap;
    Collector collector = {.marks = allocate((size_t)heap->page_count * MARK_WORDS, sizeof(uint64_t))};
    vm->collector = &collector;
    mark_from_roots(vm);
    mark_from_changes(vm);
    mark_from_graph(vm);
    while (collector.gray.count) trace(vm, vec_pop(&collector.gray));
    release_weak_data(vm);
    bool *sweeps = classes_to_sweep(vm);
    for (uint32_t index = heap->page_count; --index;)
        if (heap->pages[index].class && sweeps[heap->pages[index].class_id])
            sweep_page(vm, index << PAGE_BITS);
    join_free_pages(heap);
    // Allowing as much garbage as there was work keeps the cost linear; near the limit there is less room.
    size_t room = (size_t)(heap->page_limit - heap->page_count) << PAGE_BITS,
           wanted = collector.work + vm->graph.count;
    vec_each (span, &heap->free_pages) room += span->end - span->start;
    if (wanted < MIN_ALLOWANCE) wanted = MIN_ALLOWANCE;
    heap->allowance = wanted < room / 2 ? wanted : room / 2 + PAGE_BYTES;
    heap->debt = 0;
    heap->attention &= ~(unsigned)WANTS_COLLECTION;
    vm->collector = NULL;
    free(sweeps);
    free(collector.marks);
    vec_free(&collector.gray);
}
