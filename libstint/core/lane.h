/* A lane, and the operations on it that allocate nothing. */
#ifndef STINT_CORE_LANE_H
#define STINT_CORE_LANE_H

#include <stdbool.h>
#include <stddef.h>

#include "core/compiler.h"
#include "core/layout.h"

/* A lane is one call tree. Each call path has a node of its own, so the open
 * timers are the chain from top to root, and need no stack. */
struct stint_lane {
    struct node *top;
    /* Finds a node by parent and id. Empty slots hold the empty node, which
     * matches nothing; as top, that node sends every call to the slow path. */
    struct node **table;
    uint32_t mask;
    uint32_t hidden; /* the activities that are not recorded just now; source.h explains */

    struct node *root; /* null until first use */
    struct node *free_cells;
    uint32_t entries, free_count, free_number;
    uint32_t deep_count, deep_capacity;
    struct node **deep; /* the open timers from MAX_DEPTH on */
    /* A paused lane keeps its table here, so that every start misses and is turned away on the slow path. */
    struct node **paused_table;
    uint32_t paused_mask;
};

/* The calling thread's lane. */
RUNTIME_API extern THREAD_LOCAL struct stint_lane stint_rt_lane;

extern struct node empty_node;
extern struct node *empty_table[1];
#define UNOPENED_LANE {.top = &empty_node, .table = empty_table}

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

/* Returns the innermost open timer of an opened lane, or its root. */
struct node *lane_innermost(const struct stint_lane *lane);
bool lane_has_open(const struct stint_lane *lane, uint32_t id);
/* Gives the lane another tree. What is hidden stays hidden. */
void lane_replace(struct stint_lane *lane, struct stint_lane other);
/* On a paused lane no timer starts and no event is triggered, but open timers still stop. */
void lane_pause(struct stint_lane *lane);
void lane_resume(struct stint_lane *lane);
static inline bool lane_is_paused(const struct stint_lane *lane) { return lane->paused_table != NULL; }

#endif
