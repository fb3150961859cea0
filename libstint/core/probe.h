/* The hot path, inlined into the public functions and into the sources. */
#ifndef STINT_CORE_PROBE_H
#define STINT_CORE_PROBE_H

#include "core/clock.h"
#include "core/lane.h"
#include "core/timer.h"
#include "stint.h"

/* Returns the node that it opened, or null if the timer did not start. */
RUNTIME_API struct node *stint_rt_start(struct stint_lane *lane, stint_timer *timer);
RUNTIME_API void stint_rt_stop(struct stint_lane *lane, stint_timer *timer);
RUNTIME_API struct node *stint_rt_samples(struct stint_lane *lane, const stint_event *event);
/* Returns a cell of the calling thread's that hangs from one of its nodes, or null. */
RUNTIME_API struct node *stint_rt_child(struct node *parent, uint32_t id, uint32_t kind);

/* Adds to a counter in the innermost timer. */
void lane_count(struct stint_lane *lane, const stint_event *counter, double amount);
/* Gives an unopened lane its tree, and opens the ledger if need be. */
bool thread_attach(struct stint_lane *lane);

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

static inline void node_trigger(struct node *n, double value) {
    if (!LIKELY(n->count && value >= n->min && value <= n->max)) {
        if (n->count == 0 || value < n->min) store_double(&n->min, value);
        if (n->count == 0 || value > n->max) store_double(&n->max, value);
    }
    store_double(&n->sum, n->sum + value);
    store_double(&n->sum_sqr, n->sum_sqr + value * value);
    STORE(n->count, n->count + 1);
}

static inline void lane_trigger(struct stint_lane *lane, const stint_event *event, double value) {
    struct node *n = lane_find(lane, lane->root, event->id);
    if (LIKELY(n) || (n = stint_rt_samples(lane, event))) node_trigger(n, value);
}

#endif
