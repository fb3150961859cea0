/* Each thread's sampler, which takes its stack when its timer fires. */
#ifndef STINT_CPU_SAMPLER_H
#define STINT_CPU_SAMPLER_H

#include <signal.h>

#include "core/lane.h"

extern bool sampling_on;
#define sampling_is_on() LOAD(sampling_on)
/* Ends the sampling of all threads, for good. */
void sampling_stop(void);

enum { HANDLER_NEEDS = 3 << 10 }; /* of the stack */

/* Its memory passes with a sampler from one thread to a later one. */
struct signal_stack {
    void *memory;
    size_t size;
};

/* The rest concerns the calling thread. */

/* Gives it a sampler, and returns that one's signal stack, or null. */
struct signal_stack *sampler_attach(uint32_t thread);
void sampler_start(void);
void sampler_pause(void);
void sampler_resume(void);
/* Stops its sampler and returns that, or null. No other thread gets it until it is recycled. */
struct sampler *sampler_detach(void);
void sampler_recycle(struct sampler *s);
/* Reports whether it has a sampler, which must then be started again. */
bool sampler_after_fork(void);

/* Takes a signal that is ours. */
void sampler_on_signal(const siginfo_t *info, const ucontext_t *context);
/* Records the stack from which a call path's timer was first started. */
void sampler_record_origin(const struct node *n);
void sampler_after_sleep(uint64_t deadline, uint64_t length);
void sampler_purge(void);

#endif
