/* For 2 ranks. Rank 1 aborts, and rank 0 waits for it in vain. */
#include <mpi.h>
#include <unistd.h>

int main(void) {
    int rank, data[3] = {0};
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        MPI_Sendrecv(data, 2, MPI_INT, 1, 0, data + 2, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
        MPI_Recv(data, 3, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Abort(MPI_COMM_WORLD, 7);
        pause(); /* some libraries return before their launcher strikes */
    }
    return MPI_Finalize();
}
