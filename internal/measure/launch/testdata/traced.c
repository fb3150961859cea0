/* Two ranks exchange messages of known sizes in each way, so many times. With a second argument they are then killed. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    char out[64] = {0}, in[64];
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    for (int round = atoi(argv[1]); round > 0; round--) {
        MPI_Request requests[2];
        MPI_Status statuses[2];
        MPI_Irecv(in, 64, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(out, 10 + rank, MPI_CHAR, 1 - rank, 5, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);
        MPI_Sendrecv(out, 20 + rank, MPI_CHAR, rank, 6, in, 64, MPI_CHAR, rank, 6, reversed, MPI_STATUS_IGNORE);
        MPI_Bcast(out, 30, MPI_CHAR, 1, MPI_COMM_WORLD);
    }
    if (argc > 2 && rank == 0) raise(SIGKILL);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
