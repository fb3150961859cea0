/* What the generated wrappers call. docs/mpi.md says what each kind of call counts.
 *
 * Bytes are counted after a call has succeeded, so its arguments are valid and
 * a message is already on its way. Arrays of handles and statuses are passed as
 * void pointers, since they are Fortran's if the call is. */
#ifndef STINT_MPI_WRAPPERS_CALL_H
#define STINT_MPI_WRAPPERS_CALL_H

#include <mpi.h>

#include "core/calllog.h"
#include "interpose/wrappers/messages.h"
#include "interpose/wrappers/wrap.h"
#include "sources/mpi/source.h"
#include "unwind/callers.h"

#if MPI_VERSION * 10 + MPI_SUBVERSION < 31
#error "stint needs MPI 3.1 or later"
#endif

#define UNUSED __attribute__((unused))

enum binding { C_BINDING, MPIF_H, MPI_F08, MPI_F08_DESCRIPTORS };

/* A request that was handed to a call that may complete it. */
struct watched {
    MPI_Request handle;
    struct pending *claimed; /* set only if the call claims */
};

enum { FEW_REQUESTS = 16 };

/* A send, receive or collective that has begun, or is ready to. */
struct posted {
    struct counted *counted; /* its communicator; if that is null, nothing is known */
    struct operation operation;
};

struct call {
    struct transfer transfer;
    enum binding binding;
    const void *persistent; /* the request, if the call makes a persistent collective */
    struct posted posted;   /* not set in an untimed poll */
    struct posted sending;  /* the other half of an exchange */
    bool has_operations;    /* for the log */
    uint64_t traced_bytes;  /* of those operations, if there is a trace */

    int watched_count; /* the rest is set only if this is not 0 */
    bool claims;
    const void *requests;
    struct watched *watched;
    void *heap;
    struct watched few_watched[FEW_REQUESTS];
    MPI_Status few_statuses[FEW_REQUESTS];
};

static inline bool counts(const struct call *call) { return LIKELY(call->transfer.timing.node); }

/* It is true of the C half of a Fortran call, and of the library's calls of itself. */
static inline bool is_nested(const struct call *call) { return call->transfer.timing.outer & mpi_source.observes; }

/* What a rank puts into a collective and gets out of it. */
struct collective {
    enum size_event event;
    uint64_t size, sent, received;
    bool has_no_size; /* as the root of a gather from another group */
    uint32_t communicator;
};

/* call.c */

/* Declares `call`, and times the rest of the block, even if an error handler throws. */
#define BEGIN_CALL(timer, binding, caller)                                         \
    struct call this_call __attribute__((cleanup(call_end))), *call = &this_call; \
    call_begin(call, &timer, binding, caller)

void call_begin(struct call *call, struct call_timer *timer, enum binding binding, struct caller caller);
void call_end(struct call *call);
uint64_t bytes_of(int64_t count, MPI_Datatype type);

/* A type that was sent lately, and how many of it every library sends at once, whatever the receiver does. */
extern struct small_type {
    MPI_Datatype type;
    MPI_Count most;
} small_type;

static inline bool is_small(MPI_Count count, MPI_Datatype type) { return type == LOAD(small_type.type) && count <= LOAD(small_type.most); }

static ALWAYS_INLINE void call_prepare(struct call *call, enum binding binding) {
    call->transfer.messages = 0;
    call->transfer.returned = 0;
    call->has_operations = false;
    call->binding = binding;
    call->watched_count = 0;
    call->persistent = NULL;
}

/* transfers.c: point-to-point, one-sided and I/O. */

/* Mrecv is not told the communicator that the probe was. The second returns false for the message of no process. */
void note_probed(const struct call *call, const void *message, MPI_Comm comm);
bool find_probed(const struct call *call, const void *message, uint32_t *communicator);
void count_send(struct call *call, MPI_Count count, MPI_Datatype type, int dest, MPI_Comm comm);
void count_receive(struct call *call, const void *status, uint32_t communicator);
/* What follows a message's arrival delays the answer to it. So the first does the searching beforehand,
 * and the second reports whether that has let it count the message and end the call. */
struct receipt foresee_receive(const struct call *call);
bool end_as_foreseen(struct call *call, const struct receipt *receipt, const void *status);
/* The kind is RECEIVE, READ or WRITE. */
void add_transfer(struct call *call, enum size_event kind, uint64_t bytes, uint32_t communicator);
void count_transfer(struct call *call, enum size_event kind, const void *status, uint32_t communicator);
void count_put(struct call *call, MPI_Count count, MPI_Datatype type, int target, MPI_Win win);
void count_get(struct call *call, MPI_Count count, MPI_Datatype type, int target, MPI_Win win);

/* contexts.c */

/* The first follows enter_collective. The second is for a communicator that only its members have made. */
void context_made(const struct call *call, const void *newcomm);
void context_made_apart(const struct call *call, const void *newcomm);
void context_freed(const struct call *call, const void *comm);

/* operations.c */

enum { ANY = -1, NO_ROOT = ANY };

