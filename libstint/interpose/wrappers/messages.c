#include "interpose/wrappers/messages.h"

#include <stdio.h>

#include "core/launcher.h"

stint_event *peer_event(int rank, enum direction direction) {
    char name[64];
    snprintf(name, sizeof name, "Message size %s node %d", direction == TO_PEER ? "sent to" : "fetched from", stint_rt_first_rank + rank);
    return stint_event_new(name);
}

static void trigger(const stint_event *event, uint64_t bytes) {
    if (event) lane_trigger(&stint_rt_lane, event, (double)(int64_t)bytes); /* one instruction, unlike from unsigned */
}

void record_size(enum size_event event, uint64_t bytes) {
    /* TAU's names, where it has them. */
    static const char *const names[] = {
        [SEND] = "Message size sent to all nodes",
        [RECEIVE] = "Message size received from all nodes",
        [WRITE] = "MPI-IO Bytes Written",
        [READ] = "MPI-IO Bytes Read",
        [ALLOCATE] = "Symmetric heap bytes allocated",
        [BROADCAST] = "Message size for broadcast",
        [GATHER] = "Message size for gather",
        [SCATTER] = "Message size for scatter",
        [ALLGATHER] = "Message size for all-gather",
        [ALLTOALL] = "Message size for all-to-all",
        [REDUCE] = "Message size for reduce",
        [ALLREDUCE] = "Message size for all-reduce",
        [REDUCE_SCATTER] = "Message size for reduce-scatter",
        [SCAN] = "Message size for scan",
        [NEIGHBOR_ALLGATHER] = "Message size for neighbor all-gather",
        [NEIGHBOR_ALLTOALL] = "Message size for neighbor all-to-all",
    };
    static stint_event *events[sizeof names / sizeof *names];
    stint_event *made = OBSERVE(events[event]);
    if (!LIKELY(made)) PUBLISH(events[event], made = stint_event_new(names[event]));
    trigger(made, bytes);
}

void record_sent(const struct timing *timing, uint64_t bytes, const stint_event *peer) {
    if (!timing->node) return;
    node_add_bytes(timing->node, bytes, 0);
    record_size(SEND, bytes);
    trigger(peer, bytes);
}

void record_fetched(const struct timing *timing, uint64_t bytes, const stint_event *peer) {
    if (!timing->node) return;
    node_add_bytes(timing->node, 0, bytes);
    record_size(RECEIVE, bytes);
    trigger(peer, bytes);
}

void record_collective(const struct timing *timing, enum size_event event, uint64_t size, uint64_t sent, uint64_t received) {
    if (!timing->node) return;
    node_add_bytes(timing->node, sent, received);
    record_size(event, size);
}
