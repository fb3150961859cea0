#include "core/lookup.h"

#include <stdbool.h>

#include "core/memory.h"

static void place(struct slots *slots, struct entry *entry) {
    size_t i = entry->size == RETIRED ? (uintptr_t)entry / sizeof *entry : lookup_hash(entry->key, entry->size);
    while (slots->entries[i & slots->mask]) i++;
    PUBLISH(slots->entries[i & slots->mask], entry);
}

static bool make_room(struct lookup *lookup) {
    enum { FIRST_SIZE = 64 };
    struct slots *old = lookup->slots;
    size_t old_size = old ? old->mask + 1 : 0, size = old ? 2 * old_size : FIRST_SIZE;
    if (4 * lookup->count < old_size) return true;
    struct slots *slots = memory_new(sizeof *slots + size * sizeof *slots->entries);
    if (!slots) return false;
    slots->previous = old;
    slots->mask = size - 1;
    for (size_t i = 0; i < old_size; i++)
        if (old->entries[i]) place(slots, old->entries[i]);
    PUBLISH(lookup->slots, slots);
    return true;
}

struct entry *lookup_add(struct lookup *lookup, const void *key, size_t size, void *value) {
    struct entry *entry = lookup_find(lookup, key, size);
    if (entry || !make_room(lookup) || !(entry = memory_new(sizeof *entry + size))) return entry;
    entry->value = value;
    entry->size = size;
    memcpy(entry->key, key, size);
    place(lookup->slots, entry);
    lookup->count++;
    return entry;
}
