/* Follows the requests whose bytes are counted after the call that made them.
 *
 * MPI may hand a handle to another thread the moment that it completes. Where
 * that can happen, a call claims its requests' records beforehand, and returns
 * those that did not complete. Elsewhere it looks up only those that did, which
 * keeps polling cheap. Records are kept even by calls that count nothing, lest
 * a stale one meet a reused handle. */
#include <stdlib.h>
#include <string.h>

#include "sources/mpi/wrappers/call.h"
#include "sources/mpi/wrappers/map.h"

struct pending {
    enum size_event kind;
    bool allocated, persistent, active;
    bool sized;     /* its status does not tell the bytes */
    uint64_t bytes; /* of that, or of a persistent send */
    const stint_event *peer;
    struct collective collective;
};

/* Requests that are used once share these, so posting one allocates nothing. */
static struct pending used_once[] = {
    [RECEIVE] = {.kind = RECEIVE, .active = true},
    [WRITE] = {.kind = WRITE, .active = true},
    [READ] = {.kind = READ, .active = true},
};

enum { SHARD_BITS = 4 };
static struct {
    _Alignas(CELL_SIZE) struct map map;
} shards[1 << SHARD_BITS] = {[0 ...(1 << SHARD_BITS) - 1] = {EMPTY_MAP}};

static struct map *shard(MPI_Request handle) { return &shards[scatter_key((uintptr_t)handle) >> (64 - SHARD_BITS)].map; }
static struct pending *take(MPI_Request handle) { return map_take(shard(handle), (uintptr_t)handle); }

static void discard(struct pending *pending) {
    if (pending && pending->allocated) free(pending);
}

static void put(MPI_Request handle, struct pending *pending) {
    struct pending *present = map_add(shard(handle), (uintptr_t)handle, pending);
    if (present && present != pending) { /* a Fortran call's C half was first, or it ended out of our sight */
        discard(take(handle));
        present = map_add(shard(handle), (uintptr_t)handle, pending);
    }
    if (!present) discard(pending);
}

static MPI_Request request_at(const struct call *call, const void *requests, int i) {
    return HANDLE_AT(call, MPI_Request, PMPI_Request_f2c, requests, i);
}

void expect(struct call *call, const void *request, enum size_event kind) { put(request_at(call, request, 0), &used_once[kind]); }

static void put_copy(struct call *call, const void *request, struct pending pending) {
    struct pending *copy = malloc(sizeof *copy);
    if (!copy) return;
    *copy = pending;
    copy->allocated = true;
    put(request_at(call, request, 0), copy);
}

void expect_exchange(struct call *call, const void *request, MPI_Count count, MPI_Datatype type, int source, int dest) {
#ifdef OPEN_MPI
    const bool status_tells = true;
    (void)dest;
#else /* MPICH leaves the status of an exchange as some earlier request had it, so the buffer's size is all we have */
    const bool status_tells = dest == MPI_PROC_NULL;
#endif
    if (source == MPI_PROC_NULL) return;
    if (status_tells)
        expect(call, request, RECEIVE);
    else
        put_copy(call, request, (struct pending){.kind = RECEIVE, .active = true, .sized = true, .bytes = bytes_of(count, type)});
}

void persist_send(struct call *call, const void *request, uint64_t bytes, const stint_event *peer) {
    put_copy(call, request, (struct pending){.kind = SEND, .persistent = true, .bytes = bytes, .peer = peer});
}

void persist_receive(struct call *call, const void *request) { put_copy(call, request, (struct pending){.kind = RECEIVE, .persistent = true}); }

void persist_collective(struct call *call, struct collective collective) {
    put_copy(call, call->persistent, (struct pending){.kind = collective.event, .persistent = true, .collective = collective});
}

void start_all(struct call *call, int count, const void *requests) {
    for (int i = 0; i < count; i++) {
        MPI_Request handle = request_at(call, requests, i);
        struct pending *pending = map_get(shard(handle), (uintptr_t)handle);
        if (!pending || !pending->persistent) continue;
        if (pending->kind == SEND)
            record_sent(&call->timing, pending->bytes, pending->peer);
        else if (pending->kind == RECEIVE)
            pending->active = true;
        else
            add_collective(call, pending->collective);
    }
}

void forget(struct call *call, const void *request) {
    if (request) discard(take(request_at(call, request, 0)));
}

/* Returns space for statuses, or null if the requests cannot be watched. */
static MPI_Status *watch(struct call *call, int count, const void *requests, bool many_statuses) {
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
    call->claims = LOAD(threaded) || call->binding != C_BINDING; /* Fortran's may go on to the C wrappers */
    for (int i = 0; i < count; i++) {
        MPI_Request handle = request_at(call, requests, i);
        call->watched[i] = (struct watched){handle, call->claims && handle != MPI_REQUEST_NULL ? take(handle) : NULL};
    }
    return statuses;
}

void *watch_for_one(struct call *call, int count, const void *requests, void *status) {
    watch(call, count, requests, false);
    return keep_status(call, status);
}

void *watch_for_many(struct call *call, int count, const void *requests, void *statuses) {
    bool needed = counts(call) && is_ignored(call, statuses);
    MPI_Status *own = watch(call, count, requests, needed);
    return needed && own ? own : statuses;
}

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
    if (pending->sized)
        add_transfer(call, pending->kind, pending->bytes);
    else if (pending->kind != RECEIVE || !was_cancelled(call, status)) /* a file's status does not say whether it was cancelled */
        count_transfer(call, pending->kind, status);
}

static void complete(struct call *call, int i, const void *status) {
    struct pending *pending = i >= 0 && i < call->watched_count ? claim(call, i) : NULL;
    if (!pending) return;
    if (counts(call) && pending->active) count_completed(call, pending, status);
    if (pending->persistent) {
        pending->active = false;
        put(call->watched[i].handle, pending);
    } else {
        discard(pending);
    }
}

/* After an error, drops the records of the requests that MPI freed. Fortran's handles are not updated then. */
static void drop_failed(struct call *call) {
    for (int i = 0; i < call->watched_count; i++)
        if (call->binding != C_BINDING || request_at(call, call->requests, i) != call->watched[i].handle) discard(claim(call, i));
}

static bool statuses_tell(const struct call *call, int result) {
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

void completed_all(struct call *call, int result, const int *flag, const void *statuses) {
    if (result == MPI_SUCCESS ? !flag || *flag : statuses_tell(call, result)) complete_each(call, result, call->watched_count, NULL, statuses);
    if (result != MPI_SUCCESS) drop_failed(call);
}

void completed_any(struct call *call, int result, const int *flag, const int *index, const void *status) {
    if (result != MPI_SUCCESS)
        drop_failed(call);
    else if ((!flag || *flag) && *index != MPI_UNDEFINED)
        complete_each(call, result, 1, index, status);
}

void completed_some(struct call *call, int result, const int *count, const int *indices, const void *statuses) {
    if (call->watched_count && (result == MPI_SUCCESS || statuses_tell(call, result)) && *count != MPI_UNDEFINED)
        complete_each(call, result, *count, indices, statuses);
    if (result != MPI_SUCCESS) drop_failed(call);
}
