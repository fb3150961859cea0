#include "sources/mpi/cells.h"

#include "core/ledger.h"
#include "core/lock.h"
#include "core/memory.h"
#include "core/process.h"

enum { MAX_CELLS = (1 << 20) / CELL_SIZE };

THREAD_LOCAL struct awaited *stint_rt_awaited;

/* The records of threads that have ended. */
static struct spare {
    struct awaited *awaited;
    struct spare *next;
} *spares;

void *stint_rt_pending_cell(uint32_t *number) {
    static uint32_t taken;
    if (LOAD(taken) >= MAX_CELLS || !process_lock_if_open()) return NULL;
    STORE(taken, taken + 1);
    void *cell = ledger_allocate(1, number);
    unlock();
    return cell;
}

struct awaited *stint_rt_first_awaited(void) {
    if (!process_lock_if_open()) return NULL;
    uint32_t number;
    struct spare *spare = spares;
    struct awaited *awaited = spare ? spare->awaited : (struct awaited *)ledger_allocate(AWAITED_CELLS, &number);
    if (spare) spares = spare->next, memory_free(spare);
    unlock();
    if (awaited) PUBLISH(awaited->kind, KIND_AWAITED);
    return stint_rt_awaited = awaited;
}

void awaited_end_thread(void) {
    if (!stint_rt_awaited || !lock()) return;
    struct spare *spare = memory_new(sizeof *spare);
    if (spare) *spare = (struct spare){stint_rt_awaited, spares}, spares = spare;
    STORE(stint_rt_awaited->node, 0); /* another thread may take over the lane */
    stint_rt_awaited = NULL;
    unlock();
}

void awaited_after_fork(void) { stint_rt_awaited = NULL, spares = NULL; }
