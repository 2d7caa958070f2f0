#include "vm/walk.h"

#include "vm/interpreter.h"

// The entries form a stack. Those on the current path stay in it, and are also in a hash table that is
// threaded through the same entries. Links are 1 + an index.
typedef struct {
    Ref node;
    uint32_t depth; // 1 + the steps from the start once it is on the path, else 0
    uint32_t chain, bucket;
} Entry;

typedef struct {
    uint32_t capacity, count, current, keeps_order;
    Entry entries[];
} Walk;

enum { FIRST_CAPACITY = 8 };

static Walk *walk_at(const Vm *vm, Ref walk) { return ELEMENTS(vm, Walk, walk); }

static uint32_t *bucket_of(Walk *walk, Ref node) {
    return &walk->entries[map_home(node, walk->capacity)].bucket;
}

static void enter(Walk *walk, uint32_t link) {
    uint32_t *bucket = bucket_of(walk, walk->entries[link - 1].node);
    walk->entries[link - 1].chain = *bucket;
    *bucket = link;
}

static Ref new_walk(Vm *vm, uint32_t capacity) {
    Ref walk =
        heap_new_array(&vm->heap, vm->classes[CLASS_SCRATCH], (sizeof(Walk) + capacity * sizeof(Entry)) / 4);
    walk_at(vm, walk)->capacity = capacity;
    return walk;
}

static Ref grown(Vm *vm, const Walk *old) {
    Ref ref = new_walk(vm, old->capacity * 2);
    Walk *walk = walk_at(vm, ref);
    *walk = (Walk){walk->capacity, old->count, old->current, old->keeps_order};
    for (uint32_t i = 0; i < old->count; i++) {
        walk->entries[i].node = old->entries[i].node;
        if ((walk->entries[i].depth = old->entries[i].depth)) enter(walk, i + 1);
    }
    return ref;
}

Ref walk_push(Vm *vm, Ref ref, Ref node) {
    Walk *walk = walk_at(vm, ref);
    if (!node) return ref;
    for (uint32_t link = *bucket_of(walk, node); link; link = walk->entries[link - 1].chain)
        if (walk->entries[link - 1].node == node) return ref;
    if (walk->count == walk->capacity) walk = walk_at(vm, ref = grown(vm, walk));
    walk->entries[walk->count].node = node;
    walk->entries[walk->count++].depth = 0;
    return ref;
}

Ref walk_start(Vm *vm, Ref node) {
    Ref walk = new_walk(vm, FIRST_CAPACITY);
    walk_at(vm, walk)->keeps_order = true;
    return walk_push(vm, walk, node);
}

int32_t walk_depth(const Vm *vm, Ref ref) {
    const Walk *walk = walk_at(vm, ref);
    return (int32_t)walk->entries[walk->current - 1].depth - 1;
}

Ref walk_next(Vm *vm, Ref ref) {
    Walk *walk = walk_at(vm, ref);
    Entry *entries = walk->entries;
    for (uint32_t low = walk->current, high = walk->count; walk->keeps_order && low + 1 < high;
         low++, high--) {
        Ref node = entries[low].node;
        entries[low].node = entries[high - 1].node;
        entries[high - 1].node = node;
    }
    uint32_t depth = walk->current ? entries[walk->current - 1].depth : 0;
    for (; walk->count && entries[walk->count - 1].depth; walk->count--, depth--)
        *bucket_of(walk, entries[walk->count - 1].node) = entries[walk->count - 1].chain;
    if (!(walk->current = walk->count)) return 0;
    entries[walk->current - 1].depth = depth + 1;
    enter(walk, walk->current);
    return entries[walk->current - 1].node;
}

Ref walk_next_below(Vm *vm, Ref top, uint32_t id, bool nearest, Ref *walk) {
    if (!*walk) {
        *walk = walk_start(vm, top);
        walk_at(vm, *walk)->keeps_order = nearest;
    }
    for (Ref node; (node = walk_next(vm, *walk));) {
        bool is_found = is_instance(vm, node, id) && !(nearest && node == top);
        EdgeCursor cursor = 0;
        for (Ref child; !(is_found && nearest) &&
                        (child = graph_neighbour(&vm->graph, node, EDGE_TREE, ALONG, &cursor));)
            *walk = walk_push(vm, *walk, child);
        if (is_found) return node;
    }
    return 0;
}
