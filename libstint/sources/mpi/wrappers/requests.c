/* Follows requests to the call that completes them, which counts their bytes or is kept under their size.
 *
 * MPI may hand a handle to another thread the moment that it completes. Where
 * that can happen, a call claims its requests' records beforehand, and returns
 * those that did not complete. Elsewhere it looks up only those that did, which
 * keeps polling cheap. Records are kept even by calls that count nothing, lest
 * a stale one meet a reused handle. */
#include <stdlib.h>
#include <string.h>

#include "core/process.h"
#include "sources/mpi/wrappers/call.h"
#include "sources/mpi/wrappers/map.h"

/* Where the bytes of a request come from when it completes. */
enum sizing { BY_STATUS, COUNTED_ALREADY, UNTOLD };

struct pending {
    enum size_event kind;
    enum sizing sizing;
    bool persistent, active, cancelled;
    uint32_t communicator;
    uint64_t bytes; /* unless its status tells */
    struct posted posted;
    union {
        const stint_event *peer;      /* of a persistent send */
        struct collective collective; /* that is persistent */
        struct pending *next_spare;
    };
};

/* Spares a single thread the cost of malloc. */
static struct pending *spare;

enum { SHARD_BITS = 4 };
static struct {
    _Alignas(CELL_SIZE) struct map map;
} shards[1 << SHARD_BITS] = {[0 ...(1 << SHARD_BITS) - 1] = {EMPTY_MAP}};

static struct map *shard(MPI_Request handle) { return &shards[scatter_key((uintptr_t)handle) >> (64 - SHARD_BITS)].map; }
static struct pending *find(MPI_Request handle) { return map_get(shard(handle), (uintptr_t)handle); }
static struct pending *take(MPI_Request handle) { return map_take(shard(handle), (uintptr_t)handle); }

static void discard(struct pending *pending) {
    if (!pending) return;
    if (!LIKELY(!LOAD(threaded))) return free(pending);
    pending->next_spare = spare;
    spare = pending;
}

static bool put(MPI_Request handle, struct pending *pending) {
    struct pending *present = map_add(shard(handle), (uintptr_t)handle, pending);
    if (present && present != pending) { /* a Fortran call's C half was first, it ended out of our sight, or it is a finished send's shared handle */
        discard(take(handle));
        present = map_add(shard(handle), (uintptr_t)handle, pending);
    }
    if (present != pending) discard(pending); /* another thread may have put its own under a shared handle meanwhile */
    return present == pending;
}

static MPI_Request request_at(const struct call *call, const void *requests, int i) {
    return HANDLE_AT(call, MPI_Request, PMPI_Request_f2c, requests, i);
}

/* Returns the request's new record for the caller to complete, or null. */
static struct pending *post(struct call *call, const void *request, enum size_event kind, enum sizing sizing, uint64_t bytes, uint32_t communicator) {
    struct pending *pending = LOAD(threaded) ? NULL : spare;
    if (pending)
        spare = pending->next_spare;
    else if (!(pending = malloc(sizeof *pending)))
        return NULL;
    pending->kind = kind;
    pending->sizing = sizing;
    pending->persistent = pending->cancelled = false;
    pending->active = true;
    pending->communicator = communicator;
    pending->bytes = bytes;
    pending->posted = call->posted;
    return put(request_at(call, request, 0), pending) ? pending : NULL;
}

void expect(struct call *call, const void *request, enum size_event kind, uint32_t communicator) { post(call, request, kind, BY_STATUS, 0, communicator); }

void follow(struct call *call, const void *request) {
    if (call->transfer.messages) post(call, request, SEND, COUNTED_ALREADY, call->transfer.largest, call->transfer.communicator);
}

void expect_exchange(struct call *call, const void *request, int source, int dest, MPI_Comm comm) {
#ifdef OPEN_MPI
    const bool status_tells = true;
    (void)dest;
#else /* MPICH leaves the status of an exchange as some earlier request had it */
    const bool status_tells = dest == MPI_PROC_NULL;
#endif
    if (source == MPI_PROC_NULL) return follow(call, request);
    post(call, request, RECEIVE, status_tells ? BY_STATUS : UNTOLD, 0, communicator_id(comm));
}

static struct pending *persist(struct pending *pending) {
    if (pending) pending->persistent = true, pending->active = false;
    return pending;
}

