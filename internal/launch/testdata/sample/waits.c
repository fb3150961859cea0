/* Rank 1 spins inside MPI while rank 0 works. */
#include <mpi.h>

#include "busy.h"

SEPARATE void work(void) { BUSY(0.2) }

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) work();
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
