/* Keeps a loop that sleeps until regular deadlines from meeting the kernel's tick always at the same place. */
#ifndef STINT_CPU_PHASE_H
#define STINT_CPU_PHASE_H

#include <stdbool.h>
#include <stdint.h>

struct phase {
    uint64_t deadline, delay; /* of the latest sleep */
    uint32_t ruled_out;       /* bit k: the recent periods were no multiples of a kth of the tick */
    uint32_t streak;          /* the number of those periods */
    uint32_t mistakes;
};

/* Follows a sleep of that length, and may prolong it. Returns how many of the thread's waits are thereby
 * known not to keep step with the tick. All times are nanoseconds. */
uint32_t phase_after_sleep(struct phase *p, uint64_t tick, uint64_t deadline, uint64_t length);

#endif
