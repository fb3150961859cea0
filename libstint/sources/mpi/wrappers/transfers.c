/* The bytes of point-to-point, one-sided and I/O calls. */
#include "sources/mpi/wrappers/contexts.h"

/* A probe and its receive nearly always follow each other in one thread. */
static __thread struct {
    MPI_Message message;
    uint32_t communicator;
} probed;

void note_probed(const struct call *call, const void *message, MPI_Comm comm) {
    probed.message = HANDLE_AT(call, MPI_Message, PMPI_Message_f2c, message, 0);
    probed.communicator = communicator_id(comm);
}

bool find_probed(const struct call *call, const void *message, uint32_t *communicator) {
    MPI_Message handle = message ? HANDLE_AT(call, MPI_Message, PMPI_Message_f2c, message, 0) : MPI_MESSAGE_NO_PROC;
    *communicator = handle == probed.message ? probed.communicator : NO_COMMUNICATOR;
    return handle != MPI_MESSAGE_NO_PROC;
}

struct small_type small_type;

void count_send(struct call *call, MPI_Count count, MPI_Datatype type, int dest, MPI_Comm comm) {
    enum { SMALL = 128 };
    if (!counts(call) || dest == MPI_PROC_NULL) return;
    uint64_t bytes = bytes_of(count, type);
    record_sent(&call->transfer, bytes, comm_peer(comm, dest), communicator_id(comm));
    if (bytes > SMALL && is_small(count, type)) STORE(small_type.most, 0); /* the handle has been reused */
    if (bytes > 0 && bytes <= SMALL && !is_small(count, type)) STORE(small_type.type, type), STORE(small_type.most, SMALL * count / (MPI_Count)bytes);
}

void count_put(struct call *call, MPI_Count count, MPI_Datatype type, int target, MPI_Win win) {
    if (counts(call) && target != MPI_PROC_NULL) record_sent(&call->transfer, bytes_of(count, type), win_peer(win, target, TO_PEER), NO_COMMUNICATOR);
}

void add_transfer(struct call *call, enum size_event kind, uint64_t bytes, uint32_t communicator) {
    record_collective(&call->transfer, kind, bytes, kind == WRITE ? bytes : 0, kind == WRITE ? 0 : bytes, communicator);
}

void count_get(struct call *call, MPI_Count count, MPI_Datatype type, int target, MPI_Win win) {
    if (counts(call) && target != MPI_PROC_NULL) record_received(&call->transfer, bytes_of(count, type), win_peer(win, target, FROM_PEER), NO_COMMUNICATOR);
}

/* Asks in bytes, since the call's own type may have been freed, or filled in part. */
static uint64_t bytes_in(const MPI_Status *status) {
#if defined(OPEN_MPI) && !defined(MPI_ABI_VERSION)
    return status->_ucount; /* asking would add a tenth to the latency */
#elif defined(MPICH_NUMVERSION) && !defined(MPI_ABI_VERSION)
    return (uint64_t)((uint32_t)status->count_hi_and_cancelled >> 1) << 32 | (uint32_t)status->count_lo; /* as its ABI fixes it */
#else
    int few = 0;
    MPI_Count many = 0;
    PMPI_Get_count(status, MPI_BYTE, &few);
    if (LIKELY(few >= 0)) return (uint64_t)few;
    PMPI_Get_elements_x(status, MPI_BYTE, &many);
    return many > 0 ? (uint64_t)many : 0;
#endif
}

void count_transfer(struct call *call, enum size_event kind, const void *status, uint32_t communicator) {
    MPI_Status space;
    if (counts(call)) add_transfer(call, kind, bytes_in(c_status(call, status, &space)), communicator);
}

void count_receive(struct call *call, const void *status, uint32_t communicator) {
    if (!counts(call)) return;
    MPI_Status space;
    const MPI_Status *received = c_status(call, status, &space);
    if (LIKELY(received->MPI_SOURCE != MPI_PROC_NULL)) add_transfer(call, RECEIVE, bytes_in(received), communicator);
}

struct receipt foresee_receive(const struct call *call) {
    const struct posted *posted = &call->posted;
    bool is_plain = call->binding == C_BINDING && posted->counted && (posted->operation.peer | posted->operation.tag) >= 0;
    return LIKELY(is_plain) ? transfer_foresee(&call->transfer, LOAD(posted->counted->cell->communicator)) : (struct receipt){0};
}

bool end_as_foreseen(struct call *call, const struct receipt *receipt, const void *status) {
    const struct node *n = call->transfer.timing.node;
    uint64_t now = call->transfer.returned;
    if (!LIKELY(receipt->class) || !LIKELY(bytes_in(status) == receipt->bytes) || !LIKELY(!log_is_due(now))) return false;
    if (!LIKELY(transfer_stop_foreseen(&call->transfer, receipt))) return false;
    log_call_ended(n, now);
    call_prepare(call, C_BINDING), call->transfer.timing.node = NULL; /* so the compiler sees that call_end has nothing left to count */
    return true;
}
