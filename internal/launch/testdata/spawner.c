/* Its two ranks spawn two, which spawn one; then they spawn one of each of two commands. Each process
 * makes as many barriers as its argument says, and rank 0 of each world sends that many bytes to its last. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int rank, size, number = argc > 1 ? atoi(argv[1]) : 1;
    char out[8] = "", in[8];
    MPI_Comm parent, children;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&parent);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < number; i++) MPI_Barrier(MPI_COMM_SELF);
    if (size > 1 && rank == 0) MPI_Send(out, number, MPI_CHAR, size - 1, 0, MPI_COMM_WORLD);
    if (size > 1 && rank == size - 1) MPI_Recv(in, 8, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    if (number <= 2) {
        char *args[] = {number == 1 ? "2" : "3", NULL};
        MPI_Comm_spawn(rank == 0 ? argv[0] : NULL, args, 3 - number, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children, MPI_ERRCODES_IGNORE);
        MPI_Bcast(in, 1, MPI_CHAR, 0, children); /* which holds the next spawn back */
        MPI_Comm_disconnect(&children);
    }
    if (number == 1) {
        char *commands[] = {argv[0], argv[0]}, **args[] = {(char *[]){"4", NULL}, (char *[]){"5", NULL}};
        MPI_Info infos[] = {MPI_INFO_NULL, MPI_INFO_NULL};
        MPI_Comm_spawn_multiple(2, commands, args, (int[]){1, 1}, infos, 0, MPI_COMM_WORLD, &children, MPI_ERRCODES_IGNORE);
        MPI_Bcast(in, 1, MPI_CHAR, 0, children);
        MPI_Comm_disconnect(&children);
    }
    if (parent != MPI_COMM_NULL) {
        MPI_Bcast(out, 1, MPI_CHAR, rank == 0 ? MPI_ROOT : MPI_PROC_NULL, parent);
        MPI_Comm_disconnect(&parent);
    }
    return MPI_Finalize();
}
