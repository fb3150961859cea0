/* The bytes of collectives: what a rank puts in and what it gets out, whatever
 * the library's algorithm. A rank's own block is sized from the side that
 * MPI_IN_PLACE leaves significant, so a call counts the same with it and without. */
#include "sources/mpi/wrappers/call.h"

/* A persistent collective may be started when calls count again. */
static bool needs_bytes(const struct call *call) { return counts(call) || call->persistent; }

void add_collective(struct call *call, struct collective c) {
    if (!counts(call)) return;
    node_add_bytes(call->transfer.timing.node, c.sent, c.received);
    note_message(&call->transfer, c.size, c.communicator);
    if (!c.has_no_size) record_size(c.event, c.size);
}

static void add_or_persist(struct call *call, struct collective c) { (call->persistent ? persist_collective : add_collective)(call, c); }

static void account(struct call *call, MPI_Comm comm, enum size_event event, uint64_t size, uint64_t sent, uint64_t received) {
    add_or_persist(call, (struct collective){event, size, sent, received, false, communicator_id(comm)});
}

void count_barrier(struct call *call, MPI_Comm comm) {
    if (needs_bytes(call)) add_or_persist(call, (struct collective){.event = ALLREDUCE, .has_no_size = true, .communicator = communicator_id(comm)});
}

struct membership {
    int rank, size;
    int peers; /* the size of the remote group, or of the only one */
    int inter;
};

static struct membership membership_of(MPI_Comm comm) {
    struct membership m = {0};
    PMPI_Comm_rank(comm, &m.rank);
    PMPI_Comm_size(comm, &m.size);
    PMPI_Comm_test_inter(comm, &m.inter);
    m.peers = m.size;
    if (m.inter) PMPI_Comm_remote_size(comm, &m.peers);
    return m;
}

static bool is_root(const struct membership *m, int root) { return m->inter ? root == MPI_ROOT : root == m->rank; }

static MPI_Count count_at(const struct blocks *blocks, int i) {
    if (!blocks->counts) return blocks->count;
    return blocks->width == sizeof(int) ? ((const int *)blocks->counts)[i] : ((const MPI_Count *)blocks->counts)[i];
}

static uint64_t block(const struct call *call, const struct blocks *blocks, int i) {
    MPI_Count count = count_at(blocks, i);
    return bytes_of(count, count > 0 && blocks->types ? HANDLE_AT(call, MPI_Datatype, PMPI_Type_f2c, blocks->types, i) : blocks->type);
}

static uint64_t all_blocks(const struct call *call, const struct blocks *blocks, int n) {
    if (!blocks->counts) return bytes_of((int64_t)n * blocks->count, blocks->type);
    uint64_t sum = 0;
    for (int i = 0; i < n; i++) sum += blocks->types ? block(call, blocks, i) : (uint64_t)count_at(blocks, i);
    return blocks->types ? sum : bytes_of((int64_t)sum, blocks->type);
}

void count_broadcast(struct call *call, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm) {
    if (!needs_bytes(call) || root == MPI_PROC_NULL) return;
    struct membership m = membership_of(comm);
    uint64_t bytes = bytes_of(count, type);
    account(call, comm, BROADCAST, bytes, is_root(&m, root) ? bytes : 0, is_root(&m, root) ? 0 : bytes);
}

void count_reduce(struct call *call, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm) {
    if (!needs_bytes(call) || root == MPI_PROC_NULL) return;
    struct membership m = membership_of(comm);
    uint64_t bytes = bytes_of(count, type);
    account(call, comm, REDUCE, bytes, m.inter && is_root(&m, root) ? 0 : bytes, is_root(&m, root) ? bytes : 0);
}

/* A gather or a scatter moves one block for each rank, to or from all the blocks at the root. */
static void count_rooted(struct call *call, enum size_event event, const struct blocks *one, const struct blocks *all, int root, MPI_Comm comm) {
    if (!needs_bytes(call) || root == MPI_PROC_NULL) return;
    struct membership m = membership_of(comm);
    bool at_root = is_root(&m, root), has_block = !(at_root && m.inter);
    uint64_t own = !has_block ? 0 : block(call, at_root ? all : one, m.rank), whole = at_root ? all_blocks(call, all, m.peers) : 0;
    add_or_persist(call, (struct collective){event, own, event == GATHER ? own : whole, event == GATHER ? whole : own, !has_block, communicator_id(comm)});
}

