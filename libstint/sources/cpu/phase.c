/* Without a perf event only the tick can interrupt a thread, for any other signal might end a system call. No weighting
 * shows code that the tick never meets. So the loop must move against the tick: each of its sleeps ends late by a random
 * part of the step at which the two repeat. That comes out of its idle time, so its deadlines and its speed stay. */
#include "sources/cpu/phase.h"

#include <sched.h>
#include <time.h>

#include "core/sys.h"

enum { FINEST = 8, ALL_STEPS = (2 << FINEST) - 2, PERIODS_TO_BE_SURE = 4, MAX_MISTAKES = 20 };

/* Of a kth of the tick. A loop that drifts by more covers that step by itself, within so many periods. */
static bool is_multiple(uint64_t period, uint64_t tick, uint32_t k) {
    enum { PERIODS_TO_DRIFT = 128 };
    return (k * period + tick / PERIODS_TO_DRIFT) % tick <= 2 * tick / PERIODS_TO_DRIFT;
}

/* Returns the step, or 0 if the loop does not keep step. */
static uint64_t find_step(struct phase *p, uint64_t tick, uint64_t period) {
    for (uint32_t k = 1; k <= FINEST; k++) p->ruled_out |= (uint32_t)!is_multiple(period, tick, k) << k;
    if (p->ruled_out == ALL_STEPS) {
        p->mistakes += p->delay && p->mistakes < MAX_MISTAKES; /* the delay may have moved the next deadline */
        p->ruled_out = p->streak = 0;
    }
    return ++p->streak > (uint32_t)PERIODS_TO_BE_SURE << p->mistakes ? tick / (uint64_t)__builtin_ctz(~p->ruled_out & ALL_STEPS) : 0;
}

static bool is_real_time(void) {
    long policy = sys(sched_getscheduler, 0) & ~SCHED_RESET_ON_FORK;
    return policy != SCHED_OTHER && policy != SCHED_BATCH && policy != SCHED_IDLE;
}

static uint64_t scramble(uint64_t x) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    x *= odd;
    return (x ^ x >> 32) * odd >> 32;
}

uint32_t phase_after_sleep(struct phase *p, uint64_t tick, uint64_t deadline, uint64_t length) {
    uint64_t step = find_step(p, tick, deadline - p->deadline), idle = length + p->delay;
    p->deadline = deadline;
    p->delay = 0;
    if (!step) return 1;
    if (idle < step + step / 4 || is_real_time()) return 0;
    p->delay = scramble(deadline) % step;
    sys(nanosleep, &(struct timespec){.tv_nsec = (long)p->delay}, NULL);
    return 2;
}
