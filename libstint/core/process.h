/* The life of the measured process. */
#ifndef STINT_CORE_PROCESS_H
#define STINT_CORE_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

#include "core/compiler.h"

/* Runs the sources' load hooks, once. It is a constructor, but another library's may need it first. */
void process_load(void);
pid_t process_id(void);
/* It is false after vfork, when the memory is still the parent's. */
bool process_is_own(void);

/* Opens the ledger if this is the process's first measurement. Needs the lock. */
bool process_open(void);
/* Takes the lock and opens the ledger, or fails and leaves the lock free. */
bool process_lock(void);
/* Waits for the lock, but fails and leaves it free unless this process has a ledger already. */
bool process_lock_if_open(void);
/* The first, for a load hook, gathers what the second needs to open the ledger in a signal handler. Both need the lock. */
bool process_prepare_for_handler(void);
bool process_open_in_handler(void);

/* Records the end, and runs the sources' end hooks. */
void process_end(uint32_t ending);
/* Takes back the record, as the process goes on after all. */
void process_resume(void);
/* Records that the process is about to end its whole job. */
RUNTIME_API void stint_rt_abort(uint32_t ending, int code);

/* The C of N.C.T that this process asks for. */
uint32_t process_context(void);
/* These three need the lock, and the first two a ledger. The last is for a forked child that is no further context. */
void process_set_context(uint32_t context);
void process_set_node(int node);
void process_become_node(int node);
double process_seconds_per_tick(void);

/* Warns once for each *once, which starts false. The caller may have the lock. */
RUNTIME_API void stint_rt_warn(bool *once, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
