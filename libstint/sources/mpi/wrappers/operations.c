/* Counts each send, receive and collective as it begins, and records what a blocking call waits for.
 * This comes before MPI has checked the arguments, so it passes none of them to MPI. */
#include "core/trace.h"
#include "sources/mpi/cells.h"
#include "sources/mpi/wrappers/contexts.h"

static ALWAYS_INLINE uint16_t add_to(uint16_t *count, int amount) {
    if (!LIKELY(!LOAD(threaded))) return __atomic_add_fetch(count, (uint16_t)amount, __ATOMIC_RELAXED);
    uint16_t sum = (uint16_t)(*count + amount);
    STORE(*count, sum);
    return sum;
}

/* Returns the new count in the class of the tag. */
static ALWAYS_INLINE uint16_t count_message(struct counted *counted, int peer, int tag, bool receives, int amount) {
    struct channel *channel = channel_of(counted, peer, receives);
    if (!LIKELY(channel)) return 0;
    STORE(channel->tag, tag);
    return add_to(&channel->counts[(uint32_t)tag % TAG_CLASSES], amount);
}

static ALWAYS_INLINE bool is_wildcard(const struct operation *op) { return (op->peer | op->tag) < 0; }

static ALWAYS_INLINE void prepare(struct call *call, uint16_t kind, int peer, int tag, MPI_Comm comm) {
    bool is_valid = (peer >= 0 || (kind == OPERATION_RECEIVE && peer == MPI_ANY_SOURCE)) && (tag >= 0 || (kind == OPERATION_RECEIVE && tag == MPI_ANY_TAG));
    struct counted *counted = LIKELY(is_valid && !is_nested(call)) ? counted_of(comm) : NULL;
    call->posted.counted = counted;
    if (LIKELY(counted)) call->posted.operation = (struct operation){counted->cell->self, peer < 0 ? ANY : peer, tag < 0 ? ANY : tag, kind, 0};
}

static ALWAYS_INLINE void begin(struct posted *posted) {
    struct operation *op = &posted->operation;
    if (!LIKELY(posted->counted)) return;
    struct comm_context *context = posted->counted->cell;
    if (LIKELY(!is_wildcard(op)))
        op->number = count_message(posted->counted, op->peer, op->tag, op->kind == OPERATION_RECEIVE, 1);
    else
        STORE(context->wildcard_tag, add_to(&context->wildcards, 1) == 1 || LOAD(context->wildcard_tag) == op->tag ? op->tag : ANY);
}

void prepare_send(struct call *call, int dest, int tag, MPI_Comm comm) { prepare(call, OPERATION_SEND, dest, tag, comm); }
void prepare_receive(struct call *call, int source, int tag, MPI_Comm comm) { prepare(call, OPERATION_RECEIVE, source, tag, comm); }

void post_again(struct posted *posted) {
    if (posted->counted && posted->operation.kind != OPERATION_COLLECTIVE) begin(posted);
}

static COLD void post_slowly(struct call *call, int peer, int tag, MPI_Comm comm, uint16_t kind) {
    prepare(call, kind, peer, tag, comm);
    begin(&call->posted);
}

/* The usual case calls nothing. Only a valid peer has a channel, and a call that counts is not nested. */
static ALWAYS_INLINE bool count_quickly(const struct call *call, struct counted *counted, int peer, int tag, uint16_t kind, struct operation *op) {
    struct channel *channel = LIKELY(counted) ? channel_lately(counted, peer, kind == OPERATION_RECEIVE) : NULL;
    if (!LIKELY(channel && tag >= 0 && counts(call))) return false;
    STORE(channel->tag, tag);
    *op = (struct operation){channel->context, peer, tag, kind, add_to(&channel->counts[(uint32_t)tag % TAG_CLASSES], 1)};
    return true;
}

static ALWAYS_INLINE void post_message(struct call *call, int peer, int tag, MPI_Comm comm, uint16_t kind) {
    struct counted *counted = call->posted.counted = counted_lately(comm);
    if (!count_quickly(call, counted, peer, tag, kind, &call->posted.operation)) post_slowly(call, peer, tag, comm, kind);
}

void post_send(struct call *call, int dest, int tag, MPI_Comm comm) { post_message(call, dest, tag, comm, OPERATION_SEND); }
void post_receive(struct call *call, int source, int tag, MPI_Comm comm) { post_message(call, source, tag, comm, OPERATION_RECEIVE); }

void withdraw(struct posted *posted) {
    const struct operation *op = &posted->operation;
    if (!posted->counted || op->kind != OPERATION_RECEIVE) return;
    if (is_wildcard(op))
        add_to(&posted->counted->cell->wildcards, -1);
    else
        count_message(posted->counted, op->peer, op->tag, true, -1);
}

COLD void settle_wildcard(const struct call *call, struct posted *posted, const void *status) {
    add_to(&posted->counted->cell->wildcards, -1);
    MPI_Status space;
    const MPI_Status *received = status && counts(call) ? c_status(call, status, &space) : NULL; /* or else it may have been ignored */
    struct operation *op = &posted->operation;
    if (received && received->MPI_SOURCE >= 0 && received->MPI_TAG >= 0)
        op->number = count_message(posted->counted, op->peer = received->MPI_SOURCE, op->tag = received->MPI_TAG, true, 1);
    else
        STORE(posted->counted->cell->uncounted, true);
}

