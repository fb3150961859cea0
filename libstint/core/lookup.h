/* A hash table that any thread reads without a lock. It finds a timer by a name or an
 * address at each call, where the registry would make all threads queue. */
#ifndef STINT_CORE_LOOKUP_H
#define STINT_CORE_LOOKUP_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "core/compiler.h"

struct entry {
    void *value;
    size_t size; /* of the key; RETIRED matches none */
    char key[];
};

#define RETIRED SIZE_MAX

struct slots {
    struct slots *previous; /* kept, as another thread may be reading them */
    size_t mask;
    struct entry *entries[];
};

struct lookup {
    struct slots *slots;
    size_t count;
};

static inline size_t lookup_hash(const char *key, size_t size) {
    uint64_t hash = 0, word;
    for (; size >= sizeof word; key += sizeof word, size -= sizeof word) {
        memcpy(&word, key, sizeof word);
        hash = (hash ^ hash >> 32 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    }
    while (size--) hash = (hash ^ hash >> 32 ^ (unsigned char)*key++) * UINT64_C(0x9e3779b97f4a7c15);
    return (size_t)(hash >> 32);
}

static inline struct entry *lookup_find(const struct lookup *lookup, const void *key, size_t size) {
    const struct slots *slots = OBSERVE(lookup->slots);
    if (!slots) return NULL;
    for (size_t i = lookup_hash(key, size);; i++) {
        struct entry *entry = OBSERVE(slots->entries[i & slots->mask]);
        if (!entry || LIKELY(LOAD(entry->size) == size && memcmp(entry->key, key, size) == 0)) return entry;
    }
}

/* Returns the key's entry, with this value if it is new, or null if memory runs out. Needs the lock. */
struct entry *lookup_add(struct lookup *lookup, const void *key, size_t size, void *value);

#endif
