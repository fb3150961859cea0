/* Counts each send, receive and collective as it begins, and records what a blocking call waits for.
 * This comes before MPI has checked the arguments, so it passes none of them to MPI. */
#include "sources/mpi/cells.h"
#include "sources/mpi/wrappers/contexts.h"

static ALWAYS_INLINE uint16_t add_to(uint16_t *count, int amount) {
    if (LOAD(threaded)) return __atomic_add_fetch(count, (uint16_t)amount, __ATOMIC_RELAXED);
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

void post_send(struct call *call, int dest, int tag, MPI_Comm comm) {
    prepare(call, OPERATION_SEND, dest, tag, comm);
    begin(&call->posted);
}

void post_receive(struct call *call, int source, int tag, MPI_Comm comm) {
    prepare(call, OPERATION_RECEIVE, source, tag, comm);
    begin(&call->posted);
}

void withdraw(struct posted *posted) {
    const struct operation *op = &posted->operation;
    if (!posted->counted || op->kind != OPERATION_RECEIVE) return;
    if (is_wildcard(op))
        add_to(&posted->counted->cell->wildcards, -1);
    else
        count_message(posted->counted, op->peer, op->tag, true, -1);
}

void settle_wildcard(const struct call *call, struct posted *posted, const void *status) {
    add_to(&posted->counted->cell->wildcards, -1);
    MPI_Status space;
    const MPI_Status *received = counts(call) ? c_status(call, status, &space) : NULL; /* or else it may have been ignored */
    if (received && received->MPI_SOURCE >= 0 && received->MPI_TAG >= 0)
        count_message(posted->counted, received->MPI_SOURCE, received->MPI_TAG, true, 1);
    else
        STORE(posted->counted->cell->uncounted, true);
}

static struct awaited *first_awaited(void) {
    uint32_t number;
    struct awaited *awaited = stint_rt_pending_cells(AWAITED_CELLS, &number);
    if (awaited) PUBLISH(awaited->kind, KIND_AWAITED);
    return stint_rt_awaited = awaited;
}

static ALWAYS_INLINE struct awaited *begin_awaiting(const struct call *call, bool needs_one) {
    struct awaited *awaited = stint_rt_awaited;
    if (!LIKELY(counts(call) && (awaited || (awaited = first_awaited())))) return NULL;
    STORE(awaited->node, call->transfer.timing.node->self);
    STORE(awaited->count, 0);
    STORE(awaited->needs_one, needs_one);
    return awaited;
}

struct awaited *await_nothing(const struct call *call, bool needs_one) { return begin_awaiting(call, needs_one); }

static ALWAYS_INLINE void await_posted(const struct call *call) {
    struct awaited *awaited = begin_awaiting(call, false);
    if (!LIKELY(awaited && call->posted.counted)) return;
    awaited->operations[0] = call->posted.operation;
    STORE(awaited->count, 1);
}

void await_send(struct call *call, int dest, int tag, MPI_Comm comm) {
    prepare(call, OPERATION_SEND, dest, tag, comm);
    begin(&call->posted);
    await_posted(call);
}

void await_receive(struct call *call, int source, int tag, MPI_Comm comm) {
    prepare(call, OPERATION_RECEIVE, source, tag, comm);
    begin(&call->posted);
    await_posted(call);
}

void await_exchange(struct call *call, int dest, int sendtag, int source, int recvtag, MPI_Comm comm) {
    await_send(call, dest, sendtag, comm);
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

void enter_collective(struct call *call, int root, MPI_Comm comm) {
    struct counted *counted = call->posted.counted = is_nested(call) ? NULL : counted_of(comm);
    if (counted) {
        struct comm_context *context = counted->cell;
        uint32_t number = context->collectives + 1; /* threads may not enter collectives on one communicator at once */
        context->latest[number % LATEST_COLLECTIVES] = (struct entered){counts(call) ? call->transfer.timing.node->self : 0, root < 0 ? ANY : root};
        STORE(context->collectives, number);
        call->posted.operation = (struct operation){context->self, ANY, (int32_t)number, OPERATION_COLLECTIVE, 0};
    }
    await_posted(call);
}
