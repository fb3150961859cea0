/* MPI jobs that hang or fail. The argument chooses, and the tests find lines by their marks. */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FUNCTION static __attribute__((noinline)) void
#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, ranks, word, other_word;
static volatile int forever = 1;

/* Leaves counts behind that must all cancel out. */
FUNCTION warm_up(void) {
    int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
    MPI_Request requests[2];
    for (int step = 0; step < 70; step++) {
        MPI_Comm copy;
        MPI_Comm_dup(WORLD, &copy);
        MPI_Sendrecv(&word, 1, MPI_INT, next, step, &other_word, 1, MPI_INT, previous, MPI_ANY_TAG, copy, IGNORE);
        MPI_Comm_free(&copy);
    }
    for (int tag = 0; tag < 8; tag++) {
        MPI_Irecv(&other_word, 1, MPI_INT, tag % 2 ? MPI_ANY_SOURCE : previous, tag, WORLD, &requests[0]);
        MPI_Isend(&word, 1, MPI_INT, next, tag, WORLD, &requests[1]);
        MPI_Wait(&requests[0], IGNORE);
        MPI_Wait(&requests[1], IGNORE);
    }
    MPI_Irecv(&other_word, 1, MPI_INT, previous, 1, WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], IGNORE);
    MPI_Barrier(WORLD);
}

FUNCTION receives(void) {
    MPI_Recv(&word, 1, MPI_INT, 1 - rank, 1, WORLD, IGNORE); /* @receives */
}

FUNCTION sends(void) {
    MPI_Ssend(&word, 1, MPI_INT, (rank + 1) % ranks, 1, WORLD); /* @sends */
}

FUNCTION wrong_tag(void) {
    if (rank == 0) MPI_Send(&word, 1, MPI_INT, 1, 5, WORLD);
    if (rank == 1) MPI_Recv(&word, 1, MPI_INT, 0, 6, WORLD, IGNORE); /* @wrong_tag */
}

/* The ranks of this communicator are in reverse order. */
FUNCTION mismatch(void) {
    MPI_Comm reversed;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    if (rank == 0) MPI_Bcast(&word, 1, MPI_INT, 1, reversed);
    if (rank == 1) MPI_Barrier(reversed);
}

FUNCTION two_copies(void) {
    MPI_Comm copies[2];
    MPI_Request request;
    for (int i = 0; i < 2; i++) MPI_Comm_dup(WORLD, &copies[i]);
    MPI_Ibarrier(copies[rank], &request);
    MPI_Wait(&request, IGNORE);
}

static void *wait_once(void *unused) { return MPI_Barrier(MPI_COMM_SELF), unused; }

/* More threads have blocked in MPI than there would be room for, if each kept its record. */
FUNCTION after_threads(void) {
    pthread_t thread;
    for (int i = 0; i < 800; i++) pthread_create(&thread, NULL, wait_once, NULL), pthread_join(thread, NULL);
    two_copies();
}

/* The first pair completes, and the second never does. */
FUNCTION persistent(void) {
    MPI_Request requests[3];
    MPI_Status statuses[3];
    MPI_Send_init(&word, 1, MPI_INT, 1 - rank, 2, WORLD, &requests[0]);
    MPI_Recv_init(&other_word, 1, MPI_INT, 1 - rank, 2, WORLD, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Irecv(&word, 1, MPI_INT, 1 - rank, 3, WORLD, &requests[2]);
    MPI_Waitall(3, requests, statuses);
}

FUNCTION wildcard(void) {
    MPI_Request request;
    int index;
    if (rank == 1) MPI_Barrier(WORLD);
    MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
    MPI_Waitany(1, &request, &index, IGNORE);
}

FUNCTION polls(void) {
    MPI_Request request;
    int found = 0;
    while (rank == 1 && !found) MPI_Iprobe(0, 4, WORLD, &found, IGNORE);
    MPI_Irecv(&word, 1, MPI_INT, 1, 7, WORLD, &request);
    while (!found) MPI_Test(&request, &found, IGNORE); /* @polls */
}

FUNCTION converge(void) {
    while (forever) continue; /* @endless */
}

FUNCTION endless(void) {
    if (rank == 1) converge();
    MPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_INT, MPI_SUM, WORLD);
}

/* Rank 1 has had its message from rank 0, and so waits only for rank 2. Rank 0 is a step ahead. */
FUNCTION slow_neighbor(void) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    while (rank == 2 && forever) sleep(100); /* @slow_neighbor */
    if (rank == 0) {
        MPI_Send(&word, 1, MPI_INT, 1, 1, WORLD);
        MPI_Recv(&word, 1, MPI_INT, 1, 1, WORLD, IGNORE);
    }
    MPI_Irecv(&word, 1, MPI_INT, 0, 1, WORLD, &requests[0]);
    MPI_Irecv(&other_word, 1, MPI_INT, 2, 1, WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
}

static void never_done(void *in, void *out, int *count, MPI_Datatype *type) {
    (void)in, (void)out, (void)count, (void)type;
    while (forever) sleep(100);
}

FUNCTION slow_reduction(void) {
    MPI_Op slow;
    MPI_Op_create(never_done, 1, &slow);
    MPI_Reduce(&word, &other_word, 1, MPI_INT, slow, 0, WORLD);
    MPI_Barrier(WORLD);
}

FUNCTION store(volatile int *cell) {
    *cell = 1; /* @crash */
}

FUNCTION crash(void) {
    store(rank == 1 ? NULL : &word);
    MPI_Barrier(WORLD);
}

FUNCTION bad_buffer(void) {
    if (rank == 1) MPI_Send((void *)64, 1, MPI_INT, 0, 0, WORLD); /* @bad_buffer */
    if (rank == 0) MPI_Recv(&word, 1, MPI_INT, 1, 0, WORLD, IGNORE);
}

FUNCTION gives_up(void) {
    if (rank == 1) MPI_Abort(WORLD, 3); /* @gives_up */
    MPI_Barrier(WORLD);
}

FUNCTION leaves(void) {
    if (rank == 1) exit(4); /* @leaves */
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv) {
    MPI_Init_thread(&argc, &argv, strcmp(argv[1], "after_threads") ? MPI_THREAD_SINGLE : MPI_THREAD_SERIALIZED, &(int){0});
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    if (argc > 2) warm_up();
#define CASE(name) if (!strcmp(argv[1], #name)) name()
    CASE(receives); CASE(sends); CASE(wrong_tag); CASE(mismatch); CASE(two_copies); CASE(persistent); CASE(wildcard); CASE(polls);
    CASE(endless); CASE(slow_neighbor); CASE(slow_reduction); CASE(crash); CASE(bad_buffer); CASE(gives_up); CASE(leaves);
    CASE(after_threads);
    if (!strcmp(argv[1], "returns") && rank == 1) return 4;
    if (!strcmp(argv[1], "returns")) MPI_Barrier(WORLD);
    MPI_Finalize();
}
