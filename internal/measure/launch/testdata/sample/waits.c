/* Rank 1 spins inside MPI while rank 0 works, and then polls. */
#include <mpi.h>

#include "busy.h"

SEPARATE void work(void) { BUSY(0.2) }

/* Nearly all of this is spent on the way into a call and out of it. */
SEPARATE void poll_nothing(void) {
    MPI_Request request = MPI_REQUEST_NULL;
    for (double until = cpu_seconds() + 0.2; cpu_seconds() < until;)
        for (int i = 0, done; i < 10000; i++) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) work();
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) poll_nothing();
    return MPI_Finalize();
}
