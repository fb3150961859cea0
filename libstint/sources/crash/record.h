/* Writes a fault and its stack into the ledger. */
#ifndef STINT_CRASH_RECORD_H
#define STINT_CRASH_RECORD_H

#include <signal.h>
#include <stdbool.h>

/* The signal is handled if it goes on to a handler of the program's, which may recover. */
void record_signal(const siginfo_t *info, ucontext_t *context, bool handled);
void record_exit(void);
void record_after_fork(void);
/* Reports whether the process has begun MPI or OpenSHMEM, and not ended it. */
bool job_is_cut_short(void);

#endif
