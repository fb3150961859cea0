/* Without a perf event only the tick can interrupt a thread, for any other signal might end a system call. No weighting
 * shows code that the tick never meets. So the loop must move against the tick: each of its sleeps ends late by a random
 * part of the step at which the two repeat. That comes out of its idle time, so its deadlines and its speed stay.
 *
 * A loop that sleeps for a fixed time can look the same, but would never make up for a delay. So the first delays are
 * trials, not much longer than the kernel's own slack, and each that moves a deadline doubles the time until the next. */
#include "sources/cpu/phase.h"

enum { FINEST = 8, ALL_STEPS = (2 << FINEST) - 2, PERIODS_TO_BE_SURE = 6, TRIALS = 2, TRIALS_A_TICK = 32, MAX_MISTAKES = 20 };

/* A loop that works for less than one part in so many is left alone. It is probably there to be punctual. */
enum { MOSTLY_IDLE = 50 };

/* Of a kth of the tick. A loop that drifts by more covers that step by itself, within so many periods. */
static bool is_multiple(uint64_t period, uint64_t tick, uint32_t k) {
    enum { PERIODS_TO_DRIFT = 128 };
    return (k * period + tick / PERIODS_TO_DRIFT) % tick <= 2 * tick / PERIODS_TO_DRIFT;
}

static void note_period(struct phase *p, uint64_t tick, uint64_t period, uint64_t work) {
    for (uint32_t k = 1; k <= FINEST; k++) p->ruled_out |= (uint32_t)!is_multiple(period, tick, k) << k;
    p->streak++;
    if (work > p->longest_work) p->longest_work = work;
    if (p->ruled_out != ALL_STEPS) return;
    p->mistakes += p->delay && p->mistakes < MAX_MISTAKES; /* the delay may have moved the next deadline */
    p->longest_work = p->ruled_out = p->streak = p->delays = 0;
}

static uint64_t scramble(uint64_t x) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    x *= odd;
    return (x ^ x >> 32) * odd >> 32;
}

bool phase_after_sleep(struct phase *p, uint64_t tick, uint64_t deadline, uint64_t length, uint64_t cpu) {
    uint64_t period = deadline - p->deadline, idle = length + p->delay;
    note_period(p, tick, period, cpu - p->cpu);
    p->deadline = deadline, p->cpu = cpu, p->delay = 0;
    if (p->streak <= (uint32_t)PERIODS_TO_BE_SURE << p->mistakes) return false;
    uint64_t step = tick / (uint64_t)__builtin_ctz(~p->ruled_out & ALL_STEPS), room = step + step / 4;
    if (idle >= room && p->longest_work + room <= period && p->longest_work >= period / MOSTLY_IDLE)
        p->delay = ++p->delays <= TRIALS ? tick / TRIALS_A_TICK : scramble(deadline) % step;
    return true;
}