void count_gather(struct call *call, const struct blocks *send, const struct blocks *receive, int root, MPI_Comm comm) {
    count_rooted(call, GATHER, send, receive, root, comm);
}

void count_scatter(struct call *call, const struct blocks *send, const struct blocks *receive, int root, MPI_Comm comm) {
    count_rooted(call, SCATTER, receive, send, root, comm);
}

void count_allgather(struct call *call, const struct blocks *send, const struct blocks *receive, MPI_Comm comm) {
    if (!needs_bytes(call)) return;
    struct membership m = membership_of(comm);
    uint64_t own = block(call, m.inter ? send : receive, m.rank);
    account(call, comm, ALLGATHER, own, own, all_blocks(call, receive, m.peers));
}

void count_alltoall(struct call *call, const void *sendbuf, const struct blocks *send, const struct blocks *receive, MPI_Comm comm) {
    if (!needs_bytes(call)) return;
    int peers = membership_of(comm).peers;
    bool in_place = call->binding == C_BINDING ? sendbuf == MPI_IN_PLACE : fortran_in_place(call->binding, sendbuf);
    uint64_t received = all_blocks(call, receive, peers), sent = in_place ? received : all_blocks(call, send, peers);
    account(call, comm, ALLTOALL, sent, sent, received);
}

void count_symmetric(struct call *call, enum size_event event, MPI_Count count, MPI_Datatype type, MPI_Comm comm) {
    if (!needs_bytes(call)) return;
    uint64_t bytes = bytes_of(count, type);
    account(call, comm, event, bytes, bytes, bytes);
}

void count_exscan(struct call *call, MPI_Count count, MPI_Datatype type, MPI_Comm comm) {
    if (!needs_bytes(call)) return;
    uint64_t bytes = bytes_of(count, type);
    account(call, comm, SCAN, bytes, bytes, membership_of(comm).rank > 0 ? bytes : 0);
}

void count_reduce_scatter(struct call *call, const struct blocks *receive, MPI_Comm comm) {
    if (!needs_bytes(call)) return;
    struct membership m = membership_of(comm);
    uint64_t sent = all_blocks(call, receive, m.size);
    account(call, comm, REDUCE_SCATTER, sent, sent, block(call, receive, m.rank));
}

struct neighborhood {
    MPI_Comm comm;
    int topology, sources, destinations;
};

static struct neighborhood neighborhood_of(MPI_Comm comm) {
    struct neighborhood n = {.comm = comm};
    int dimensions = 0, weighted;
    PMPI_Topo_test(comm, &n.topology);
    if (n.topology == MPI_CART) {
        PMPI_Cartdim_get(comm, &dimensions);
        n.sources = n.destinations = 2 * dimensions;
    } else if (n.topology == MPI_GRAPH) {
        PMPI_Graph_neighbors_count(comm, membership_of(comm).rank, &n.sources);
        n.destinations = n.sources;
    } else if (n.topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(comm, &n.sources, &n.destinations, &weighted);
    }
    return n;
}

/* A grid has a block for each side of each dimension, but none moves across its edge. */
static bool has_neighbor(const struct neighborhood *n, int i) {
    int sides[2] = {0};
    if (n->topology == MPI_CART) PMPI_Cart_shift(n->comm, i / 2, 1, &sides[0], &sides[1]);
    return sides[i % 2] != MPI_PROC_NULL;
}

void count_neighbors(struct call *call, enum size_event event, const struct blocks *send, const struct blocks *receive, MPI_Comm comm) {
    if (!needs_bytes(call)) return;
    struct neighborhood n = neighborhood_of(comm);
    uint64_t sent = 0, received = 0;
    for (int i = 0; i < n.sources || i < n.destinations; i++) {
        if (!has_neighbor(&n, i)) continue;
        if (i < n.sources) received += block(call, receive, i);
        if (i < n.destinations) sent = block(call, send, i) + (event == NEIGHBOR_ALLGATHER ? 0 : sent); /* which has one block for all */
    }
    account(call, comm, event, sent, sent, received);
}
