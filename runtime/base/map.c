#include "base/map.h"

#include <stdlib.h>

static MapEntry *slot_of(const Map *map, uint32_t key) {
    uint32_t i = map_home(key, map->capacity);
    while (map->entries[i].key && map->entries[i].key != key) i = (i + 1) & (map->capacity - 1);
    return &map->entries[i];
}

static void grow(Map *map) {
    Map grown = {.capacity = map->capacity ? map->capacity * 2 : 16, .count = map->count};
    grown.entries = allocate(grown.capacity, sizeof(MapEntry));
    for (uint32_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key) *slot_of(&grown, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = grown;
}

void map_put(Map *map, uint32_t key, uint32_t value) {
    if (map->count >= map->capacity / 2) grow(map);
    MapEntry *entry = slot_of(map, key);
    map->count += !entry->key;
    *entry = (MapEntry){key, value};
}

void map_remove(Map *map, uint32_t key) {
    if (!map->count) return;
    uint32_t mask = map->capacity - 1, hole = (uint32_t)(slot_of(map, key) - map->entries);
    if (!map->entries[hole].key) return;
    map->count--;
    // Later entries of the cluster move up, so that no search ends early at the hole.
    for (uint32_t i = (hole + 1) & mask; map->entries[i].key; i = (i + 1) & mask) {
        if (((i - map_home(map->entries[i].key, map->capacity)) & mask) < ((i - hole) & mask)) continue;
        map->entries[hole] = map->entries[i];
        hole = i;
    }
    map->entries[hole] = (MapEntry){0};
}

void map_free(Map *map) {
    free(map->entries);
    *map = (Map){0};
}
