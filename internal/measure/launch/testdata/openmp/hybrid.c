/* Each of a rank's two threads calls MPI within a parallel region, below a timer. */
#include <mpi.h>
#include <omp.h>
#include <stint.h>

#include "../sample/busy.h"

SEPARATE void work(void) { BUSY(0.05) }

SEPARATE void exchange(int peer) {
#pragma omp parallel num_threads(2)
    {
        work();
        int tag = omp_get_thread_num();
        MPI_Sendrecv_replace(&peer, 0, MPI_INT, peer, tag, peer, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        STAY();
    }
    STAY();
}

int main(int argc, char **argv) {
    int level, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    stint_timer *solve = stint_timer_new("solve"), *span = stint_timer_new("span");
    stint_start(solve);
    for (int i = 0; i < 3; i++) exchange(1 - rank);
    stint_stop(solve);

    /* This timer starts in one region and stops in the next. */
#pragma omp parallel num_threads(2)
    stint_start(span);
#pragma omp parallel num_threads(2)
    work(), stint_stop(span);
    return MPI_Finalize();
}
