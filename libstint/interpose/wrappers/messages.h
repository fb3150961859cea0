/* The sizes of messages, which the wrappers of all communication libraries record alike. */
#ifndef STINT_INTERPOSE_WRAPPERS_MESSAGES_H
#define STINT_INTERPOSE_WRAPPERS_MESSAGES_H

#include "core/timing.h"

enum size_event {
    SEND, RECEIVE, WRITE, READ, ALLOCATE,
    BROADCAST, GATHER, SCATTER, ALLGATHER, ALLTOALL, REDUCE, ALLREDUCE, REDUCE_SCATTER, SCAN, NEIGHBOR_ALLGATHER, NEIGHBOR_ALLTOALL,
    SIZE_EVENTS,
};

enum direction { TO_PEER, FROM_PEER, DIRECTIONS };

enum { NO_COMMUNICATOR = 0 };

/* One call in progress. Its largest message decides under which size and communicator its time is kept. */
struct transfer {
    struct timing timing;
    uint64_t returned; /* when the library did, or 0 if the clock is still to be read */
    uint32_t messages; /* the rest is set only if this is not 0 */
    uint32_t communicator;
    uint64_t largest, bytes;
};

/* Takes the call's end at once, so that it is known while the call is counted. */
static inline void transfer_returned(struct transfer *t) {
    if (LIKELY(t->timing.node && t->timing.timer && LOAD(t->timing.timer->key) != NO_KEY)) t->returned = read_counter();
}

static inline void note_message(struct transfer *t, uint64_t bytes, uint32_t communicator) {
    bool is_first = LIKELY(t->messages++ == 0);
    if (is_first || bytes > t->largest) t->largest = bytes, t->communicator = communicator;
    t->bytes = bytes + (is_first ? 0 : t->bytes);
}

/* Stops the call's timer, and returns when that was. What the call hides stays hidden. */
uint64_t transfer_stop(struct transfer *t);

/* The cells that a receive adds to if its message has the usual size. They are found while it is still on its way. */
struct receipt {
    uint64_t bytes;
    struct node *sizes, *class; /* the second is null if either is not known */
};

struct receipt transfer_foresee(const struct transfer *t, uint32_t communicator);
/* As record_collective and transfer_stop, for a call that has returned with just that message. If it fails, it has done nothing. */
bool transfer_stop_foreseen(const struct transfer *t, const struct receipt *receipt);

/* Returns the event for what is sent to, or fetched from, a rank of those that were started together. */
stint_event *peer_event(int rank, enum direction direction);

void record_size(enum size_event event, uint64_t bytes);
/* These pass over a call that counts nothing. The peer may be null. */
void record_sent(struct transfer *t, uint64_t bytes, const stint_event *peer, uint32_t communicator);
void record_received(struct transfer *t, uint64_t bytes, const stint_event *peer, uint32_t communicator);
void record_collective(struct transfer *t, enum size_event event, uint64_t size, uint64_t sent, uint64_t received, uint32_t communicator);

#endif
