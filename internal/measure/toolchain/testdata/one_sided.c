/* For 2 ranks. The window's ranks are the world's in reverse, so each rank's target has its own number. */
#include "expect_mpi.h"

int main(void) {
    init();
    int *exposed, out[8] = {7}, in[8], other = 1 - rank;
    MPI_Win win;
    MPI_Request request;
    MPI_Comm comm = reversed_world();
    CALLS(MPI_Win_allocate, 64 * sizeof(int), sizeof(int), MPI_INFO_NULL, comm, &exposed, &win);

    CALLS(MPI_Win_fence, 0, win);
    SENDS(32, other, MPI_Put, out, 8, MPI_INT, rank, 0, 8, MPI_INT, win);
    FETCHES(12, other, MPI_Get, in, 3, MPI_INT, rank, 8, 3, MPI_INT, win);
    SENDS(8, other, MPI_Accumulate, out, 2, MPI_INT, rank, 16, 2, MPI_INT, MPI_SUM, win);
    CALLS(MPI_Put, out, 8, MPI_INT, MPI_PROC_NULL, 0, 8, MPI_INT, win);
    CALLS(MPI_Win_fence, MPI_MODE_NOSUCCEED, win);
    CHECK(exposed[0] == 7);

    CALLS(MPI_Win_lock, MPI_LOCK_SHARED, rank, 0, win);
    EXCHANGES(20, 20, other, MPI_Get_accumulate, out, 5, MPI_INT, in, 5, MPI_INT, rank, 8, 5, MPI_INT, MPI_SUM, win);
    CALLS(MPI_Win_flush, rank, win);
    EXCHANGES(4, 4, other, MPI_Fetch_and_op, out, in, MPI_INT, rank, 24, MPI_SUM, win);
    FETCHES(4, other, MPI_Fetch_and_op, NULL, in + 1, MPI_INT, rank, 25, MPI_NO_OP, win);
    EXCHANGES(8, 4, other, MPI_Compare_and_swap, out, out + 1, in + 2, MPI_INT, rank, 26, win);
    CALLS(MPI_Win_unlock, rank, win);

    CALLS(MPI_Win_lock_all, 0, win);
    SENDS(4, other, MPI_Rput, out, 1, MPI_INT, rank, 32, 1, MPI_INT, win, &request);
    CALLS(MPI_Wait, &request, MPI_STATUS_IGNORE);
    FETCHES(24, rank, MPI_Rget, in, 6, MPI_INT, other, 40, 6, MPI_INT, win, &request);
    CALLS(MPI_Wait, &request, MPI_STATUS_IGNORE);
    SENDS(28, other, MPI_Raccumulate, out, 7, MPI_INT, rank, 48, 7, MPI_INT, MPI_MAX, win, &request);
    CALLS(MPI_Wait, &request, MPI_STATUS_IGNORE);
    FETCHES(8, other, MPI_Rget_accumulate, NULL, 0, MPI_INT, in, 2, MPI_INT, rank, 56, 2, MPI_INT, MPI_NO_OP, win, &request);
    CALLS(MPI_Wait, &request, MPI_STATUS_IGNORE);
    CALLS(MPI_Win_unlock_all, win);
    CALLS(MPI_Win_free, &win);

    /* This one is apt to get the same handle. */
    CALLS(MPI_Win_allocate, sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &exposed, &win);
    CALLS(MPI_Win_fence, 0, win);
    SENDS(4, rank, MPI_Put, out, 1, MPI_INT, rank, 0, 1, MPI_INT, win);
    CALLS(MPI_Win_fence, MPI_MODE_NOSUCCEED, win);
    CALLS(MPI_Win_free, &win);
    return CALLS(MPI_Finalize);
}
