// A hash table from non-zero 32-bit keys to 32-bit values, for the loops where uthash is too slow.
// All zeros is an empty one.
#pragma once

#include "base/memory.h"

typedef struct {
    uint32_t key, value;
} MapEntry;

typedef struct {
    MapEntry *entries; // a free one has the key 0
    uint32_t capacity, count;
} Map;

static inline uint32_t map_home(uint32_t key, uint32_t capacity) {
    return (uint32_t)(key * 0x9E3779B97F4A7C15u >> 32) & (capacity - 1);
}

// The key's value, or 0.
static inline uint32_t map_get(const Map *map, uint32_t key) {
    if (!map->count) return 0;
    for (uint32_t i = map_home(key, map->capacity);; i = (i + 1) & (map->capacity - 1))
        if (map->entries[i].key == key || !map->entries[i].key) return map->entries[i].value;
}

void map_put(Map *map, uint32_t key, uint32_t value);
void map_remove(Map *map, uint32_t key);
// Leaves an empty map.
void map_free(Map *map);
