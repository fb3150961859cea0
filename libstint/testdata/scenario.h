/* A test program is a set of scenarios, of which its argument names one. */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include <stint.h>

#define SCENARIO(name, function) \
    if (argc == 2 && strcmp(argv[1], name) == 0) return function(), 0

static inline stint_timer *start(const char *name) {
    stint_timer *timer = stint_timer_new(name);
    stint_start(timer);
    return timer;
}

static inline void tick(const char *name) { stint_stop(start(name)); }
