#include <mpi.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 7; i++) MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