static ALWAYS_INLINE void head(struct awaited *awaited, const struct call *call, uint32_t count, bool needs_one) {
    awaited->node = call->transfer.timing.node->self;
    awaited->count = count;
    awaited->needs_one = needs_one;
}

struct awaited *await_nothing(const struct call *call, bool needs_one) {
    struct awaited *awaited = stint_rt_awaited;
    if (!LIKELY(counts(call) && (awaited || (awaited = stint_rt_first_awaited())))) return NULL;
    head(awaited, call, 0, needs_one);
    return awaited;
}

static void await_posted(const struct call *call) {
    struct awaited *awaited = await_nothing(call, false);
    if (awaited && call->posted.counted) await_also(awaited, &call->posted.operation);
}

static COLD void await_slowly(struct call *call, int peer, int tag, MPI_Comm comm, uint16_t kind) {
    post_slowly(call, peer, tag, comm, kind);
    await_posted(call);
}

static ALWAYS_INLINE void await_message(struct call *call, int peer, int tag, MPI_Comm comm, uint16_t kind) {
    struct awaited *awaited = stint_rt_awaited;
    if (LIKELY(awaited && count_quickly(call, call->posted.counted = counted_lately(comm), peer, tag, kind, &call->posted.operation)))
        awaited->operations[0] = call->posted.operation, head(awaited, call, 1, false);
    else
        await_slowly(call, peer, tag, comm, kind);
}

void await_send(struct call *call, int dest, int tag, MPI_Comm comm) { await_message(call, dest, tag, comm, OPERATION_SEND); }

void await_ended(void) {
    if (LIKELY(stint_rt_awaited)) stint_rt_awaited->node = 0;
}

void await_receive(struct call *call, int source, int tag, MPI_Comm comm) { await_message(call, source, tag, comm, OPERATION_RECEIVE); }

void await_exchange(struct call *call, int dest, int sendtag, int source, int recvtag, MPI_Comm comm) {
    await_send(call, dest, sendtag, comm);
    call->sending = call->posted;
    post_receive(call, source, recvtag, comm);
    if (counts(call) && stint_rt_awaited && call->posted.counted) await_also(stint_rt_awaited, &call->posted.operation);
}

/* A probe waits for the message that the next receive would get. */
void await_probe(struct call *call, int source, int tag, MPI_Comm comm) {
    struct posted *posted = &call->posted;
    prepare(call, OPERATION_RECEIVE, source, tag, comm);
    if (posted->counted && !is_wildcard(&posted->operation)) posted->operation.number = count_message(posted->counted, source, tag, true, 0) + 1;
    await_posted(call);
}

void probe_returned(struct call *call, const void *status, MPI_Comm comm) {
    MPI_Status space;
    const MPI_Status *found = counts(call) ? c_status(call, status, &space) : NULL;
    if (!found || found->MPI_SOURCE < 0 || found->MPI_TAG < 0) return;
    await_probe(call, found->MPI_SOURCE, found->MPI_TAG, comm);
    log_operation(call, &call->posted, LOGGED_COMPLETES);
}

void enter_collective(struct call *call, int root, MPI_Comm comm) {
    struct counted *counted = call->posted.counted = is_nested(call) ? NULL : counted_of(comm);
    struct awaited *awaited = await_nothing(call, false);
    if (!counted) return;
    struct comm_context *context = counted->cell;
    uint32_t number = context->collectives + 1, self = context->self; /* threads may not enter collectives on one communicator at once */
    context->latest[number % LATEST_COLLECTIVES] = (struct entered){counts(call) ? call->transfer.timing.node->self : 0, root < 0 ? ANY : root};
    STORE(context->collectives, number);
    call->posted.operation = (struct operation){self, root < 0 ? ANY : root, (int32_t)number, OPERATION_COLLECTIVE, 0};
    if (awaited) awaited->operations[0] = (struct operation){self, ANY, (int32_t)number, OPERATION_COLLECTIVE, 0}, awaited->count = 1;
}

/* With a trace no call's end is known yet, so each comes this way. */
COLD void log_slowly(struct call *call, const struct posted *posted, uint32_t flags) {
    const struct operation *op = &posted->operation;
    if (is_tracing()) {
        uint64_t bytes = call->transfer.messages ? call->transfer.bytes : 0;
        stint_rt_trace_operation(op, flags, bytes - (call->has_operations ? call->traced_bytes : 0));
        call->traced_bytes = bytes;
    }
    struct logged *r = stint_rt_log_add(call->transfer.timing.node, call->transfer.returned, false);
    if (!r) return;
    r->communicator = LOAD(posted->counted->cell->communicator);
    r->identity = posted->counted->cell->identity;
    r->peer = op->peer, r->tag = op->tag, r->operation = op->kind, r->number = op->number;
    r->flags = flags;
}

void log_last(struct call *call) {
    if ((call->has_operations = counts(call))) stint_rt_log_add(call->transfer.timing.node, 0, true);
}
