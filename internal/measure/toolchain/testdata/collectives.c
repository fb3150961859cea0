/* For 3 ranks. Where sizes vary, rank r's block has r+1 ints. */
#include "expect_mpi.h"

static int out[64], in[64];
static const counter counts[] = {1, 2, 3};
static const displacement places[] = {0, 16, 32};

#ifdef PERSISTENT
#define STARTED_TWICE(event, size, sent, received, persistent, ...) \
    CALLS(persistent, __VA_ARGS__, MPI_INFO_NULL, &request);        \
    for (int i = 0; i < 2; i++) {                                   \
        MOVES(sent, received, MPI_Start, &request);                 \
        CALLS(MPI_Wait, &request, MPI_STATUS_IGNORE);               \
        expect_event("Message size for " event, size);              \
    }                                                               \
    CALLS(MPI_Request_free, &request)
#else
#define STARTED_TWICE(...)
#endif

/* Makes a call in each of its forms. */
#define EACH(event, size, sent, received, blocking, nonblocking, persistent, ...)  \
    do {                                                                           \
        MPI_Request request;                                                       \
        MOVES(sent, received, blocking, __VA_ARGS__);                              \
        MOVES(sent, received, nonblocking, __VA_ARGS__, &request);                 \
        CALLS(MPI_Wait, &request, MPI_STATUS_IGNORE);                              \
        for (int i = 0; i < 2; i++) expect_event("Message size for " event, size); \
        STARTED_TWICE(event, size, sent, received, persistent, __VA_ARGS__);       \
    } while (0)

static void rooted(void) {
    int root = rank == 1, own = 4 * (rank + 1);
    EACH("broadcast", 20, root * 20, !root * 20, MPI_Bcast, MPI_Ibcast, MPI_Bcast_init, in, 5, MPI_INT, 1, WORLD);
    EACH("reduce", 28, 28, root * 28, MPI_Reduce, MPI_Ireduce, MPI_Reduce_init, out, in, 7, MPI_INT, MPI_SUM, 1, WORLD);
    EACH("gather", 8, 8, root * 24, MPI_Gather, MPI_Igather, MPI_Gather_init, out, 2, MPI_INT, in, 2, MPI_INT, 1, WORLD);
    EACH("scatter", 12, root * 36, 12, MPI_Scatter, MPI_Iscatter, MPI_Scatter_init, out, 3, MPI_INT, in, 3, MPI_INT, 1, WORLD);
    /* What is insignificant on a rank is null there. */
    EACH("gather", own, own, root * 24, MPI_Gatherv, MPI_Igatherv, MPI_Gatherv_init, root ? MPI_IN_PLACE : out, root ? 0 : rank + 1, root ? MPI_DATATYPE_NULL : MPI_INT, in,
         root ? counts : NULL, root ? places : NULL, root ? MPI_INT : MPI_DATATYPE_NULL, 1, WORLD);
    EACH("scatter", own, root * 24, own, MPI_Scatterv, MPI_Iscatterv, MPI_Scatterv_init, out, root ? counts : NULL, root ? places : NULL, MPI_INT, in, rank + 1, MPI_INT, 1, WORLD);
}

