#include "sources/mpi/wrappers/map.h"

#include <stdlib.h>

#include "sources/mpi/wrappers/call.h"

struct map_slot {
    uintptr_t key;
    void *value; /* null if the slot is empty */
};

enum { FIRST_SIZE = 8 };

static bool lock_map(struct map *map) { return !LIKELY(!LOAD(threaded)) && pthread_mutex_lock(&map->mutex) == 0; }

static void *unlock_map(struct map *map, bool locked, void *result) {
    if (locked) pthread_mutex_unlock(&map->mutex);
    return result;
}

static uint32_t home(const struct map *map, uintptr_t key) { return (uint32_t)(scatter_key(key) >> 32) & (map->size - 1); }

/* Returns the key's slot, or the empty one where it belongs. */
static struct map_slot *probe(const struct map *map, uintptr_t key) {
    uint32_t i = home(map, key);
    while (map->slots[i].value && map->slots[i].key != key) i = (i + 1) & (map->size - 1);
    return &map->slots[i];
}

static COLD bool grow(struct map *map) {
    struct map_slot *old = map->slots;
    uint32_t old_size = map->size, size = old ? 2 * old_size : FIRST_SIZE;
    struct map_slot *slots = calloc(size, sizeof *slots);
    if (!slots) return false;
    map->slots = slots;
    map->size = size;
    for (uint32_t i = 0; i < old_size; i++)
        if (old[i].value) *probe(map, old[i].key) = old[i];
    free(old);
    return true;
}

/* Empties a slot, and moves back those that had to pass over it. */
static void vacate(struct map *map, uint32_t hole) {
    uint32_t mask = map->size - 1;
    for (uint32_t i = (hole + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
        if (((i - home(map, map->slots[i].key)) & mask) < ((i - hole) & mask)) continue;
        map->slots[hole] = map->slots[i];
        hole = i;
    }
    map->slots[hole].value = NULL;
    map->used--;
}

void *map_get(struct map *map, uintptr_t key) {
    bool locked = lock_map(map);
    return unlock_map(map, locked, map->used ? probe(map, key)->value : NULL);
}

void *map_add(struct map *map, uintptr_t key, void *value) {
    bool locked = lock_map(map);
    if (2 * map->used >= map->size && !grow(map)) return unlock_map(map, locked, NULL);
    struct map_slot *slot = probe(map, key);
    if (!slot->value) {
        *slot = (struct map_slot){key, value};
        map->used++;
    }
    return unlock_map(map, locked, slot->value);
}

void *map_take(struct map *map, uintptr_t key) {
    bool locked = lock_map(map);
    struct map_slot *slot = map->used ? probe(map, key) : NULL;
    void *value = slot ? slot->value : NULL;
    if (value) vacate(map, (uint32_t)(slot - map->slots));
    return unlock_map(map, locked, value);
}

void map_clear(struct map *map, void (*release)(void *value)) {
    bool locked = lock_map(map);
    for (struct map_slot *slot = map->slots; map->used; slot++) {
        if (!slot->value) continue;
        release(slot->value);
        slot->value = NULL;
        map->used--;
    }
    unlock_map(map, locked, NULL);
}

void map_destroy(struct map *map) {
    free(map->slots);
    pthread_mutex_destroy(&map->mutex);
}
