/* The hot path, inlined into the public functions and into the MPI wrappers.
 *
 * Symbols named stint_rt_* are exported for the wrappers' libraries, which are
 * always built from the same source. They are no part of the API. */
#ifndef STINT_PROBE_H
#define STINT_PROBE_H

#include <stdbool.h>
#include <time.h>

#include "layout.h"
#include "stint.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define RUNTIME_API __attribute__((visibility("default")))

struct stint_timer {
    uint32_t id;
    /* What the hot path looks for: the id, or NO_KEY if the timer is disabled, counters
     * must be read or the clock is not the CPU's counter. So the hot path tests for none of these. */
    uint32_t key;
    bool disabled;
    bool excused; /* a start was skipped or cut short, so a stop without one is not the program's fault */
    /* The registry's lock guards the rest. */
    bool phase;
    bool unselected;       /* by TAU_SELECT_FILE */
    bool ends_with_caller; /* the program never stops it */
    bool has_mask;
    uint32_t mask; /* TAU's group bits */
    const char *name, *type, *group, *listed;
    uint64_t group_id;
};

#define NO_KEY UINT32_MAX

struct stint_event {
    uint32_t id, counter_kind; /* the kind is 0 unless it is a counter */
    const char *name;
    bool without_context; /* TAU_DISABLE_CONTEXT_EVENT */
};

/* A lane is one call tree. Each call path has a node of its own, so the open
 * timers are the chain from top to root, and need no stack. */
struct stint_lane {
    struct node *top;
    /* Finds a node by parent and id. Empty slots hold a vacant node, which
     * matches nothing; as top, that node sends every call to the slow path. */
    struct node **table;
    uint32_t mask;
    bool in_mpi; /* the MPI or OpenSHMEM library is calling itself, which counts once */

    struct node *root; /* null until first use */
    struct node *spare;
    uint32_t entries, spare_count, spare_number;
    uint32_t deep_count, deep_capacity;
    struct node **deep; /* the open timers from MAX_DEPTH on */
    /* A paused lane keeps its table here, so that every start misses and is turned away on the slow path. */
    struct node **paused_table;
    uint32_t paused_mask;
    uint32_t activation_count;
    struct activation *activations; /* the open functions of -finstrument-functions */
};

RUNTIME_API extern THREAD_LOCAL struct stint_lane stint_rt_lane;

/* Returns the node that it opened, or null if the timer did not start. */
RUNTIME_API struct node *stint_rt_start(struct stint_lane *lane, stint_timer *timer);
RUNTIME_API void stint_rt_stop(struct stint_lane *lane, stint_timer *timer);
RUNTIME_API struct node *stint_rt_samples(struct stint_lane *lane, const stint_event *event);

/* What the wrappers of MPI and OpenSHMEM tell the ledger. */
/* The run's number for rank 0 of this MPI_COMM_WORLD. It is 0 unless the ranks were spawned. */
RUNTIME_API extern int stint_rt_first_rank;
/* Gives the name of the job, and makes one up if no launcher started the process. */
RUNTIME_API void stint_rt_job_name(char *job, size_t size);
RUNTIME_API void stint_rt_mpi_began(int rank, int ranks);
RUNTIME_API void stint_rt_mpi_ended(void);
RUNTIME_API void stint_rt_abort(uint32_t ending, int code);
/* Warns once for each *once, which starts false. */
RUNTIME_API void stint_rt_warn(bool *once, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline uint64_t read_counter(void) {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t count;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
#else
    return 0;
#endif
}

static inline void node_resume(struct node *n, uint64_t now) { STORE(n->span, n->span + 1 - 2 * now); }
static inline void node_end(struct node *n, uint64_t now) { STORE(n->span, n->span + 2 * now - 1); }

static inline void node_begin(struct node *n, uint64_t now) {
    STORE(n->calls, n->calls + 1);
    STORE(n->started, now);
    node_resume(n, now);
}

static inline void node_add_bytes(struct node *n, uint64_t sent, uint64_t received) {
    STORE(n->sent, n->sent + sent);
    STORE(n->received, n->received + received);
}

/* Spreads parents over the table and keeps siblings side by side, so that
 * timers made together never collide under one parent. */
static inline uint32_t slot(const struct node *parent, uint32_t id) {
    return (uint32_t)((uintptr_t)parent * UINT64_C(0x9e3779b97f4a7c15) >> 32) + id;
}

/* A signal handler may grow the table at any moment, so the mask is read first: an old one fits a new table. */
static inline struct node **lane_slot(const struct stint_lane *lane, uint32_t hash) {
    hash &= lane->mask;
    __atomic_signal_fence(__ATOMIC_ACQUIRE);
    return &lane->table[hash];
}

/* Returns the child if it lies in its first slot, else null. */
static inline struct node *lane_find(const struct stint_lane *lane, const struct node *parent, uint32_t id) {
    struct node *n = *lane_slot(lane, slot(parent, id));
    return LIKELY(n->id == id && n->up == parent) ? n : NULL;
}

static inline struct node *lane_start(struct stint_lane *lane, stint_timer *timer) {
    struct node *n = lane_find(lane, lane->top, LOAD(timer->key));
    if (!LIKELY(n)) return stint_rt_start(lane, timer);
    lane->top = n;
    node_begin(n, read_counter());
    return n;
}

static inline void lane_stop(struct stint_lane *lane, stint_timer *timer) {
    struct node *n = lane->top;
    if (LIKELY(n->id == LOAD(timer->key))) {
        lane->top = n->up;
        node_end(n, read_counter());
    } else {
        stint_rt_stop(lane, timer);
    }
}

static inline void lane_trigger(struct stint_lane *lane, const stint_event *event, double value) {
    struct node *n = lane_find(lane, lane->root, event->id);
    if (!LIKELY(n) && !(n = stint_rt_samples(lane, event))) return;
    if (n->count == 0 || value < n->min) store_double(&n->min, value);
    if (n->count == 0 || value > n->max) store_double(&n->max, value);
    store_double(&n->sum, n->sum + value);
    store_double(&n->sum_sqr, n->sum_sqr + value * value);
    STORE(n->count, n->count + 1);
}

#endif
