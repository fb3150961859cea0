/* What stands behind stint.h's handles of timers and events. */
#ifndef STINT_CORE_TIMER_H
#define STINT_CORE_TIMER_H

#include <stdbool.h>
#include <stdint.h>

struct stint_timer {
    uint32_t id;
    /* What the hot path looks for: the id, or NO_KEY if the timer is disabled, counters
     * must be read, there is a trace or the clock is not the CPU's counter. So the hot path tests for none of these. */
    uint32_t key;
    bool disabled;
    bool allows_stray_stop; /* a start was skipped or cut short, so a stop without one is not the program's fault */
    /* The registry's lock guards the rest. */
    bool phase;
    bool unselected;       /* by the selection file */
    bool ends_with_caller; /* the program never stops it */
    bool has_mask;
    uint32_t mask; /* of group bits */
    const char *name, *type, *group, *full_name;
    uint64_t group_id;
};

#define NO_KEY UINT32_MAX

struct stint_event {
    uint32_t id, counter_kind; /* the kind is 0 unless it is a counter */
    const char *name;
    bool without_context; /* it is not also recorded under the name of each call path */
};

#endif
