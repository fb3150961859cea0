/* Calls "work" until it is killed, under ever new callers so that the ledger keeps
 * growing. After each call it stores their count in the file ack.RANK. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#include <stint.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

int main(void) {
    int rank = 0;
#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    alarm(60);
    char name[32];
    snprintf(name, sizeof name, "ack.%d", rank);
    int ack = open(name, O_WRONLY | O_CREAT, 0666);
    stint_timer *work = stint_timer_new("work");
    for (uint64_t count = 1;; count++) {
        snprintf(name, sizeof name, "caller %d", (int)(count / 8 % 2000));
        stint_timer *caller = stint_timer_new(name);
        stint_start(caller);
        stint_start(work);
#ifdef WITH_MPI
        int size;
        MPI_Allreduce(&rank, &size, 1, MPI_INT, MPI_MAX, MPI_COMM_SELF);
#endif
        stint_stop(work);
        if (pwrite(ack, &count, sizeof count, 0) != sizeof count) return 1;
        stint_stop(caller);
        if (count % 16 == 0) usleep(50);
    }
}
