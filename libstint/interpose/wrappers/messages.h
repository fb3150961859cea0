/* The sizes of messages, which the wrappers of all communication libraries record alike. */
#ifndef STINT_INTERPOSE_WRAPPERS_MESSAGES_H
#define STINT_INTERPOSE_WRAPPERS_MESSAGES_H

#include "core/timing.h"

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
