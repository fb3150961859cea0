#include "unwind/blame.h"

enum { COUNT_BITS = 16 };

struct awaited_lock awaited_locks[1 << BLAME_BITS];
static THREAD_LOCAL struct awaited_lock *own_wait;

/* Only a slot in use is written, so that the child's pages stay shared. */
static void after_fork(void) {
    own_wait = NULL;
    for (struct awaited_lock *slot = awaited_locks; slot < awaited_locks + (1 << BLAME_BITS); slot++)
        if (slot->debt) slot->debt = 0;
}

static const struct source hooks = {.name = "unwind", .before_jump = blame_stop_waiting, .thread_end = blame_stop_waiting, .after_fork = after_fork};
REGISTER_SOURCE(hooks);

static uint64_t one_waiter(void) { return 1 - (leaf_clock() << COUNT_BITS); }

void blame_wait(const void *lock) {
    struct awaited_lock *slot = blame_slot(lock);
    blame_stop_waiting();
    if (LOAD(slot->lock) != lock) {
        uint64_t debt = LOAD(slot->debt); /* what is left is another lock's */
        if ((uint16_t)debt || !__atomic_compare_exchange_n(&slot->debt, &debt, 0, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) return;
        STORE(slot->lock, lock);
    }
    __atomic_add_fetch(&slot->debt, one_waiter(), __ATOMIC_RELAXED);
    STORE(own_wait, slot);
}

void blame_stop_waiting(void) {
    struct awaited_lock *slot = LOAD(own_wait);
    STORE(own_wait, NULL);
    if (slot) __atomic_sub_fetch(&slot->debt, one_waiter(), __ATOMIC_RELAXED);
}

void blame_take(const void *lock, struct node *leaf) {
    struct awaited_lock *slot = blame_slot(lock);
    uint64_t debt = LOAD(slot->debt), owed;
    do {
        owed = (debt + ((uint16_t)debt * leaf_clock() << COUNT_BITS)) >> COUNT_BITS;
        if (owed >> (63 - COUNT_BITS)) return; /* below zero, as the cores' clocks differ a little */
    } while (!__atomic_compare_exchange_n(&slot->debt, &debt, debt - (owed << COUNT_BITS), true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    struct node *blame = leaf_child(leaf, KIND_LOCK_BLAME, KIND_LOCK_BLAME);
    if (blame) STORE(blame->span, blame->span + 2 * owed);
}
