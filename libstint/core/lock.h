/* The one lock, which guards all but the lanes. It hides everything from the sources, since its holder does stint's own work. */
#ifndef STINT_CORE_LOCK_H
#define STINT_CORE_LOCK_H

#include <stdbool.h>

/* lock() fails if this thread has the lock already, which happens when a signal handler or an
 * instrumented malloc calls back in. It also fails if another thread keeps the lock for seconds. */
bool lock(void);
/* Waits for as long as it takes. */
bool lock_patiently(void);
void unlock(void);
/* For a signal handler, which would rather lose a record than wait. */
bool lock_briefly(void);
void unlock_briefly(void);
/* Makes this thread's lock_briefly wait as long as lock does, while it runs a handler's code outside a handler. */
void lock_be_patient(bool patient);
bool holds_lock(void);

#endif
