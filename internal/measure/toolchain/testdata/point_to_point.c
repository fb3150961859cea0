/* For 2 ranks. Receives offer more room than their messages fill. */
#include "expect_mpi.h"

enum { ROOM = 100, MANY = 40 };
static int out[ROOM] = {42}, in[MANY][ROOM], other, flag;
static MPI_Request requests[2 * MANY];
static MPI_Status status, statuses[2 * MANY];

static void post(int i) { CALLS(MPI_Irecv, in[i], ROOM, MPI_INT, MPI_ANY_SOURCE, i, WORLD, &requests[i]); }
static void deliver(int i, int count) { SENDS(4 * count, other, MPI_Send, out, count, MPI_INT, other, i, WORLD); }

static void blocking(void) {
    if (rank == 0) {
        SENDS(40, 1, MPI_Send, out, 10, MPI_INT, 1, 7, WORLD);
        SENDS(24, 1, MPI_Ssend, out, 3, MPI_DOUBLE, 1, 8, WORLD);
        SENDS(5, 1, MPI_Bsend, out, 5, MPI_CHAR, 1, 9, WORLD);
        SENDS(0, 1, MPI_Send, NULL, 0, MPI_INT, 1, 10, WORLD);
    } else {
        MOVES(0, 40, MPI_Recv, in, ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
        counter count;
        CALLS(MPI_Get_count, &status, MPI_INT, &count);
        CHECK(status.MPI_TAG == 7 && count == 10 && in[0][0] == 42);
        CALLS(MPI_Probe, 0, 8, WORLD, &status);
        MOVES(0, 24, MPI_Recv, in, 20, MPI_DOUBLE, 0, 8, WORLD, MPI_STATUS_IGNORE);
        MOVES(0, 5, MPI_Recv, in, ROOM, MPI_CHAR, 0, 9, WORLD, MPI_STATUS_IGNORE);
        MOVES(0, 0, MPI_Recv, in, ROOM, MPI_INT, 0, 10, WORLD, MPI_STATUS_IGNORE);
    }
    expect_peer("sent to", other, 4 + 4 * rank);
    MOVES(4 + 4 * rank, 4 + 4 * other, MPI_Sendrecv, out, 1 + rank, MPI_INT, other, 0, in, ROOM, MPI_INT, other, 0, WORLD, MPI_STATUS_IGNORE);
    expect_peer("sent to", other, 12);
    MOVES(12, 12, MPI_Sendrecv_replace, in, 3, MPI_INT, other, 0, other, 0, WORLD, &status);
}

static void nobody(void) {
    CALLS(MPI_Send, out, 10, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    CALLS(MPI_Recv, in, 10, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    CALLS(MPI_Isend, out, 10, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    CALLS(MPI_Irecv, in, 10, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    CALLS(MPI_Waitall, 2, requests, statuses);

    post(0);
    CALLS(MPI_Test, requests, &flag, MPI_STATUS_IGNORE);
    CALLS(MPI_Cancel, requests);
    CALLS(MPI_Wait, requests, &status);
    CALLS(MPI_Test_cancelled, &status, &flag);
    CHECK(flag);
    CALLS(MPI_Wait, requests, MPI_STATUS_IGNORE);
    CALLS(MPI_Barrier, WORLD);
}

static void send_modes(void) {
    for (int i = 0; i < 5; i++) post(i);
    CALLS(MPI_Barrier, WORLD);
    SENDS(4, other, MPI_Isend, out, 1, MPI_INT, other, 0, WORLD, &requests[5]);
    SENDS(8, other, MPI_Ibsend, out, 2, MPI_INT, other, 1, WORLD, &requests[6]);
    SENDS(12, other, MPI_Issend, out, 3, MPI_INT, other, 2, WORLD, &requests[7]);
    SENDS(16, other, MPI_Irsend, out, 4, MPI_INT, other, 3, WORLD, &requests[8]);
    SENDS(20, other, MPI_Rsend, out, 5, MPI_INT, other, 4, WORLD);
    MOVES(0, 60, MPI_Waitall, 9, requests, MPI_STATUSES_IGNORE);
}

/* The request is the last of three, and its bytes go to the call that completes it. */
#define COMPLETES(done, function, ...)                                   \
    requests[0] = requests[1] = MPI_REQUEST_NULL;                        \
    post(2);                                                             \
    deliver(2, 6);                                                       \
    do {                                                                 \
        function(__VA_ARGS__);                                           \
        expect_call(#function, 0, (done) ? 24 : 0);                      \
    } while (!(done))

static void completions(void) {
    int index, indices[3], count;
    COMPLETES(1, MPI_Wait, &requests[2], MPI_STATUS_IGNORE);
    COMPLETES(1, MPI_Waitany, 3, requests, &index, MPI_STATUS_IGNORE);
    COMPLETES(1, MPI_Waitsome, 3, requests, &count, indices, MPI_STATUSES_IGNORE);
    COMPLETES(flag, MPI_Test, &requests[2], &flag, &status);
    COMPLETES(flag, MPI_Testall, 3, requests, &flag, MPI_STATUSES_IGNORE);
    COMPLETES(flag, MPI_Testany, 3, requests, &index, &flag, &status);
    COMPLETES(count, MPI_Testsome, 3, requests, &count, indices, statuses);
    CHECK(index == 2 && indices[0] == 2 && statuses[0].MPI_SOURCE == other);
    CALLS(MPI_Waitany, 3, requests, &index, MPI_STATUS_IGNORE);
    CALLS(MPI_Waitsome, 3, requests, &count, indices, MPI_STATUSES_IGNORE);

    for (int i = 0; i < MANY; i++) post(i);
    for (int i = 0; i < MANY; i++) deliver(i, i + 1);
    MOVES(0, 4 * MANY * (MANY + 1) / 2, MPI_Waitall, MANY, requests, MPI_STATUSES_IGNORE);
}

static void persistent(void) {
    CALLS(MPI_Send_init, out, 1, MPI_INT, other, 0, WORLD, &requests[4]);
    CALLS(MPI_Bsend_init, out, 2, MPI_INT, other, 1, WORLD, &requests[5]);
    CALLS(MPI_Ssend_init, out, 3, MPI_INT, other, 2, WORLD, &requests[6]);
    CALLS(MPI_Rsend_init, out, 4, MPI_INT, other, 3, WORLD, &requests[7]);
    for (int i = 0; i < 4; i++) CALLS(MPI_Recv_init, in[i], ROOM, MPI_INT, MPI_ANY_SOURCE, i, WORLD, &requests[i]);
    for (int round = 0; round < 3; round++) {
        CALLS(MPI_Startall, 4, requests);
        CALLS(MPI_Barrier, WORLD);
        SENDS(4, other, MPI_Start, &requests[4]);
        for (int count = 2; count <= 4; count++) expect_peer("sent to", other, 4 * count);
        MOVES(36, 0, MPI_Startall, 3, &requests[5]);
        MOVES(0, 40, MPI_Waitall, 8, requests, statuses);
        CALLS(MPI_Waitall, 8, requests, MPI_STATUSES_IGNORE); /* they are inactive */
    }
    for (int i = 0; i < 8; i++) CALLS(MPI_Request_free, &requests[i]);
}

static void matched(void) {
    MPI_Message message;
    SENDS(8, other, MPI_Bsend, out, 2, MPI_INT, other, 0, WORLD);
    SENDS(28, other, MPI_Bsend, out, 7, MPI_INT, other, 1, WORLD);
    CALLS(MPI_Mprobe, MPI_ANY_SOURCE, 0, WORLD, &message, &status);
    MOVES(0, 8, MPI_Mrecv, in, ROOM, MPI_INT, &message, MPI_STATUS_IGNORE);
    do CALLS(MPI_Improbe, other, 1, WORLD, &flag, &message, &status);
    while (!flag);
    CALLS(MPI_Imrecv, in, ROOM, MPI_INT, &message, requests);
    MOVES(0, 28, MPI_Wait, requests, MPI_STATUS_IGNORE);
}

/* A type's holes are not sent, and it may be freed before its message arrives. */
static void derived_type(void) {
    MPI_Datatype every_third;
    MPI_Type_vector(4, 1, 3, MPI_INT, &every_third);
    MPI_Type_commit(&every_third);
    CALLS(MPI_Irecv, in, 5, every_third, other, 0, WORLD, requests);
    SENDS(32, other, MPI_Send, out, 2, every_third, other, 0, WORLD);
    MPI_Type_free(&every_third);
    MOVES(0, 32, MPI_Wait, requests, MPI_STATUS_IGNORE);
}

static void to_first_rank(MPI_Comm comm, int world_rank, int count) {
    SENDS(4 * count, world_rank, MPI_Isend, out, count, MPI_INT, 0, 0, comm, requests);
    int own, inter;
    MPI_Comm_rank(comm, &own);
    MPI_Comm_test_inter(comm, &inter);
    for (int i = 0; own == 0 && i < 2 - inter; i++) MOVES(0, 4 * count, MPI_Recv, in, ROOM, MPI_INT, MPI_ANY_SOURCE, 0, comm, &status);
    CALLS(MPI_Wait, requests, MPI_STATUS_IGNORE);
    CALLS(MPI_Comm_free, &comm);
}

/* Each communicator is apt to get the handle of the one before. */
static void peers_are_world_ranks(void) {
    MPI_Comm comm;
    to_first_rank(reversed_world(), 1, 11);
    CALLS(MPI_Comm_dup, WORLD, &comm);
    to_first_rank(comm, 0, 13);
    CALLS(MPI_Intercomm_create, MPI_COMM_SELF, 0, WORLD, other, 99, &comm);
    to_first_rank(comm, other, 17);
}

static void failures(void) {
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    CHECK(CALLS(MPI_Send, out, 1, MPI_INT, ranks + 5, 0, WORLD) != MPI_SUCCESS);
    CHECK(CALLS(MPI_Send, out, 1, MPI_DATATYPE_NULL, other, 0, WORLD) != MPI_SUCCESS);
}

int main(void) {
    static char buffer[4096];
    void *detached;
    init();
    other = 1 - rank;
    CALLS(MPI_Buffer_attach, buffer, sizeof buffer);
    blocking();
    nobody();
    send_modes();
    completions();
    persistent();
    matched();
    derived_type();
    peers_are_world_ranks();
    failures();
    CALLS(MPI_Buffer_detach, &detached, &(counter){0});
    return CALLS(MPI_Finalize);
}