/* These leave an operation in the call, for its request to take over. One that is only prepared begins with post_again. */
void prepare_send(struct call *call, int dest, int tag, MPI_Comm comm);
void prepare_receive(struct call *call, int source, int tag, MPI_Comm comm);
void post_send(struct call *call, int dest, int tag, MPI_Comm comm);
void post_receive(struct call *call, int source, int tag, MPI_Comm comm);
void post_again(struct posted *posted);
/* Takes back a receive that is cancelled. */
void withdraw(struct posted *posted);
void settle_wildcard(const struct call *call, struct posted *posted, const void *status);

/* A receive from any rank or with any tag is counted when its status tells what came. That is null if it cannot be trusted. */
static inline void settle(const struct call *call, struct posted *posted, const void *status) {
    const struct operation *op = &posted->operation;
    if (LIKELY(posted->counted) && !LIKELY((op->peer | op->tag) >= 0) && op->kind == OPERATION_RECEIVE) settle_wildcard(call, posted, status);
}

/* These also record that the thread waits for the operation. */
void await_send(struct call *call, int dest, int tag, MPI_Comm comm);
/* Follows a send that was awaited, lest the next from that place, which may be a late one, seem to wait for the same. */
void await_ended(void);
void await_receive(struct call *call, int source, int tag, MPI_Comm comm);
void await_exchange(struct call *call, int dest, int sendtag, int source, int recvtag, MPI_Comm comm);
void await_probe(struct call *call, int source, int tag, MPI_Comm comm);
/* Logs the message that a probe has found. */
void probe_returned(struct call *call, const void *status, MPI_Comm comm);
void enter_collective(struct call *call, int root, MPI_Comm comm);
/* Begins an empty record for await_also, or returns null. */
struct awaited *await_nothing(const struct call *call, bool needs_one);

enum { OPERATIONS_A_CELL = sizeof(((struct awaited *)0)->operations) / sizeof(struct operation), MAX_AWAITED = AWAITED_CELLS * OPERATIONS_A_CELL };

static inline void await_also(struct awaited *awaited, const struct operation *op) {
    uint32_t count = awaited->count;
    awaited[count / OPERATIONS_A_CELL].operations[count % OPERATIONS_A_CELL] = *op;
    STORE(awaited->count, count + 1);
}

void log_slowly(struct call *call, const struct posted *posted, uint32_t flags);
/* For MPI_Finalize, which ends the last gap. */
void log_last(struct call *call);

/* Logs that the call posts an operation, completes it, or both. A receive must have been settled.
 * A trace gives the operation the bytes that the call has counted since its last. */
static inline void log_operation(struct call *call, const struct posted *posted, uint32_t flags) {
    if (!counts(call) || !LIKELY(call->transfer.timing.timer) || !LIKELY(posted->counted)) return;
    if (!LIKELY(!log_is_due(call->transfer.returned))) log_slowly(call, posted, flags);
    call->has_operations = true;
}

#define SENDS_TOO(call) log_operation(call, &(call)->sending, LOGGED_POSTS | LOGGED_COMPLETES)
#define POSTS(call) log_operation(call, &(call)->posted, LOGGED_POSTS)
#define BLOCKS(call) log_operation(call, &(call)->posted, LOGGED_POSTS | LOGGED_COMPLETES)

/* A probe that keeps polling says only now and then what it asks for. */
enum { POLLS_A_NOTE = 1024 };
static inline bool is_due(const struct call *call) { return counts(call) && call->transfer.timing.node->calls % POLLS_A_NOTE == 1; }

/* requests.c */

/* For a request whose status will tell its bytes. */
void expect(struct call *call, const void *request, enum size_event kind, uint32_t communicator);
/* For a request whose bytes this call has counted, so that the wait for it is kept under their size. */
void follow(struct call *call, const void *request);
/* For the receiving half of MPI_Isendrecv. */
void expect_exchange(struct call *call, const void *request, int source, int dest, MPI_Comm comm);
void persist_send(struct call *call, const void *request, uint64_t bytes, int dest, MPI_Comm comm);
void persist_receive(struct call *call, const void *request, MPI_Comm comm);
void persist_collective(struct call *call, struct collective collective);
void start_all(struct call *call, int count, const void *requests);
void forget(struct call *call, const void *request);
void cancel(struct call *call, const void *request);
/* Records what the watched requests wait for. */
void await_watched(struct call *call, bool needs_one);
/* These return the status, or statuses, to pass on. */
void *watch_for_one(struct call *call, int count, const void *requests, void *status);
void *watch_for_many(struct call *call, int count, const void *requests, void *statuses);
/* The same, for a call that blocks until all its requests complete. */
void *await_all(struct call *call, int count, const void *requests, void *statuses);
void completed_all(struct call *call, int result, const void *statuses);
void completed_any(struct call *call, int result, const int *index, const void *status);
void completed_some(struct call *call, int result, const int *count, const int *indices, const void *statuses);
void stop_watching(struct call *call);

/* collectives.c */

/* One side of a collective, a block for each peer. It is not looked into on a rank where it is insignificant. */
struct blocks {
    MPI_Count count;
    const void *counts;
    size_t width; /* of one of the counts */
    MPI_Datatype type;
    const void *types;
};