void persist_send(struct call *call, const void *request, uint64_t bytes, int dest, MPI_Comm comm) {
    struct pending *pending = persist(post(call, request, SEND, COUNTED_ALREADY, bytes, communicator_id(comm)));
    if (pending) pending->peer = comm_peer(comm, dest);
}

void persist_receive(struct call *call, const void *request, MPI_Comm comm) { persist(post(call, request, RECEIVE, BY_STATUS, 0, communicator_id(comm))); }

void persist_collective(struct call *call, struct collective collective) {
    struct pending *pending = persist(post(call, call->persistent, collective.event, COUNTED_ALREADY, collective.size, collective.communicator));
    if (pending) pending->collective = collective, pending->posted.counted = NULL; /* its starts are not counted */
}

void start_all(struct call *call, int count, const void *requests) {
    for (int i = 0; i < count; i++) {
        MPI_Request handle = request_at(call, requests, i);
        struct pending *pending = find(handle);
        if (!pending || !pending->persistent) continue;
        pending->active = true;
        pending->cancelled = false;
        if (pending->kind == SEND)
            record_sent(&call->transfer, pending->bytes, pending->peer, pending->communicator);
        else if (pending->kind != RECEIVE)
            add_collective(call, pending->collective);
        if (!is_nested(call)) post_again(&pending->posted), log_operation(call, &pending->posted, LOGGED_POSTS);
    }
}

void forget(struct call *call, const void *request) {
    if (request) discard(take(request_at(call, request, 0)));
}

/* It takes the record meanwhile, since a wait in another thread may free it. */
void cancel(struct call *call, const void *request) {
    struct pending *pending = request && !is_nested(call) ? take(request_at(call, request, 0)) : NULL;
    if (!pending) return;
    if (pending->active && !pending->cancelled) withdraw(&pending->posted);
    pending->cancelled = true;
    put(request_at(call, request, 0), pending);
}

/* Where one request is enough, any that is not known may be that one. */
void await_watched(struct call *call, bool needs_one) {
    struct awaited *awaited = await_nothing(call, needs_one);
    bool all_known = true;
    int i = 0;
    for (; awaited && i < call->watched_count && awaited->count < MAX_AWAITED - 1; i++) {
        const struct watched *watched = &call->watched[i];
        if (watched->handle == MPI_REQUEST_NULL) continue;
        const struct pending *pending = call->claims ? watched->claimed : find(watched->handle);
        if (!pending || !pending->posted.counted)
            all_known = false;
        else if (pending->active && !pending->cancelled)
            await_also(awaited, &pending->posted.operation);
    }
    if (awaited && (i < call->watched_count || (needs_one && !all_known))) await_also(awaited, &(struct operation){0});
}

/* Returns space for statuses, or null if the requests cannot be watched. */
static MPI_Status *watch(struct call *call, int count, const void *requests, bool many_statuses, bool claims) {
    if (count <= 0 || !requests) return NULL;
    MPI_Status *statuses = call->few_statuses;
    call->watched = call->few_watched;
    call->heap = NULL;
    if (count > FEW_REQUESTS) {
        call->watched = call->heap = malloc((size_t)count * (sizeof *call->watched + (many_statuses ? sizeof *statuses : 0)));
        if (!call->heap) return NULL;
        if (many_statuses) statuses = (MPI_Status *)(call->watched + count);
    }
    call->watched_count = count;
    call->requests = requests;
    call->claims = claims || LOAD(threaded) || call->binding != C_BINDING; /* Fortran's may go on to the C wrappers */
    for (int i = 0; i < count; i++) {
        MPI_Request handle = request_at(call, requests, i);
        call->watched[i] = (struct watched){handle, call->claims && handle != MPI_REQUEST_NULL ? take(handle) : NULL};
    }
    return statuses;
}

void *watch_for_one(struct call *call, int count, const void *requests, void *status) {
    watch(call, count, requests, false, false);
    return keep_status(call, status);
}

static void *watch_with_statuses(struct call *call, int count, const void *requests, void *statuses, bool claims) {
    bool needed = counts(call) && is_ignored(call, statuses);
    MPI_Status *own = watch(call, count, requests, needed, claims);
    return needed && own ? own : statuses;
}

void *watch_for_many(struct call *call, int count, const void *requests, void *statuses) { return watch_with_statuses(call, count, requests, statuses, false); }

/* Claiming moves the lookups into the time in which the messages are still on their way. */
void *await_all(struct call *call, int count, const void *requests, void *statuses) { return watch_with_statuses(call, count, requests, statuses, true); }

