/* An MPI program with the fault that its argument names. It sleeps in place of
 * work, so that its times hold on a machine with fewer cores than ranks. */
#include <errno.h>
#include <mpi.h>
#include <stint.h>
#include <string.h>
#include <time.h>

enum { BURST = 500, BURSTS = 100 };

static void work(const char *name, int milliseconds) {
    struct timespec rest = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    stint_timer *timer = stint_timer_new(name);
    stint_start(timer);
    while (nanosleep(&rest, &rest) != 0 && errno == EINTR) {}
    stint_stop(timer);
}

static void flood(int peer) {
    static double out[BURST], in[BURST];
    static MPI_Request requests[2 * BURST];
    static MPI_Status statuses[2 * BURST];
    for (int burst = 0; burst < BURSTS; burst++) {
        for (int i = 0; i < BURST; i++) MPI_Irecv(&in[i], 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &requests[i]);
        for (int i = 0; i < BURST; i++) MPI_Isend(&out[i], 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &requests[BURST + i]);
        MPI_Waitall(2 * BURST, requests, statuses);
    }
}

int main(int argc, char **argv) {
    int rank, never;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *fault = argc > 1 ? argv[1] : "none";
    if (strcmp(fault, "imbalance") == 0) {
        work("setup", 100);
        work("solve", 100 + 400 * rank);
    } else if (strcmp(fault, "slow-rank") == 0) {
        work("setup", 100);
        work("solve", rank == 2 ? 1200 : 300);
    } else if (strcmp(fault, "small-messages") == 0) {
        flood(rank ^ 1);
    } else if (strcmp(fault, "deadlock") == 0) {
        if (rank == 1) MPI_Recv(&never, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
        work("solve", 3000);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
