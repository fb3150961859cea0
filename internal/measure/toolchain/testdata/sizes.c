/* Moves messages of known sizes on several communicators of 4 ranks. */
#include <mpi.h>

static char out[1 << 20], in[1 << 20];

int main(int argc, char **argv) {
    int rank;
    MPI_Comm column, named, copy;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &column);
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &named);
    MPI_Comm_set_name(named, "row");

    for (int bytes = 8; bytes <= 9; bytes++) MPI_Bcast(in, bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
    MPI_Bcast(in, 64, MPI_BYTE, 0, MPI_COMM_WORLD);
    MPI_Bcast(in, 65, MPI_BYTE, 0, column);
    for (int i = 0; i < 3; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &copy);
        MPI_Barrier(copy);
        MPI_Comm_free(&copy);
    }

    MPI_Request requests[2];
    MPI_Status statuses[2];
    if (rank % 2 == 0) {
        MPI_Isend(out, sizeof out, MPI_BYTE, 1, 0, named, requests);
        MPI_Wait(requests, statuses);
        MPI_Send(out, 4, MPI_BYTE, 1, 0, named);
        MPI_Send(out, 100, MPI_BYTE, 1, 0, named);
    } else {
        MPI_Message message;
        MPI_Irecv(in, sizeof in, MPI_BYTE, 0, 0, named, requests);
        MPI_Irecv(out, sizeof out, MPI_BYTE, 0, 0, named, requests + 1);
        MPI_Waitall(2, requests, statuses);
        MPI_Mprobe(0, 0, named, &message, statuses);
        MPI_Mrecv(in, sizeof in, MPI_BYTE, &message, statuses);
    }
    return MPI_Finalize();
}
