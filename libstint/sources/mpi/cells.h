/* The ledger's cells for pending operations. They are here, since the wrappers reach only what libstint exports. */
#ifndef STINT_MPI_CELLS_H
#define STINT_MPI_CELLS_H

#include "core/compiler.h"
#include "core/layout.h"

/* The calling thread's, or null until it first waits. */
RUNTIME_API extern THREAD_LOCAL struct awaited *stint_rt_awaited;
/* Gives it one, or returns null. */
RUNTIME_API struct awaited *stint_rt_first_awaited(void);
void awaited_end_thread(void);
void awaited_after_fork(void);

/* Hands out a cell and its number, or null once such cells would take too much room. */
RUNTIME_API void *stint_rt_pending_cell(uint32_t *number);

#endif
