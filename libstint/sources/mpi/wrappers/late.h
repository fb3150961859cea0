/* The short way of a send that will not block. Until the message has left, the wrapper only starts the timer.
 * It has no struct call until then, since filling one in would add a twentieth to the latency. */
#ifndef STINT_MPI_WRAPPERS_LATE_H
#define STINT_MPI_WRAPPERS_LATE_H

#include "sources/mpi/wrappers/call.h"

/* It is a cleanup, since an error handler may throw. The node is null once the library has returned. */
static ALWAYS_INLINE void late_abandon(struct timing *timing) {
    if (timing->node) timing_end(timing);
}

/* As BEGIN_CALL, for a call that has returned. */
#define RESUME_CALL(slot, presumed)                                                \
    struct call this_call __attribute__((cleanup(call_end))), *call = &this_call; \
    call_prepare(call, C_BINDING);                                                 \
    call->transfer.timing = (struct timing){presumed->node, LOAD(slot.timer), 0}

#endif
