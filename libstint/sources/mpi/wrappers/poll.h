/* What the wrappers of polls call. A program may make millions that find nothing, so that case is inlined. */
#ifndef STINT_MPI_WRAPPERS_POLL_H
#define STINT_MPI_WRAPPERS_POLL_H

#include "sources/mpi/wrappers/call.h"

/* As BEGIN_CALL. */
#define BEGIN_POLL(timer, binding, caller)                                         \
    struct call this_call __attribute__((cleanup(poll_end))), *call = &this_call; \
    poll_begin(call, &timer, binding, caller)

static ALWAYS_INLINE void poll_begin(struct call *call, struct call_timer *timer, enum binding binding, struct caller caller) {
    call_prepare(call, binding);
    call->transfer.timing = (struct timing){.outer = stint_rt_lane.hidden};
    if (!LIKELY(untimed_begin(&call->transfer.timing, timer, caller))) call_begin(call, timer, binding, caller);
}

static ALWAYS_INLINE void poll_end(struct call *call) {
    if (!LIKELY(is_untimed(&call->transfer.timing))) return call_end(call);
    if (call->watched_count) stop_watching(call);
    unhide(0);
}

/* Takes the call's flag, or its count of completed requests. */
static ALWAYS_INLINE bool found_nothing(int result, const void *flag) { return LIKELY(result == MPI_SUCCESS && *(const int *)flag == 0); }

/* The short way of a poll that the thread repeats from one place. It sets the call up only once it has found something. */

enum { NO_REQUESTS = -1 };

#define QUICK_BEGIN(timer, count, requests, flag, statuses) quick_begin(call, &timer, __builtin_frame_address(0), count, requests, &statuses)

static ALWAYS_INLINE bool quick_begin(struct call *call, const struct call_timer *timer, const void *frame, int count, const MPI_Request *requests, MPI_Status **statuses) {
    bool is_probe = __builtin_constant_p(count) && count == NO_REQUESTS;
    bool can_watch = LIKELY(count > 0 && count <= FEW_REQUESTS) && LIKELY(requests) && LIKELY(!LOAD(threaded));
    struct call_site *site = is_probe || can_watch ? repeated_poll(timer, frame) : NULL;
    if (!LIKELY(site) || (is_probe && site->node->calls % POLLS_A_NOTE == 0)) return false;
    untimed_enter(site);
    call->transfer.timing.node = site->node;
    if (is_probe) return true;
    call->few_watched[0].handle = requests[0];
    for (int i = 1; !LIKELY(i >= count); i++) call->few_watched[i].handle = requests[i];
    if (*statuses == MPI_STATUS_IGNORE || *statuses == MPI_STATUSES_IGNORE) *statuses = call->few_statuses;
    return true;
}

/* A tail call would take away the frame that the callers are found from. */
static ALWAYS_INLINE int keep_frame(int result) {
    __asm__ volatile("" : "+r"(result));
    return result;
}

/* It is a cleanup, since an error handler may throw. */
static ALWAYS_INLINE void quick_end(const char *unused UNUSED) { unhide(0); }

#define QUICK_FOUND(count, requests, flag, statuses) (!found_nothing(result, flag) && quick_found(call, count, requests))

static ALWAYS_INLINE bool quick_found(struct call *call, int count, const void *requests) {
    call_prepare(call, C_BINDING);
    call->transfer.timing.timer = NULL;
    call->transfer.timing.outer = 0;
    call->watched_count = count;
    call->claims = false;
    call->requests = requests;
    call->watched = call->few_watched;
    call->heap = NULL;
    return true;
}

#endif