#define SAME(count_, type_) (&(struct blocks){.count = count_, .type = type_})
#define SIZED(counts_, type_) (&(struct blocks){.counts = counts_, .width = sizeof *counts_, .type = type_})
#define TYPED(counts_, types_) (&(struct blocks){.counts = counts_, .width = sizeof *counts_, .types = types_})

void add_collective(struct call *call, struct collective collective);
void count_barrier(struct call *call, MPI_Comm comm);
void count_broadcast(struct call *call, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm);
void count_gather(struct call *call, const struct blocks *send, const struct blocks *receive, int root, MPI_Comm comm);
void count_scatter(struct call *call, const struct blocks *send, const struct blocks *receive, int root, MPI_Comm comm);
void count_allgather(struct call *call, const struct blocks *send, const struct blocks *receive, MPI_Comm comm);
void count_alltoall(struct call *call, const void *sendbuf, const struct blocks *send, const struct blocks *receive, MPI_Comm comm);
void count_reduce(struct call *call, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm);
void count_symmetric(struct call *call, enum size_event event, MPI_Count count, MPI_Datatype type, MPI_Comm comm);
void count_exscan(struct call *call, MPI_Count count, MPI_Datatype type, MPI_Comm comm);
void count_reduce_scatter(struct call *call, const struct blocks *receive, MPI_Comm comm);
void count_neighbors(struct call *call, enum size_event event, const struct blocks *send, const struct blocks *receive, MPI_Comm comm);

/* world.c */

/* Whether threads may be inside MPI at once. */
extern bool threaded;

void world_began(void);
void world_ending(void);
/* Returns how many ranks were started together with this one. */
int world_size(void);
bool world_is_open(void);
void session_began(const struct call *call, const void *session);
void session_ending(const struct call *call, const void *session);
/* Catches up if MPI was initialised past the wrappers. */
void world_join(void);
/* Translates ranks of a group. Those that were not started along with this one become MPI_UNDEFINED. */
void to_world(MPI_Group group, int count, const int *ranks, int *in_world);

/* peers.c */

/* These run as the first instance of MPI begins, and as the last ends. */
void peers_open(void);
void peers_close(void);
/* Returns the id of the ledger's record of a valid communicator, or NO_COMMUNICATOR. */
uint32_t communicator_id(MPI_Comm comm);
/* These return the event for the traffic with a rank, or null if it was not started along with this one. */
const stint_event *comm_peer(MPI_Comm comm, int rank);
const stint_event *win_peer(MPI_Win win, int rank, enum direction direction);

/* members.c */

/* Writes a communicator's name and ranks into the ledger, and returns its id there. */
uint32_t describe_communicator(MPI_Comm comm);

/* spawn.c */

/* These take the addresses of a call's command, arguments and info, or of its lists of them, and point them
 * to new ones that start with `stint run`. The result, which may be null, owns those. */
struct spawn *prefix_command(const struct call *call, void *command, void *args, int processes, void *info, int root, MPI_Comm comm);
struct spawn *prefix_commands(const struct call *call, int count, void *commands, void *args, const int *processes, void *infos, int root, MPI_Comm comm);
void free_spawn(struct spawn *spawn);

/* fortran.c */

/* Reports whether this MPI's Fortran bindings are understood. */
bool fortran_prepare(find_function *find);
bool fortran_ignores(const void *statuses);
bool fortran_in_place(enum binding binding, const void *buffer);
MPI_Count fortran_count(const struct call *call, const void *count);
/* The index that MPI_Waitany and its kin give the first request. */
int first_index(enum binding binding);

static inline bool is_ignored(const struct call *call, const void *statuses) {
    return call->binding == C_BINDING ? statuses == MPI_STATUS_IGNORE || statuses == MPI_STATUSES_IGNORE : fortran_ignores(statuses);
}

/* Returns the caller's status or, if that is ignored, one of the call's own. */
static inline void *keep_status(struct call *call, void *status) {
    if (!counts(call) || !is_ignored(call, status)) return status;
    call->few_statuses[0] = (MPI_Status){0};
    return call->few_statuses;
}

#ifdef HAS_FORTRAN
/* A Fortran status is converted into the space given. */
static inline const MPI_Status *c_status(const struct call *call, const void *status, MPI_Status *space) {
    if (LIKELY(call->binding == C_BINDING)) return status;
    PMPI_Status_f2c(status, space);
    return space;
}

#define HANDLE_AT(call, Kind, f2c, array, i) \
    (LIKELY((call)->binding == C_BINDING) ? ((const Kind *)(array))[i] : f2c(((const MPI_Fint *)(array))[i]))
#else /* as in the standard ABI of MPI 5 */
static inline const MPI_Status *c_status(const struct call *call UNUSED, const void *status, MPI_Status *space UNUSED) { return status; }

#define HANDLE_AT(call, Kind, f2c, array, i) ((void)(call), ((const Kind *)(array))[i])
typedef int MPI_Fint;
#endif

#endif
