/* What the generated wrappers call. docs/openshmem.md says what each kind of call counts.
 *
 * OpenSHMEM's calls take C's own types and a context, which is a pointer in every
 * implementation. So these wrappers need neither shmem.h nor oshcc. */
#ifndef STINT_SHMEM_WRAPPERS_CALL_H
#define STINT_SHMEM_WRAPPERS_CALL_H

#include "interpose/wrappers/messages.h"
#include "interpose/wrappers/wrap.h"

typedef void *shmem_ctx_t;

void call_begin(struct timing *call, struct call_timer *timer);
void call_end(struct timing *call);

void count_allocation(struct timing *call, const void *memory, uint64_t bytes);
void count_put(struct timing *call, uint64_t bytes, int pe);
void count_get(struct timing *call, uint64_t bytes, int pe);
void count_exchange(struct timing *call, uint64_t bytes, int pe);
void count_broadcast(struct timing *call, uint64_t bytes, int root_pe);
void count_symmetric(struct timing *call, enum size_event event, uint64_t bytes);

void job_prepare(find_function *find);
void job_began(void);
void job_ending(void);

#endif
