/* The beginning and the end of threads. */
#ifndef STINT_CORE_THREAD_H
#define STINT_CORE_THREAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void thread_prepare(void);

/* A source calls this from its load hook, to have thread_begin called in each new thread, and thread_end in this one too. */
bool threads_follow(void);
/* Is called by the creator of a thread. Returns the thread's number, or 0 if no source follows threads. */
uint32_t thread_take_number(void);
/* Is called by a new thread that has a number. */
void thread_begin(uint32_t number, size_t stack_size);

/* These need the lock, and the first two a ledger. */
void thread_open_main(uint64_t started);
/* Gives the calling thread's lane its tree. */
void thread_open_lane(void);
void thread_after_fork(void);

#endif
