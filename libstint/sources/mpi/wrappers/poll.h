/* What the wrappers of polls call. A program may make millions that find nothing, so that case is inlined. */
#ifndef STINT_MPI_WRAPPERS_POLL_H
#define STINT_MPI_WRAPPERS_POLL_H

#include "sources/mpi/wrappers/call.h"

/* As BEGIN_CALL. */
#define BEGIN_POLL(timer, binding)                                                \
    struct call this_call __attribute__((cleanup(poll_end))), *call = &this_call; \
    poll_begin(call, &timer, binding, CALLER)

static ALWAYS_INLINE void poll_begin(struct call *call, struct call_timer *timer, enum binding binding, struct caller caller) {
    if (LIKELY(untimed_begin(&call->transfer.timing, &mpi_source, timer, caller)))
        call_prepare(call, binding);
    else
        call_begin(call, timer, binding, caller);
}

static ALWAYS_INLINE void poll_end(struct call *call) {
    if (!LIKELY(is_untimed(&call->transfer.timing))) return call_end(call);
    if (!LIKELY(!call->watched_count || (!call->claims && !call->heap))) stop_watching(call);
    untimed_end(&call->transfer.timing);
}

static ALWAYS_INLINE bool watch_few(struct call *call, int count, const void *requests) {
    if (!LIKELY(count > 0 && count <= FEW_REQUESTS && requests && call->binding == C_BINDING && counts(call) && !LOAD(threaded))) return false;
    call->watched_count = count;
    call->claims = false;
    call->requests = requests;
    call->watched = call->few_watched;
    call->heap = NULL;
    for (int i = 0; i < count; i++) call->few_watched[i].handle = ((const MPI_Request *)requests)[i];
    return true;
}

/* As watch_for_one and watch_for_many. */
static ALWAYS_INLINE void *poll_for_one(struct call *call, int count, const void *requests, void *status) {
    if (!watch_few(call, count, requests)) return watch_for_one(call, count, requests, status);
    return status == MPI_STATUS_IGNORE ? call->few_statuses : status;
}

static ALWAYS_INLINE void *poll_for_many(struct call *call, int count, const void *requests, void *statuses) {
    if (!watch_few(call, count, requests)) return watch_for_many(call, count, requests, statuses);
    return statuses == MPI_STATUSES_IGNORE ? call->few_statuses : statuses;
}

/* Takes the call's flag, or its count of completed requests. */
static ALWAYS_INLINE bool found_nothing(int result, const void *flag) { return LIKELY(result == MPI_SUCCESS && *(const int *)flag == 0); }

#endif
