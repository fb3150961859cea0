/* Heat spreads along a ring of PEs, in three phases marked with pshmem.h.
 *
 *     oshcc phases.c -o phases $(stint config --cflags --libs)
 *     stint run -- oshrun -np 4 ./phases
 *
 * Like many older programs, it leaves shmem_finalize to the library. */
#include <shmem.h>
#include <stdio.h>

#include <pshmem.h>

enum { CELLS = 4096, ITERATIONS = 25 };

static double heat[2][CELLS + 2]; /* this step's and the next's, with a neighbor's cell at each end */
static double own_total, total, work[SHMEM_REDUCE_MIN_WRKDATA_SIZE + 1];
static long reduce_sync[SHMEM_REDUCE_SYNC_SIZE];

static void share_edges(double *cells) {
    int me = shmem_my_pe(), pes = shmem_n_pes();
    shmem_double_p(&cells[CELLS + 1], cells[1], (me + pes - 1) % pes);
    shmem_double_p(&cells[0], cells[CELLS], (me + 1) % pes);
}

int main(void) {
    shmem_init();
    unsigned setup = pshmem_create_event("Init phase", NULL);
    unsigned compute = pshmem_create_event("Compute phase", "%d");
    unsigned communicate = pshmem_create_event("Comm phase", NULL);

    pshmem_event_start(setup);
    for (int i = 0; i < SHMEM_REDUCE_SYNC_SIZE; i++) reduce_sync[i] = SHMEM_SYNC_VALUE;
    heat[0][1] = 100;
    share_edges(heat[0]);
    shmem_barrier_all();
    pshmem_event_end(setup);

    pshmem_event_start(compute, -1);
    for (int step = 0; step < ITERATIONS; step++) {
        pshmem_event_atomic(compute, step);
        double *now = heat[step % 2], *next = heat[1 - step % 2];
        for (int i = 1; i <= CELLS; i++) next[i] = (now[i - 1] + 2 * now[i] + now[i + 1]) / 4;
        share_edges(next);
        shmem_barrier_all();
    }
    pshmem_event_end(compute, -1);

    pshmem_event_start(communicate);
    for (int i = 1; i <= CELLS; i++) own_total += heat[ITERATIONS % 2][i];
    shmem_double_sum_to_all(&total, &own_total, 1, 0, 0, shmem_n_pes(), work, reduce_sync);
    shmem_barrier_all();
    pshmem_event_end(communicate);

    if (shmem_my_pe() == 0) printf("total heat %.1f\n", total);
    return 0;
}
