/* Two ranks. In each function one of them is late by a nap, and the other waits for it in one way. */
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

#define FUNCTION static __attribute__((noinline)) void

static int rank, word;
static char large[1 << 22];
static MPI_Comm reversed;
static MPI_Request request;
static MPI_Status status;

FUNCTION late(int who) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == who) nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
}

FUNCTION send_late(int tag, MPI_Comm comm, int dest) {
    late(0);
    if (rank == 0) MPI_Send(&word, 1, MPI_INT, dest, tag, comm);
}

FUNCTION blocking(void) {
    send_late(1, reversed, 0);
    if (rank == 1) MPI_Recv(&word, 1, MPI_INT, 1, 1, reversed, &status);
}

FUNCTION wildcard(void) {
    send_late(77, MPI_COMM_WORLD, 1);
    if (rank == 1) MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    if (rank == 1) MPI_Waitany(1, &request, &(int){0}, MPI_STATUS_IGNORE);
}

FUNCTION probing(void) {
    send_late(2, MPI_COMM_WORLD, 1);
    if (rank == 1) MPI_Probe(MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Recv(&word, 1, MPI_INT, 0, 2, MPI_COMM_WORLD, &status);
}

FUNCTION persistent(void) {
    MPI_Recv_init(&word, 1, MPI_INT, 0, 3, MPI_COMM_WORLD, &request);
    send_late(3, MPI_COMM_WORLD, 1);
    if (rank == 1) MPI_Start(&request), MPI_Waitall(1, &request, &status);
    MPI_Request_free(&request);
}

FUNCTION exchange(void) {
    late(0);
    MPI_Sendrecv_replace(&word, 1, MPI_INT, 1 - rank, 4, 1 - rank, 4, MPI_COMM_WORLD, &status);
}

FUNCTION rendezvous(void) {
    late(0);
    if (rank == 0) MPI_Recv(large, sizeof large, MPI_BYTE, 1, 5, MPI_COMM_WORLD, &status);
    if (rank == 1) MPI_Isend(large, sizeof large, MPI_BYTE, 0, 5, MPI_COMM_WORLD, &request), MPI_Wait(&request, &status);
}

FUNCTION broadcast(void) {
    late(0);
    MPI_Bcast(&word, 1, MPI_INT, 1, reversed);
}

FUNCTION immediate(void) {
    late(0);
    MPI_Iallreduce(MPI_IN_PLACE, &word, 1, MPI_INT, MPI_SUM, reversed, &request);
    MPI_Wait(&request, &status);
}

/* Makes far more calls than a log has room for. */
FUNCTION flood(int calls) {
    for (int i = 0; i < calls; i++) MPI_Sendrecv_replace(&word, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_SELF, &status);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    flood(atoi(argv[1]));
    blocking(), wildcard(), probing(), persistent(), exchange(), rendezvous(), broadcast(), immediate();
    if (argc > 2) late(0), abort();
    return MPI_Finalize();
}
