/* Times round trips of 8 bytes between two ranks, through PMPI_, which passes the
 * wrappers by, and through MPI_. Prints the nanoseconds of each, a round a line:
 * first the rounds with MPI_Recv, then those with MPI_Irecv. */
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

typedef double timed(int rank, int trips);

static void compare(timed *subject, timed *floor, int rank, int rounds, int trips) {
    double(*times)[2] = calloc(rounds, sizeof *times);
    for (int round = 0; round < rounds; round++) {
        times[round][0] = floor(rank, trips);
        times[round][1] = subject(rank, trips);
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
    compare(blocking, blocking_floor, rank, rounds, trips);
    compare(nonblocking, nonblocking_floor, rank, rounds, trips);
    return MPI_Finalize();
}
