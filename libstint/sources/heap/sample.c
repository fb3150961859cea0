#include "sources/heap/sample.h"

#include <pthread.h>

#include "core/clock.h"
#include "core/descriptors.h"
#include "core/ledger.h"
#include "core/lock.h"
#include "core/memory.h"
#include "core/process.h"
#include "core/source.h"
#include "sources/heap/blocks.h"
#include "unwind/callers.h"
#include "unwind/stacks.h"

enum {
    SHORTEST_INTERVAL = 512 << 10, LONGEST_INTERVAL = 64 << 20, /* bytes from one sample to the next, on average */
    LIVE_SAMPLES = 4096,                                        /* a large heap gets a longer interval, so that the table has room */
    /* Each sample runs up a debt, which time pays off. Past the credit, the interval doubles. One from a new stack takes up to 10 µs. */
    NANOSECONDS_A_SAMPLE = 5 * 1000 * 1000, CREDIT = 256 * NANOSECONDS_A_SAMPLE,
};

/* A thread's samples of one class of sizes. */
struct pace {
    uint64_t interval, drawn; /* the countdown began at drawn */
    uint64_t paid_off;
    /* The latest sample, which is confirmed if it lives until the next. The address is inverted for LeakSanitizer. */
    uintptr_t address;
    struct heap_site *site;
    uint64_t size, more;
};

THREAD_LOCAL size_t heap_countdowns[SIZE_CLASSES];
static THREAD_LOCAL struct pace *paces;
static enum { UNDECIDED, OFF, ON } state;
static uint32_t forking;

/* A thread that forks keeps the lock while the program's handlers wait for locks of their own, which we may hold. */
static void begin_fork(void) { __atomic_add_fetch(&forking, 1, __ATOMIC_RELAXED); }
static void end_fork(void) { __atomic_sub_fetch(&forking, 1, __ATOMIC_RELAXED); }

void heap_decide(bool wanted) { PUBLISH(state, wanted && pthread_atfork(begin_fork, end_fork, NULL) == 0 ? ON : OFF); }

void heap_end_thread(void) {
    memory_free(paces);
    paces = NULL;
}

void heap_after_fork(void) {
    forking = 0;
    for (int i = 0; paces && i < SIZE_CLASSES; i++) paces[i].site = NULL, paces[i].paid_off = 0;
    blocks_after_fork();
}

/* It needs a ledger, but no system call. */
static uint64_t nanoseconds_since(uint64_t then) { return (uint64_t)(1e9 * load_double(&ledger->seconds_per_tick) * (double)(ticks_in_handler() - then)); }

/* The length varies, so that it keeps step with no loop. */
static uint64_t draw(struct pace *pace) {
    uint64_t now = own_tree->root ? nanoseconds_since(ledger->started) : 0;
    uint64_t debt = pace->paid_off > now ? pace->paid_off - now : 0, least = SHORTEST_INTERVAL + blocks_live_bytes() / LIVE_SAMPLES;
    pace->paid_off = now + (debt > CREDIT ? CREDIT : debt) + NANOSECONDS_A_SAMPLE;
    uint64_t interval = debt > CREDIT ? 2 * pace->interval : debt < CREDIT / 2 ? pace->interval / 2 : pace->interval;
    pace->interval = interval < least ? least : interval;
    if (pace->interval > LONGEST_INTERVAL) pace->interval = LONGEST_INTERVAL;
    return pace->drawn = pace->interval / 2 + (ticks_in_handler() * UINT64_C(0x9e3779b97f4a7c15) >> 32) % pace->interval;
}

static bool open_ledger(void) {
    if (own_tree->root) return true;
    if (!lock_briefly()) return false;
    bool opened = process_open_in_handler();
    unlock_briefly();
    return opened;
}

/* What is allocated inside a timed call, such as MPI's requests, belongs to that call and needs no stack. */
static struct heap_site *find_site(const void *frame, bool in_call) {
    struct stack_tree *tree = own_tree;
    if (!open_ledger() || !tree_open(tree)) return NULL;
    struct caller caller = {frame, ((const void *const *)frame)[1]};
    const struct frame *end = in_call ? tree_add_aside(tree, stint_rt_lane.top->self, 0) : callers_aside(caller, sites_are_scarce() ? 1 : MAX_DEPTH);
    return end ? site_of(end->self) : NULL;
}

/* Asking for the CPU time would add much, so a sample that may have lost its core counts only up to a bound. */
static void note_cost(uint64_t began) {
    const uint64_t longest = 100 * 1000, cost = nanoseconds_since(began);
    __atomic_add_fetch(&ledger->overhead, cost < longest ? cost : longest, __ATOMIC_RELAXED);
}

static void record(struct pace *pace, void *block, size_t size, uint64_t weight, const void *frame) {
    const struct stint_lane *lane = &stint_rt_lane;
    bool in_call = lane->hidden & ALLOCATING;
    if (lane->root ? lane->top == &empty_node || (in_call && lane->top == lane->root) : in_call) return;
    uint32_t outer = hide(EVERYTHING & ~COMMUNICATING); /* a sample must not take this for a call of MPI */
    uint64_t began = ticks_in_handler();
    sources_begin_overhead();
    if (pace->site) block_confirm((void *)~pace->address, pace->site, pace->size, pace->more);
    lock_be_patient(!LOAD(forking));
    pace->site = find_site(frame, in_call);
    lock_be_patient(false);
    if (pace->site) {
        pace->address = ~(uintptr_t)block, pace->size = size, pace->more = weight - size;
        STORE(pace->site->allocated, pace->site->allocated + weight);
        STORE(pace->site->samples, pace->site->samples + 1);
        block_add(block, pace->site, size);
        note_cost(began);
    }
    sources_end_overhead();
    unhide(outer);
}

void *heap_sample(void *block, size_t size, const void *frame) {
    if (OBSERVE(state) == UNDECIDED || !block) return block;
    size_t *left = &heap_countdowns[size_class(size)];
    bool may_sample = state == ON && own_tree && !LOAD(is_sandboxed) && !holds_lock() && process_is_own();
    if (!may_sample || (!paces && !(paces = memory_new(SIZE_CLASSES * sizeof *paces)))) {
        *left = state == ON ? SHORTEST_INTERVAL : SIZE_MAX;
        if (paces) paces[size_class(size)].drawn = *left;
        return block;
    }
    struct pace *pace = &paces[size_class(size)];
    if (!pace->drawn) {
        *left = draw(pace);
        if (heap_passes(size)) return block;
    }
    record(pace, block, size, pace->drawn - *left + size, frame);
    *left = draw(pace);
    return block;
}
