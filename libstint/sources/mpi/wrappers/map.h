/* A hash table from handles or ranks to pointers. It locks itself if MPI is
 * threaded, and never calls MPI, so it cannot deadlock with the library's locks. */
#ifndef STINT_MPI_WRAPPERS_MAP_H
#define STINT_MPI_WRAPPERS_MAP_H

#include <pthread.h>
#include <stdint.h>

struct map {
    pthread_mutex_t mutex;
    struct map_slot *slots;
    uint32_t size, used;
};

#define EMPTY_MAP {.mutex = PTHREAD_MUTEX_INITIALIZER}

static inline uint64_t scatter_key(uintptr_t key) { return key * UINT64_C(0x9e3779b97f4a7c15); }

void *map_get(struct map *map, uintptr_t key);
/* Adds a value unless the key has one. Returns what it has then, or null if memory ran out. */
void *map_add(struct map *map, uintptr_t key, void *value);
/* Removes a key and returns its value, or null. */
void *map_take(struct map *map, uintptr_t key);
/* Removes every key, and hands each value to a function. */
void map_clear(struct map *map, void (*release)(void *value));
void map_destroy(struct map *map);

#endif
