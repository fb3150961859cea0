/* What the wrappers of MPI and of OpenSHMEM record alike, and how the shim gets at them. */
#ifndef STINT_RECORD_H
#define STINT_RECORD_H

#include "probe.h"

typedef void (*any_function)(void);
/* Returns the address of a symbol in any loaded library, or null. */
typedef void *find_function(const char *symbol);
/* Returns the wrapper for an entry of the table, which will call next. */
typedef any_function wrap_function(uint32_t entry, any_function next, find_function *find);

/* The one export of a library of wrappers. */
RUNTIME_API wrap_function stint_rt_wrap;

struct call_timer {
    const char *name;
    stint_timer *timer; /* made at the first call */
};

/* One call in progress. */
struct timing {
    struct node *node; /* null if the call is nested or disabled, and so counts nothing */
    stint_timer *timer;
    bool nested;
};

static inline void timing_begin(struct timing *timing, struct call_timer *slot, const char *group) {
    struct stint_lane *lane = &stint_rt_lane;
    timing->node = NULL;
    if ((timing->nested = lane->in_mpi)) return;
    if (!LIKELY(timing->timer = OBSERVE(slot->timer))) /* threads that race get the same one */
        PUBLISH(slot->timer, timing->timer = stint_timer_new_in(slot->name, NULL, group));
    /* The flag encloses the timer, or a sample between the two would put the caller under the call. */
    lane->in_mpi = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    timing->node = lane_start(lane, timing->timer);
}

static inline void timing_end(struct timing *timing) {
    if (timing->node) lane_stop(&stint_rt_lane, timing->timer);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    stint_rt_lane.in_mpi = timing->nested;
}

enum size_event {
    SEND, RECEIVE, WRITE, READ, ALLOCATE,
    BROADCAST, GATHER, SCATTER, ALLGATHER, ALLTOALL, REDUCE, ALLREDUCE, REDUCE_SCATTER, SCAN, NEIGHBOR_ALLGATHER, NEIGHBOR_ALLTOALL,
};

enum direction { TO_PEER, FROM_PEER, DIRECTIONS };

/* Returns the event for what is sent to, or fetched from, a rank of those that were started together. */
stint_event *peer_event(int rank, enum direction direction);

void record_size(enum size_event event, uint64_t bytes);
/* These pass over a call that counts nothing. The peer may be null. */
void record_sent(const struct timing *timing, uint64_t bytes, const stint_event *peer);
void record_fetched(const struct timing *timing, uint64_t bytes, const stint_event *peer);
void record_collective(const struct timing *timing, enum size_event event, uint64_t size, uint64_t sent, uint64_t received);

#endif
