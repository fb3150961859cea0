/* Records only its solver, which is even. Rank 0 is slow in the warm-up. The argument may plant a fault. */
#include <mpi.h>
#include <pthread.h>
#include <string.h>

#include <stint.h>

#include "sample/busy.h"

static int rank, word[1000];
static pthread_barrier_t meeting;

SEPARATE void warm_up(void) { BUSY(rank == 0 ? 0.3 : 0.02) }
SEPARATE void solve(void) { BUSY(0.03) }
SEPARATE void helper_work(void) { BUSY(0.05) }

SEPARATE void reduce(int count) {
    MPI_Allreduce(MPI_IN_PLACE, word, count, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    STAY();
}

/* Its timer opens in the first pause, and closes in the last. */
static void *help(void *nothing) {
    stint_start(stint_timer_new("helping"));
    helper_work();
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    stint_stop(stint_timer_new("helping"));
    return nothing;
}

int main(int argc, char **argv) {
    const char *fault = argc > 1 ? argv[1] : "";
    pthread_t helper;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, word);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Pcontrol(0);
    pthread_barrier_init(&meeting, NULL, 2);
    pthread_create(&helper, NULL, help, NULL);
    warm_up();
    pthread_barrier_wait(&meeting);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int step = 0; step < 5; step++) {
        reduce(1000);
        MPI_Pcontrol(rank == 0 || strcmp(fault, "one") != 0);
        MPI_Pcontrol(-1, "another profiler's");
        solve();
        reduce(1 + step);
        MPI_Pcontrol(0);
        MPI_Pcontrol(2);
    }
    pthread_barrier_wait(&meeting);
    pthread_join(helper, NULL);
    if (!strcmp(fault, "abort") && rank == 1) MPI_Abort(MPI_COMM_WORLD, 3);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