static void among_all(void) {
    int own = 4 * (rank + 1);
    counter mine[] = {rank + 1, rank + 1, rank + 1}, ones[] = {1, 1, 1};
    EACH("all-gather", 8, 8, 24, MPI_Allgather, MPI_Iallgather, MPI_Allgather_init, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 2, MPI_INT, WORLD);
    EACH("all-gather", own, own, 24, MPI_Allgatherv, MPI_Iallgatherv, MPI_Allgatherv_init, out, rank + 1, MPI_INT, in, counts, places, MPI_INT, WORLD);
    EACH("all-to-all", 48, 48, 48, MPI_Alltoall, MPI_Ialltoall, MPI_Alltoall_init, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 4, MPI_INT, WORLD);
    EACH("all-to-all", 24, 24, 3 * own, MPI_Alltoallv, MPI_Ialltoallv, MPI_Alltoallv_init, out, counts, places, MPI_INT, in, mine, places, MPI_INT, WORLD);
    MPI_Datatype types[] = {MPI_CHAR, MPI_SHORT, MPI_INT}, own_types[] = {types[rank], types[rank], types[rank]};
    EACH("all-to-all", 7, 7, 3 << rank, MPI_Alltoallw, MPI_Ialltoallw, MPI_Alltoallw_init, out, ones, places, types, in, ones, places, own_types, WORLD);

    EACH("all-reduce", 12, 12, 12, MPI_Allreduce, MPI_Iallreduce, MPI_Allreduce_init, MPI_IN_PLACE, in, 3, MPI_INT, MPI_MAX, WORLD);
    EACH("reduce-scatter", 24, 24, own, MPI_Reduce_scatter, MPI_Ireduce_scatter, MPI_Reduce_scatter_init, out, in, counts, MPI_INT, MPI_SUM, WORLD);
    EACH("reduce-scatter", 60, 60, 20, MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, MPI_Reduce_scatter_block_init, out, in, 5, MPI_INT, MPI_SUM, WORLD);
    EACH("scan", 8, 8, 8, MPI_Scan, MPI_Iscan, MPI_Scan_init, out, in, 2, MPI_INT, MPI_SUM, WORLD);
    EACH("scan", 4, 4, rank ? 4 : 0, MPI_Exscan, MPI_Iexscan, MPI_Exscan_init, &(int){rank + 1}, in, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK(rank != 2 || in[0] == 3);
}

/* In a line with open ends, only rank 1 has two neighbors. */
static void neighbors(void) {
    MPI_Comm line;
    CALLS(MPI_Cart_create, WORLD, 1, &ranks, &(int){0}, 0, &line);
    int n = rank == 1 ? 2 : 1;
    counter twos[] = {2, 2};
    MPI_Aint bytes[] = {0, 64};
    MPI_Datatype types[] = {MPI_SHORT, MPI_SHORT};
    EACH("neighbor all-gather", 12, 12, 12 * n, MPI_Neighbor_allgather, MPI_Ineighbor_allgather, MPI_Neighbor_allgather_init, out, 3, MPI_INT, in, 3, MPI_INT, line);
    EACH("neighbor all-gather", 8, 8, 8 * n, MPI_Neighbor_allgatherv, MPI_Ineighbor_allgatherv, MPI_Neighbor_allgatherv_init, out, 2, MPI_INT, in, twos, places, MPI_INT, line);
    EACH("neighbor all-to-all", 20 * n, 20 * n, 20 * n, MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, MPI_Neighbor_alltoall_init, out, 5, MPI_INT, in, 5, MPI_INT, line);
    EACH("neighbor all-to-all", 8 * n, 8 * n, 8 * n, MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, MPI_Neighbor_alltoallv_init, out, twos, places, MPI_INT, in, twos, places, MPI_INT, line);
    EACH("neighbor all-to-all", 4 * n, 4 * n, 4 * n, MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw, MPI_Neighbor_alltoallw_init, out, twos, bytes, types, in, twos, bytes, types, line);
}

/* Ranks 0 and 1 are one group, with 0 as the root, and rank 2 is the other. */
static void between_groups(void) {
    MPI_Comm group, inter;
    int alone = rank == 2, root = alone ? 0 : rank == 0 ? MPI_ROOT : MPI_PROC_NULL;
    CALLS(MPI_Comm_split, WORLD, alone, 0, &group);
    CALLS(MPI_Intercomm_create, group, 0, WORLD, alone ? 0 : 2, 0, &inter);
    MOVES(rank == 0 ? 8 : 0, alone * 8, MPI_Bcast, in, 2, MPI_INT, root, inter);
    if (rank != 1) expect_event("Message size for broadcast", 8);
    MOVES(alone * 12, rank == 0 ? 12 : 0, MPI_Gather, out, 3, MPI_INT, in, 3, MPI_INT, root, inter);
    if (alone) expect_event("Message size for gather", 12);
    MOVES(4, alone ? 8 : 4, MPI_Allgather, out, 1, MPI_INT, in, 1, MPI_INT, inter);
    expect_event("Message size for all-gather", 4);
}

int main(void) {
    init();
    rooted();
    among_all();
    neighbors();
    between_groups();
    return CALLS(MPI_Finalize);
}