void stop_watching(struct call *call) {
    for (int i = 0; call->claims && i < call->watched_count; i++)
        if (call->watched[i].claimed) put(call->watched[i].handle, call->watched[i].claimed);
    if (call->heap) free(call->heap);
}

/* Returns the record of a watched request, which the caller now owns. */
static struct pending *claim(struct call *call, int i) {
    struct watched *watched = &call->watched[i];
    struct pending *pending = call->claims ? watched->claimed : take(watched->handle);
    watched->claimed = NULL;
    return pending;
}

static bool was_cancelled(const struct call *call, const void *status) {
    MPI_Status space;
    int cancelled = 0;
    PMPI_Test_cancelled(c_status(call, status, &space), &cancelled);
    return cancelled;
}

static void count_completed(struct call *call, const struct pending *pending, const void *status) {
    static bool warned;
    bool may_be_cancelled = pending->cancelled || LOAD(threaded); /* another thread cannot mark a record that a wait has claimed */
    if (pending->sizing == COUNTED_ALREADY)
        note_message(&call->transfer, pending->bytes, pending->communicator);
    else if (!LIKELY(pending->sizing != UNTOLD))
        stint_rt_warn(&warned, "this MPI library does not tell how much MPI_Isendrecv receives, so those bytes count only as sent");
    else if (pending->kind != RECEIVE || LIKELY(!may_be_cancelled) || !was_cancelled(call, status)) /* a file's status does not say whether it was cancelled */
        count_transfer(call, pending->kind, status, pending->communicator);
}

static void complete(struct call *call, int i, const void *status) {
    struct pending *pending = i >= 0 && i < call->watched_count ? claim(call, i) : NULL;
    if (!LIKELY(pending)) return;
    if (counts(call) && LIKELY(pending->active)) count_completed(call, pending, status);
    if (LIKELY(pending->active && !pending->cancelled)) {
        struct posted posted = pending->posted; /* a persistent wildcard stays one */
        settle(call, &posted, pending->sizing == UNTOLD ? NULL : status);
        log_operation(call, &posted, LOGGED_COMPLETES);
    }
    if (!LIKELY(!pending->persistent)) {
        pending->active = false;
        put(call->watched[i].handle, pending);
    } else {
        discard(pending);
    }
}

/* After an error, drops the records of the requests that MPI freed. Fortran's handles are not updated then. */
static COLD void drop_failed(struct call *call) {
    for (int i = 0; i < call->watched_count; i++)
        if (call->binding != C_BINDING || request_at(call, call->requests, i) != call->watched[i].handle) discard(claim(call, i));
}

static COLD bool statuses_tell(const struct call *call, int result) {
    int class = MPI_ERR_OTHER;
    if (counts(call) && call->binding == C_BINDING) PMPI_Error_class(result, &class);
    return class == MPI_ERR_IN_STATUS;
}

/* Indices may be null, for the requests in order. */
static void complete_each(struct call *call, int result, int count, const int *indices, const void *statuses) {
    int base = indices ? first_index(call->binding) : 0;
    for (int n = 0; n < count; n++) {
        const void *status = counts(call) ? (const char *)statuses + n * sizeof(MPI_Status) : NULL;
        if (result == MPI_SUCCESS || ((const MPI_Status *)status)->MPI_ERROR == MPI_SUCCESS) complete(call, indices ? indices[n] - base : n, status);
    }
}

void completed_all(struct call *call, int result, const void *statuses) {
    if (LIKELY(result == MPI_SUCCESS) || statuses_tell(call, result)) complete_each(call, result, call->watched_count, NULL, statuses);
    if (!LIKELY(result == MPI_SUCCESS))
        drop_failed(call);
    else if (LIKELY(call->watched_count && !call->heap))
        call->watched_count = 0; /* nothing is left to give back */
}

void completed_any(struct call *call, int result, const int *index, const void *status) {
    if (result != MPI_SUCCESS)
        drop_failed(call);
    else if (*index != MPI_UNDEFINED)
        complete_each(call, result, 1, index, status);
}

void completed_some(struct call *call, int result, const int *count, const int *indices, const void *statuses) {
    if (call->watched_count && (result == MPI_SUCCESS || statuses_tell(call, result)) && *count != MPI_UNDEFINED)
        complete_each(call, result, *count, indices, statuses);
    if (result != MPI_SUCCESS) drop_failed(call);
}
