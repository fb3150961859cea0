/* Times round trips of 8 bytes between two ranks, through PMPI_, which passes the
 * wrappers by, and through MPI_. Prints the nanoseconds of each, a round a line:
 * first the rounds with MPI_Recv, then those with MPI_Irecv, then those of polls
 * that find nothing, near the top of the stack and deep in it. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define BLOCKING(prefix)                                                                      \
    if (rank == 0) prefix##Send(&ball, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);                  \
    prefix##Recv(&ball, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);       \
    if (rank == 1) prefix##Send(&ball, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD)

#define NONBLOCKING(prefix)                                                                   \
    MPI_Request request;                                                                      \
    prefix##Irecv(&back, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &request);               \
    if (rank == 0) prefix##Send(&ball, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);                  \
    prefix##Wait(&request, MPI_STATUS_IGNORE);                                                \
    if (rank == 1) prefix##Send(&ball, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD)

#define TIMED(name, trip)                          \
    static double name(int rank, int trips) {      \
        double ball = 1, back = 0;                 \
        PMPI_Barrier(MPI_COMM_WORLD);              \
        double began = PMPI_Wtime();               \
        while (trips--) { trip; }                  \
        (void)back;                                \
        return 1e9 * (PMPI_Wtime() - began);       \
    }

TIMED(blocking, BLOCKING(MPI_))
TIMED(blocking_floor, BLOCKING(PMPI_))
TIMED(nonblocking, NONBLOCKING(MPI_))
TIMED(nonblocking_floor, NONBLOCKING(PMPI_))

static MPI_Request unmatched;

#define POLL(prefix) prefix##Testany(1, &unmatched, &(int){0}, &(int){0}, MPI_STATUS_IGNORE); (void)ball, (void)rank

TIMED(polling, POLL(MPI_))
TIMED(polling_floor, POLL(PMPI_))

typedef double timed(int rank, int trips);

/* Runs it with so many of the program's functions on the stack, from main to itself. */
static __attribute__((noinline)) double at_depth(int depth, timed *it, int rank, int trips) {
    volatile double took = depth > 4 ? at_depth(depth - 1, it, rank, trips) : it(rank, trips);
    return took;
}

static __attribute__((noinline)) void compare(timed *subject, timed *floor, int depth, int rank, int rounds, int trips) {
    double(*times)[2] = calloc(rounds, sizeof *times);
    for (int round = 0; round < rounds; round++) {
        times[round][0] = at_depth(depth, floor, rank, trips);
        times[round][1] = at_depth(depth, subject, rank, trips);
    }
    /* Only now, since the launcher takes a core to pass it on. */
    for (int round = 0; rank == 0 && round < rounds; round++) printf("%.0f %.0f\n", times[round][0], times[round][1]);
    free(times);
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    int rounds = atoi(argv[1]), trips = atoi(argv[2]), rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    compare(blocking, blocking_floor, 20, rank, rounds, trips);
    compare(nonblocking, nonblocking_floor, 20, rank, rounds, trips);
    MPI_Irecv(NULL, 0, MPI_BYTE, 1 - rank, 1, MPI_COMM_WORLD, &unmatched);
    compare(polling, polling_floor, 5, rank, rounds, 2 * trips);
    compare(polling, polling_floor, 20, rank, rounds, 2 * trips);
    MPI_Cancel(&unmatched);
    MPI_Wait(&unmatched, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
