/* Warnings. Under `stint run` they go into the ledger, so that a thousand ranks print each once. */
#ifndef STINT_CORE_WARNING_H
#define STINT_CORE_WARNING_H

#include <stdbool.h>

enum { MAX_WARNING = 1024 };

/* Needs the lock, and opens no ledger. Code above process.c uses stint_rt_warn, which sees to both. */
void warning_write(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Returns true only the first time for each *given, which starts false. */
static inline bool is_first_warning(bool *given) { return !__atomic_exchange_n(given, true, __ATOMIC_RELAXED); }

#endif
