/* Polls at each leaf of a recursive search, so that no two calls have the same stack. */
#include <mpi.h>

static volatile int found;

static __attribute__((noinline)) void search(int depth) {
    enum { BRANCHING = 17 };
    int flag = 0;
    if (depth == 0) MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    if (depth > 0) search(depth - 1), found++;
    if (depth > 0 && depth <= BRANCHING) search(depth - 1);
    found += flag;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    search(500);
    MPI_Finalize();
}
