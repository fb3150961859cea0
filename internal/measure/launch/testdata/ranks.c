/* Finishes three barriers, or as many as its second argument says. Then rank 0
 * waits for a message from rank 1, which first does as the first argument says. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    const char *how = argc > 1 ? argv[1] : "";
    if (!strcmp(how, "early")) return 0;
    int rank, message = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int left = argc > 2 ? atoi(argv[2]) : 3; left > 0; left--) MPI_Barrier(MPI_COMM_WORLD);

    if (rank == 0) {
        char line[64];
        if (!strcmp(how, "echo") && fgets(line, sizeof line, stdin)) fputs(line, stdout);
        MPI_Recv(&message, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        if (!strcmp(how, "abort")) MPI_Abort(MPI_COMM_WORLD, 7);
        if (!strcmp(how, "crash")) {
            signal(SIGSEGV, SIG_DFL);
            raise(SIGSEGV);
        }
        if (!strcmp(how, "hang")) sleep(120);
        MPI_Send(&message, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
