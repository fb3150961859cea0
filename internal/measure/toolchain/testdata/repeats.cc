/* One rank sends to itself from one place, until the log of calls has long been full. Now and then a message has another
 * size, or the send fails and its handler throws. */
#include <mpi.h>

static void fail(MPI_Comm *, int *, ...) { throw 0; }

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(fail, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    static char out[100], in[100], room[1 << 16];
    MPI_Buffer_attach(room, sizeof room);
    for (int i = 1; i <= 50000; i++) {
        MPI_Bsend(out, i % 1000 ? 8 : 100, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
        MPI_Recv(in, sizeof in, MPI_BYTE, i % 700 ? 0 : MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        try {
            MPI_Send(out, 8, MPI_BYTE, i % 5000 ? MPI_PROC_NULL : 1, 0, MPI_COMM_WORLD);
        } catch (int) {
        }
    }
    return MPI_Finalize();
}
