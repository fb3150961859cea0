#include "interpose/wrappers/messages.h"

#include <stdio.h>

#include "core/launcher.h"

stint_event *peer_event(int rank, enum direction direction) {
    char name[64];
    snprintf(name, sizeof name, "Message size %s node %d", direction == TO_PEER ? "sent to" : "fetched from", stint_rt_first_rank + rank);
    return stint_event_new(name);
}

static double as_value(uint64_t bytes) { return (double)(int64_t)bytes; } /* one instruction, unlike from unsigned */

static void trigger(const stint_event *event, uint64_t bytes) {
    if (LIKELY(event)) lane_trigger(&stint_rt_lane, event, as_value(bytes));
}

static stint_event *events[SIZE_EVENTS];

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

static bool is_innermost(const struct timing *timing) { return LIKELY(stint_rt_lane.top == timing->node) && LIKELY(timing->node->id == LOAD(timing->timer->key)); }

static uint32_t class_id(uint32_t communicator, uint64_t bytes) { return SIZE_CLASS_FLAG | communicator << CLASS_BITS | class_of_size(bytes); }

static void add_to_class(struct node *class, uint64_t length, uint64_t bytes) {
    STORE(class->span, class->span + 2 * length);
    STORE(class->sent, class->sent + bytes);
    STORE(class->calls, class->calls + 1);
}

uint64_t transfer_stop(struct transfer *t) {
    struct node *n = t->timing.node;
    if (!LIKELY(n)) return 0;
    uint64_t now;
    if (is_innermost(&t->timing)) {
        stint_rt_lane.top = n->up;
        node_end(n, now = LIKELY(t->returned) ? t->returned : read_counter());
    } else {
        now = stop_slowly(n, t->timing.timer);
    }
    if (LIKELY(t->messages)) {
        uint32_t id = class_id(t->communicator, t->largest);
        struct node *class = lane_find(&stint_rt_lane, n, id);
        if (LIKELY(class) || (class = stint_rt_child(n, id, KIND_SIZE_CLASS))) add_to_class(class, now - n->started, t->bytes);
    }
    return now;
}

struct receipt transfer_foresee(const struct transfer *t, uint32_t communicator) {
    const struct node *n = t->timing.node;
    const stint_event *event = OBSERVE(events[RECEIVE]);
    if (!LIKELY(n && event && n->calls > 1)) return (struct receipt){0};
    uint64_t mean = n->received / (n->calls - 1);
    struct node *sizes = lane_find(&stint_rt_lane, stint_rt_lane.root, event->id);
    return (struct receipt){mean, sizes, LIKELY(sizes) ? lane_find(&stint_rt_lane, n, class_id(communicator, mean)) : NULL};
}

bool transfer_stop_foreseen(const struct transfer *t, const struct receipt *receipt) {
    struct node *n = t->timing.node;
    uint64_t now = t->returned;
    if (!is_innermost(&t->timing)) return false;
    STORE(n->received, n->received + receipt->bytes);
    node_trigger(receipt->sizes, as_value(receipt->bytes));
    stint_rt_lane.top = n->up;
    node_end(n, now);
    add_to_class(receipt->class, now - n->started, receipt->bytes);
    return true;
}
