/* The sampled blocks that are live, by address. Nothing here takes a lock, since free may be called with any lock held. */
#ifndef STINT_HEAP_BLOCKS_H
#define STINT_HEAP_BLOCKS_H

#include <stdbool.h>
#include <stdint.h>

#include "core/compiler.h"
#include "core/layout.h"

/* A block stands for all that its thread allocated since the sample before. That would make a high peak of
 * a small block that is freed at once, so it counts as only itself until it is confirmed. */
struct block {
    uintptr_t key; /* 0 if the entry is free */
    struct heap_site *site;
    uint64_t bytes;
};

enum { MARK_BITS = 17 };

/* How many sampled blocks have each mark. */
extern uint8_t block_marks[1 << MARK_BITS] __attribute__((visibility("hidden")));

/* Neighbours get neighbouring marks, which share a cache line. */
static ALWAYS_INLINE uint32_t mark_of(const void *address) { return (uint32_t)((uintptr_t)address >> 4) % (1 << MARK_BITS); }
static ALWAYS_INLINE bool may_be_sampled(const void *address) { return LOAD(block_marks[mark_of(address)]); }

/* Returns false if there is no room. */
bool block_add(const void *address, struct heap_site *site, uint64_t bytes);
/* Raises what a block stands for, if it is still as it was added. */
void block_confirm(const void *address, struct heap_site *site, uint64_t bytes, uint64_t more);
/* Call it before the allocator can hand the address out again. The result has no site if the block was not sampled. */
struct block block_remove(const void *address);
uint64_t blocks_live_bytes(void);

/* Returns the site of a frame, or null if there is no room. The ledger must be open. */
struct heap_site *site_of(uint32_t frame);
bool sites_are_scarce(void);

void blocks_after_fork(void);

#endif
