/* Makes so many rounds of calls, and prints the nanoseconds of the quickest thousand. A round is one timer, or else a message to itself. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stint.h"

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    stint_timer *timer = stint_timer_new("step");
    int uses_mpi = strcmp(argv[1], "mpi") == 0, batches = atoi(argv[2]) / 1000;
    double ball = 1, back, quickest = 1e9;
    /* Each of these holds several writes of a block. */
    for (int group = 0; group < batches / 50; group++) {
        double began = PMPI_Wtime();
        for (int i = 0; i < 50 * 1000; i++) {
            MPI_Request request;
            if (!uses_mpi) {
                stint_start(timer), stint_stop(timer);
                continue;
            }
            MPI_Irecv(&back, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
            MPI_Send(&ball, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
        double took = (PMPI_Wtime() - began) / 50;
        if (took < quickest) quickest = took;
    }
    printf("%.0f\n", quickest * 1e9);
    return MPI_Finalize();
}
