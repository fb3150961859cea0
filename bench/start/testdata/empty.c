#ifdef WITH_MPI
#include <mpi.h>
#endif

int main(void) {
#ifdef WITH_MPI
    MPI_Init(0, 0);
    MPI_Finalize();
#endif
    return 0;
}
