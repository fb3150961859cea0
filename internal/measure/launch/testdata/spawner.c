/* Its two ranks spawn two, which spawn one; then they spawn one of each of two commands. Each process
 * makes as many barriers as its argument says, and rank 0 of each world sends that many bytes to its last. */
#include <libgen.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

/* Both sides wait, which keeps the worlds in order. MPICH also fails if children end while their parents still connect. */
static void part(MPI_Comm *other) {
    MPI_Allreduce(&(int){0}, &(int){0}, 1, MPI_INT, MPI_SUM, *other);
    MPI_Comm_disconnect(other);
}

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
        part(&children);
    }
    if (number == 1) {
        char *commands[] = {argv[0], argv[0]}, **args[] = {(char *[]){"4", NULL}, (char *[]){"5", NULL}};
        MPI_Info infos[] = {MPI_INFO_NULL, MPI_INFO_NULL};
#ifdef MPICH /* Open MPI ignores this key */
        MPI_Info_create(&infos[1]);
        MPI_Info_set(infos[1], "path", dirname(strdup(argv[0])));
        commands[1] = basename(strdup(argv[0]));
#endif
        MPI_Comm_spawn_multiple(2, commands, args, (int[]){1, 1}, infos, 0, MPI_COMM_WORLD, &children, MPI_ERRCODES_IGNORE);
        part(&children);
    }
    if (parent != MPI_COMM_NULL) part(&parent);
    return MPI_Finalize();
}
