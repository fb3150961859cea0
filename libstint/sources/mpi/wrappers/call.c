/* What every wrapper needs. It is out of line, or hundreds of copies would slow the first run's build. */
#include "sources/mpi/wrappers/call.h"

void call_begin(struct call *call, struct call_timer *timer, enum binding binding, struct caller caller) {
    call_prepare(call, binding);
    call->posted.counted = NULL;
    timing_begin_from(&call->transfer.timing, &mpi_source, timer, "MPI", caller);
}

void call_end(struct call *call) {
    if (!LIKELY(!call->watched_count)) stop_watching(call);
    uint64_t now = transfer_stop(&call->transfer);
    if (LIKELY(call->has_operations)) log_call_ended(call->transfer.timing.node, now);
    unhide(call->transfer.timing.outer);
}

uint64_t bytes_of(int64_t count, MPI_Datatype type) {
    MPI_Count size = 0;
    if (count <= 0) return 0; /* and then some libraries take any type */
    PMPI_Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}
