/* The timers that a selective instrumentation file leaves in. Both functions need the lock. */
#ifndef STINT_CORE_SELECTION_H
#define STINT_CORE_SELECTION_H

#include <stdbool.h>

/* Returns why the file cannot be used, or null. */
const char *selection_read(const char *file);
bool selection_allows(const char *timer_name);

#endif
