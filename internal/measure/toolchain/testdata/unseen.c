/* Spends its time in MPI by the names that no wrapper has. */
#include <mpi.h>
#include <time.h>

int main(void) {
    PMPI_Init(0, 0);
    for (clock_t began = clock(); clock() - began < CLOCKS_PER_SEC / 10;)
        for (int i = 0; i < 10000; i++) PMPI_Barrier(MPI_COMM_WORLD);
    return PMPI_Finalize();
}
