/* For 2 ranks: what MPI 4 added, but for large counts and persistent collectives. */
#include "expect_mpi.h"

static int out[64], in[64];

/* Returns all ranks in reverse order, so that each finds the other under its own number. */
static MPI_Comm open_session(MPI_Session *session) {
    MPI_Group world, reversed;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session);
    MPI_Group_from_session_pset(*session, "mpi://WORLD", &world);
    MPI_Group_rank(world, &rank);
    if (!expected) begin_expecting(rank, 2);
    expect_call("MPI_Session_init", 0, 0);
    MPI_Group_incl(world, 2, (int[]){1, 0}, &reversed);
    CALLS(MPI_Comm_create_from_group, reversed, "reversed", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&world);
    MPI_Group_free(&reversed);
    return comm;
}

static void close_session(MPI_Session *session, MPI_Comm *comm) {
    CALLS(MPI_Comm_free, comm);
    CALLS(MPI_Session_finalize, session);
}

static void exchange(MPI_Comm comm) {
    MPI_Request request;
#ifdef OPEN_MPI
    const int told = 1;
#else
    const int told = 0; /* the status is that of some earlier request */
#endif
    SENDS(12, !rank, MPI_Isendrecv, out, 3, MPI_INT, rank, 0, in, 64, MPI_INT, rank, 0, comm, &request);
    MOVES(0, 12 * told, MPI_Wait, &request, MPI_STATUS_IGNORE);
    SENDS(20, !rank, MPI_Isendrecv_replace, in, 5, MPI_INT, rank, 1, rank, 1, comm, &request);
    MOVES(0, 20 * told, MPI_Waitall, 1, &request, (MPI_Status[1]){0});
}

static void partitioned(MPI_Comm comm) {
    MPI_Request request;
    if (rank == 0)
        CALLS(MPI_Psend_init, out, 4, 5, MPI_INT, rank, 2, comm, MPI_INFO_NULL, &request);
    else
        CALLS(MPI_Precv_init, in, 4, 5, MPI_INT, rank, 2, comm, MPI_INFO_NULL, &request);
    for (int round = 0; round < 2; round++) {
        if (rank == 0) {
            SENDS(80, 1, MPI_Start, &request);
            CALLS(MPI_Pready, 0, request);
            CALLS(MPI_Pready_range, 1, 2, request);
            CALLS(MPI_Pready_list, 1, (int[]){3}, request);
        } else {
            CALLS(MPI_Start, &request);
            CALLS(MPI_Parrived, request, 0, &(int){0});
        }
        MOVES(0, 80 * rank, MPI_Wait, &request, MPI_STATUS_IGNORE);
    }
    CALLS(MPI_Request_free, &request);
}

static void duplicate(MPI_Comm comm) {
    MPI_Comm copy;
    MPI_Request request;
    CALLS(MPI_Comm_idup_with_info, comm, MPI_INFO_NULL, &copy, &request);
    CALLS(MPI_Wait, &request, MPI_STATUS_IGNORE);
    exchange(copy);
    CALLS(MPI_Comm_free, &copy);
}

#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
static void buffered(MPI_Comm comm) {
    static char buffer[4096];
    MPI_Request request;
    CALLS(MPI_Comm_attach_buffer, comm, buffer, sizeof buffer);
    CALLS(MPI_Irecv, in, 64, MPI_INT, rank, 3, comm, &request);
    SENDS(28, !rank, MPI_Bsend, out, 7, MPI_INT, rank, 3, comm);
    CALLS(MPI_Comm_flush_buffer, comm);
    CALLS(MPI_Request_get_status_all, 1, &request, &(int){0}, (MPI_Status[1]){0});
    MOVES(0, 28, MPI_Wait, &request, MPI_STATUS_IGNORE);
    CALLS(MPI_Comm_detach_buffer, comm, &(void *){0}, &(counter){0});
}
#else
#define buffered(comm)
#endif

int main(void) {
    MPI_Session first, second;
    MPI_Comm comm = open_session(&first);
    exchange(comm);
#ifdef OPEN_MPI /* whose partitioned calls crash with sessions alone */
    CALLS(MPI_Init, NULL, NULL);
    partitioned(comm);
    CALLS(MPI_Finalize);
#else
    partitioned(comm);
#endif
    buffered(comm);
    MPI_Comm later = open_session(&second);
    close_session(&first, &comm);
    duplicate(later);
    close_session(&second, &later);
}
