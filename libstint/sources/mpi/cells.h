/* The ledger's cells for pending operations. They are here, since the wrappers reach only what libstint exports. */
#ifndef STINT_MPI_CELLS_H
#define STINT_MPI_CELLS_H

#include "core/compiler.h"
#include "core/layout.h"

/* The calling thread's, or null until it first waits. */
RUNTIME_API extern THREAD_LOCAL struct awaited *stint_rt_awaited;

/* Hands out adjacent cells and the number of the first, or null once they would take too much room. */
RUNTIME_API void *stint_rt_pending_cells(uint32_t count, uint32_t *number);

#endif
