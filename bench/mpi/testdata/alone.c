/* One rank sends to itself, through MPI_ and through PMPI_ in turn, and prints the seconds that the first took longer.
 * It goes by the median round, which nothing else on the machine has interrupted. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define TIMED(name, prefix)                                                                 \
    static double name(void) {                                                              \
        double ball = 1, back, began = PMPI_Wtime();                                        \
        for (int i = 0; i < 1000; i++) {                                                    \
            MPI_Request request;                                                            \
            prefix##Irecv(&back, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);            \
            prefix##Send(&ball, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);                       \
            prefix##Wait(&request, MPI_STATUS_IGNORE);                                      \
        }                                                                                   \
        return PMPI_Wtime() - began;                                                        \
    }

TIMED(measured, MPI_)
TIMED(bare, PMPI_)

static int by_value(const void *a, const void *b) { return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b); }

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    enum { ROUNDS = 2000 };
    double longer[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) longer[round] = measured() - bare();
    qsort(longer, ROUNDS, sizeof *longer, by_value);
    printf("%f\n", ROUNDS * longer[ROUNDS / 2]);
    return MPI_Finalize();
}
