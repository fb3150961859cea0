/* One rank sends to itself, through MPI_ and through PMPI_ in turn, and prints the seconds that the first took longer. */
#include <mpi.h>
#include <stdio.h>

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

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    double longer = 0;
    for (int round = 0; round < 2000; round++) longer += measured() - bare();
    printf("%f\n", longer);
    return MPI_Finalize();
}
