/* Keeps a loop that sleeps until regular deadlines from meeting the kernel's tick always at the same place. */
#ifndef STINT_CPU_PHASE_H
#define STINT_CPU_PHASE_H

#include <stdbool.h>
#include <stdint.h>

/* All times are nanoseconds. */
struct phase {
    uint64_t deadline, cpu, delay; /* of the latest sleep */
    uint32_t ruled_out;            /* bit k: the recent periods were no multiples of a kth of the tick */
    uint32_t streak, delays;       /* the number of those periods, and of the delays in them */
    uint64_t longest_work;         /* the CPU time of the busiest of them */
    uint32_t mistakes;
};

/* Follows a sleep of that length, after which the thread's CPU clock shows cpu. Reports whether the loop keeps
 * step with the tick, and sets the delay by which this sleep may end late. */
bool phase_after_sleep(struct phase *p, uint64_t tick, uint64_t deadline, uint64_t length, uint64_t cpu);

#endif
