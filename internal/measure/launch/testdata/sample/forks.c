/* Forks from a callback, and so from inside an MPI call. */
#include <mpi.h>
#include <sys/wait.h>
#include <unistd.h>

#include "busy.h"

SEPARATE void checkpoint(void) { BUSY(0.2) }

static int on_delete(MPI_Comm comm, int key, void *value, void *state) {
    pid_t child = fork();
    if (child == 0) checkpoint(), _exit(0);
    return waitpid(child, NULL, 0) == child ? MPI_SUCCESS : MPI_ERR_OTHER;
}

int main(void) {
    MPI_Comm comm;
    int key;
    MPI_Init(NULL, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
    MPI_Comm_set_attr(comm, key, NULL);
    MPI_Comm_free(&comm);
    return MPI_Finalize();
}
