#include "interpose/wrappers/messages.h"

#include <stdio.h>

#include "core/launcher.h"

stint_event *peer_event(int rank, enum direction direction) {
    char name[64];
    snprintf(name, sizeof name, "Message size %s node %d", direction == TO_PEER ? "sent to" : "fetched from", stint_rt_first_rank + rank);
    return stint_event_new(name);
}

static void trigger(const stint_event *event, uint64_t bytes) {
    if (LIKELY(event)) lane_trigger(&stint_rt_lane, event, (double)(int64_t)bytes); /* one instruction, unlike from unsigned */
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

void record_sent(struct transfer *t, uint64_t bytes, const stint_event *peer, uint32_t communicator) {
    if (!LIKELY(t->timing.node)) return;
    node_add_bytes(t->timing.node, bytes, 0);
    note_message(t, bytes, communicator);
    record_size(SEND, bytes);
    trigger(peer, bytes);
}

void record_received(struct transfer *t, uint64_t bytes, const stint_event *peer, uint32_t communicator) {
    if (!LIKELY(t->timing.node)) return;
    node_add_bytes(t->timing.node, 0, bytes);
    note_message(t, bytes, communicator);
    record_size(RECEIVE, bytes);
    trigger(peer, bytes);
}

void record_collective(struct transfer *t, enum size_event event, uint64_t size, uint64_t sent, uint64_t received, uint32_t communicator) {
    if (!LIKELY(t->timing.node)) return;
    node_add_bytes(t->timing.node, sent, received);
    note_message(t, size, communicator);
    record_size(event, size);
}

static COLD uint64_t stop_slowly(struct node *n, stint_timer *timer) {
    uint64_t open = n->span;
    stint_rt_stop(&stint_rt_lane, timer);
    return open % 2 ? (n->span - open + 1) / 2 : n->started; /* a callback may have stopped it */
}

uint64_t transfer_stop(struct transfer *t) {
    struct node *n = t->timing.node;
    if (!LIKELY(n)) return 0;
    uint64_t now;
    if (LIKELY(stint_rt_lane.top == n && n->id == LOAD(t->timing.timer->key))) {
        stint_rt_lane.top = n->up;
        node_end(n, now = LIKELY(t->returned) ? t->returned : read_counter());
    } else {
        now = stop_slowly(n, t->timing.timer);
    }
    if (LIKELY(t->messages)) {
        uint32_t id = SIZE_CLASS_FLAG | t->communicator << CLASS_BITS | class_of_size(t->largest);
        struct node *class = lane_find(&stint_rt_lane, n, id);
        if (LIKELY(class) || (class = stint_rt_child(n, id, KIND_SIZE_CLASS))) {
            STORE(class->span, class->span + 2 * (now - n->started));
            STORE(class->sent, class->sent + t->bytes);
            STORE(class->calls, class->calls + 1);
        }
    }
    return now;
}
