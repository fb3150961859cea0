/* Rank 1 stays in a timer, named by the second argument, while the others wait for it.
 * It is killed once the file named by the first exists. */
#include <mpi.h>
#include <signal.h>
#include <stint.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1) {
        stint_start(stint_timer_new(argv[2]));
        while (access(argv[1], F_OK) != 0) usleep(10000);
        raise(SIGKILL);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}
