/* The profile so far, for queries and dumps. */
#ifndef STINT_CORE_SNAPSHOT_H
#define STINT_CORE_SNAPSHOT_H

#include "core/layout.h"
#include "core/timer.h"
#include "stint.h"

/* A snapshot is the ledger as if the process ended now. A path's span is its
 * inclusive value of one metric, and an event's samples hang from the lane's root. */
struct snapshot {
    uint32_t count;
    struct node *cells;
    struct children *children; /* beside cells */
    const stint_event *counter; /* the metric; null for time */
    bool is_time;
    double scale; /* from a span to seconds, or to a count */
};

struct children {
    uint32_t first_child, next_sibling; /* 0 for none */
    uint64_t child_span, child_calls;
};

struct totals {
    uint64_t calls, child_calls, exclusive, inclusive;
    uint32_t open; /* scratch: how often the timer is on the path being visited */
};

/* Needs the lock. */
bool snapshot_take(struct snapshot *snapshot);
/* Turns from time to the first counter, and so on. Returns false after the last. */
bool snapshot_next_metric(struct snapshot *snapshot);
void snapshot_free(struct snapshot *snapshot);
/* Takes one for each metric, time first. Returns null if memory runs out. */
struct snapshot *snapshot_take_all(size_t *count);
void snapshot_free_all(struct snapshot *all, size_t count);
bool snapshot_is_root(const struct snapshot *snapshot, uint32_t cell);
/* Adds a lane's flat profile to totals, which is indexed by timer id; 0 is the root. */
void snapshot_flatten(const struct snapshot *snapshot, uint32_t root, struct totals *totals);

#endif
