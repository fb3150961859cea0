/* Calls malloc and MPI_Send through one instruction, so that both have the very same stack. */
#include <mpi.h>
#include <stdlib.h>

typedef void *operation(size_t, int, MPI_Datatype, int, int, MPI_Comm);

int main(int argc, char **argv) {
    void *volatile operations[] = {(void *)malloc, (void *)MPI_Send};
    MPI_Init(&argc, &argv);
    for (volatile int i = 0; i < 20; i++) ((operation *)operations[i % 2])(4 << 20, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    return MPI_Finalize();
}
