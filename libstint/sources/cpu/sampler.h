/* The source cpu samples each thread's stack while it runs. docs/sampling.md has the design.
 *
 * Nearly all of it runs in a signal handler that may have interrupted anything, so it
 * calls no other library, waits for no lock, and reads no address that it has not tested. */
#ifndef STINT_CPU_SAMPLER_H
#define STINT_CPU_SAMPLER_H

#include <signal.h>
#include <stdbool.h>

#include "core/compiler.h"

extern bool sampling_on;
#define sampling_is_on() LOAD(sampling_on)

/* Ends the sampling of all threads, for good. */
void sampling_stop(void);
void sampling_on_signal(int number, siginfo_t *info, void *context);
/* These concern the calling thread. */
void sampling_pause(void);
void sampling_resume(void);

#endif
