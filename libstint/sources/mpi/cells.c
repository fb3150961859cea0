#include "sources/mpi/cells.h"

#include "core/ledger.h"
#include "core/lock.h"
#include "core/process.h"

enum { MAX_CELLS = (1 << 20) / CELL_SIZE };

THREAD_LOCAL struct awaited *stint_rt_awaited;

void *stint_rt_pending_cells(uint32_t count, uint32_t *number) {
    static uint32_t taken;
    if (LOAD(taken) >= MAX_CELLS || !process_lock_if_open()) return NULL;
    STORE(taken, taken + count);
    void *cells = ledger_allocate(count, number);
    unlock();
    return cells;
}
