/* For 3 PEs: each row of the table, in some of its types. With an argument, PE 1 ends the job. */
#include <shmem.h>

#include "expect.h"

static long longs[64], counter, flag, lock, local[64] = {5};
static long double wide;
static float narrow;
static int next;

static void puts_and_gets(void) {
    shmem_ctx_t context;
    CHECK(CALLS(shmem_ctx_create, 0, &context) == 0);
    SENDS(24, next, shmem_long_put, longs, local, 3, next);
    SENDS(6, next, shmem_ctx_short_put_nbi, context, (short *)(longs + 8), (short *)local, 3, next);
    SENDS(8, next, shmem_int_iput, (int *)(longs + 12), (int *)local, 2, 3, 2, next);
    SENDS(32, next, shmem_put128, longs + 16, local, 2, next);
    SENDS(4, next, shmem_iput16, longs + 20, local, 2, 2, 2, next);
    SENDS(7, rank, shmem_putmem_nbi, longs + 24, local, 7, rank);
    SENDS(sizeof wide, next, shmem_longdouble_p, &wide, 1.25L, next);
    SENDS(4, next, shmem_ctx_float_p, context, &narrow, 2.5f, next);
    CALLS(shmem_fence);
    CALLS(shmem_ctx_quiet, context);
    CALLS(shmem_barrier_all);
    CHECK(longs[0] == 5);

    CHECK(FETCHES(sizeof wide, next, shmem_longdouble_g, &wide, next) == 1.25L);
    CHECK(FETCHES(4, next, shmem_ctx_float_g, context, &narrow, next) == 2.5f);
    FETCHES(40, next, shmem_double_get, (double *)local, (double *)longs, 5, next);
    FETCHES(3, next, shmem_uint8_iget, (uint8_t *)local, (uint8_t *)longs, 2, 2, 3, next);
    FETCHES(12, next, shmem_get32_nbi, local + 8, longs, 3, next);
    FETCHES(16, next, shmem_iget64, local + 16, longs, 1, 2, 2, next);
    FETCHES(9, 0, shmem_ctx_getmem, context, local + 24, longs, 9, 0);
    CALLS(shmem_quiet);
    CALLS(shmem_ctx_destroy, context);
}

static void atomics(void) {
    SENDS(8, next, shmem_long_atomic_set, &counter, 10, next);
    CALLS(shmem_quiet);
    SENDS(8, next, shmem_long_inc, &counter, next);
    SENDS(8, next, shmem_ulong_atomic_or, (unsigned long *)&counter, 4, next);
    CALLS(shmem_quiet);
    CHECK(EXCHANGES(8, 8, next, shmem_long_atomic_fetch_add, &counter, 5, next) == 15);
    CHECK(EXCHANGES(8, 8, next, shmem_long_finc, &counter, next) == 20);
    CHECK(EXCHANGES(8, 8, next, shmem_ctx_long_atomic_compare_swap, SHMEM_CTX_DEFAULT, &counter, 21, 3, next) == 21);
    CHECK(EXCHANGES(8, 8, next, shmem_uint64_atomic_fetch_xor, (uint64_t *)&counter, 1, next) == 3);
    CHECK(FETCHES(8, next, shmem_long_atomic_fetch, &counter, next) == 2);
}

/* The library makes its locks and barriers of the calls above, which must not show. */
static void waiting(void) {
    SENDS(8, next, shmem_long_p, &flag, 1, next);
    CALLS(shmem_long_wait_until, &flag, SHMEM_CMP_EQ, 1);
    CALLS(shmem_long_wait, &flag, 0);
    CHECK(CALLS(shmem_long_test, &flag, SHMEM_CMP_EQ, 1));
    CALLS(shmem_set_lock, &lock);
    CALLS(shmem_clear_lock, &lock);
    CALLS(shmem_sync_all);
}

static long *fresh_sync(void) {
    static long sync[SHMEM_SYNC_SIZE];
    CALLS(shmem_barrier_all);
    for (int i = 0; i < SHMEM_SYNC_SIZE; i++) sync[i] = SHMEM_SYNC_VALUE;
    CALLS(shmem_barrier_all);
    return sync;
}

static void collectives(void) {
    long *to = CALLS(shmem_malloc, 512), *from = CALLS(shmem_calloc, 64, 8), *work = CALLS(shmalloc, 64), *sync = fresh_sync();
    expect_event("Symmetric heap bytes allocated", 512);
    expect_event("Symmetric heap bytes allocated", 512);
    expect_event("Symmetric heap bytes allocated", 64);
    /* The set is PEs 0 and 2, and its second is the root. */
    if (rank != 1) MOVES(rank == 2 ? 20 : 0, rank == 2 ? 0 : 20, shmem_broadcast32, to, from, 5, 1, 0, 1, 2, sync);
    MOVES(8 + 8 * rank, 0, shmem_collect64, to, from, 1 + rank, 0, 0, 3, fresh_sync());
    MOVES(8, 24, shmem_fcollect32, to, from, 2, 0, 0, 3, fresh_sync());
    MOVES(48, 48, shmem_alltoall64, to, from, 2, 0, 0, 3, fresh_sync());
    MOVES(12, 12, shmem_alltoalls32, to, from, 2, 2, 1, 0, 0, 3, fresh_sync());
    MOVES(6, 6, shmem_short_xor_to_all, (short *)to, (short *)from, 3, 0, 0, 3, (short *)work, fresh_sync());
    from[0] = rank + 1;
    MOVES(16, 16, shmem_long_sum_to_all, to, from, 2, 0, 0, 3, work, fresh_sync());
    CHECK(to[0] == 6);
    CALLS(shmem_barrier, 0, 0, 3, fresh_sync());
    CALLS(shmem_free, to);
    CALLS(shfree, work);
}

int main(int argc, char **argv) {
    (void)argv;
    shmem_init();
    begin_expecting(shmem_my_pe(), shmem_n_pes());
    expect_call("shmem_init", 0, 0);
    if (argc > 1 && rank == 1) shmem_global_exit(3);
    next = (rank + 1) % ranks;
    puts_and_gets();
    atomics();
    waiting();
    collectives();
    CALLS(shmem_finalize);
}
