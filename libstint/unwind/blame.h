/* Gives the time that threads wait for a lock to the call that releases it, and so to the code that held it.
 *
 *     waiter:  n = leaf_begin(...); if (n) blame_wait(lock); take the lock; blame_stop_waiting(); leaf_end(n);
 *     holder:  n = lock_is_awaited(lock) ? leaf_begin(...) : NULL; if (n) blame_take(lock, n); release it; leaf_end(n);
 *
 * A lock is any address that both agree on. Locks share a small table, and where two collide, one goes without blame. */
#ifndef STINT_UNWIND_BLAME_H
#define STINT_UNWIND_BLAME_H

#include "unwind/leaf.h"

/* The group of the calls that take and release a lock. */
#define LOCK_GROUP WAIT_GROUP "|LOCK"

enum { BLAME_BITS = 8 };

struct awaited_lock {
    const void *lock;
    /* The low 16 bits count the waiters. The rest, plus the time for each of them, is the ticks that no holder has taken yet. */
    uint64_t debt;
} __attribute__((aligned(CELL_SIZE)));

extern __attribute__((visibility("hidden"))) struct awaited_lock awaited_locks[1 << BLAME_BITS];

static ALWAYS_INLINE struct awaited_lock *blame_slot(const void *lock) { return &awaited_locks[(uint32_t)(uintptr_t)lock * 0x9e3779b1u >> (32 - BLAME_BITS)]; }

static ALWAYS_INLINE bool lock_is_awaited(const void *lock) {
    const struct awaited_lock *slot = blame_slot(lock);
    return !LIKELY(!(uint16_t)LOAD(slot->debt)) && LOAD(slot->lock) == lock;
}

void blame_wait(const void *lock);
/* Does nothing unless the thread waits. */
void blame_stop_waiting(void);
/* The leaf must be open, and the lock still held. */
void blame_take(const void *lock, struct node *leaf);

#endif
