/* For 2 ranks. Threads post and complete requests at once, so MPI hands one's handles to another. */
#include <pthread.h>

#include "expect_mpi.h"

enum { THREADS = 4, ROUNDS = 5, BATCH = 100 };

static MPI_Comm reversed;

static void *exchange(void *argument) {
    int tag = (int)(long)argument, count = tag + 1, out[THREADS] = {0}, in[BATCH][THREADS];
    MPI_Request sends[BATCH], receives[BATCH];
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < BATCH; i++) {
            CALLS(MPI_Irecv, in[i], THREADS, MPI_INT, MPI_ANY_SOURCE, tag, reversed, &receives[i]);
            SENDS(4 * count, 1 - rank, MPI_Isend, out, count, MPI_INT, rank, tag, reversed, &sends[i]);
        }
        for (int i = 0; i < BATCH; i++) MOVES(0, 4 * count, MPI_Wait, &receives[i], MPI_STATUS_IGNORE);
        CALLS(MPI_Waitall, BATCH, sends, MPI_STATUSES_IGNORE);
    }
    return NULL;
}

int main(void) {
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    joined("MPI_Init_thread");
    CHECK(provided == MPI_THREAD_MULTIPLE);
    reversed = reversed_world();
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, exchange, (void *)i);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    return CALLS(MPI_Finalize);
}
