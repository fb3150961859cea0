/* Times a call, and names the user events. */
#include "call.h"

static __attribute__((cold, noinline)) stint_timer *make_timer(struct call_timer *slot) {
    stint_timer *timer = stint_timer_new_in(slot->name, NULL, "MPI"); /* threads that race get the same one */
    PUBLISH(slot->timer, timer);
    return timer;
}

void call_begin(struct call *call, struct call_timer *slot, enum binding binding) {
    struct stint_lane *lane = &stint_rt_lane;
    call->binding = binding;
    call->watched_count = 0;
    call->node = NULL;
    if ((call->nested = lane->in_mpi)) return;
    stint_timer *timer = OBSERVE(slot->timer);
    call->timer = LIKELY(timer) ? timer : make_timer(slot);
    call->node = lane_start(lane, call->timer);
    lane->in_mpi = true;
}

void call_end(struct call *call) {
    if (call->watched_count) stop_watching(call);
    if (call->node) lane_stop(&stint_rt_lane, call->timer);
    stint_rt_lane.in_mpi = call->nested;
}

void record_size(enum size_event event, uint64_t bytes) {
    /* TAU's names, but for the last two, which it lacks. */
    static const char *const names[] = {
        [SEND] = "Message size sent to all nodes",
        [RECEIVE] = "Message size received from all nodes",
        [WRITE] = "MPI-IO Bytes Written",
        [READ] = "MPI-IO Bytes Read",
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
    lane_trigger(&stint_rt_lane, made, (double)(int64_t)bytes);
}

uint64_t bytes_of(int64_t count, MPI_Datatype type) {
    MPI_Count size = 0;
    if (count <= 0) return 0; /* and then some libraries take any type */
    PMPI_Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}
