/* Runs loops on a clock of its own, and checks what the delays of their sleeps do to them. */
#include "sources/cpu/phase.h"

#include <assert.h>

enum { MICRO = 1000, MILLI = 1000 * MICRO, ROUNDS = 1000, LATENCY = 50 * MICRO, EVERY = 5 };

struct loop {
    bool makes_up; /* it sleeps until a deadline, and not for a fixed time */
    uint64_t period, work, more_work; /* the last in every fifth round */
};

struct outcome {
    uint64_t delays, longest_delay, missed;
    unsigned eighths; /* bit k: a round has begun in the kth eighth of a tick */
};

static struct outcome run(struct loop loop, uint64_t tick) {
    struct phase phase = {0};
    struct outcome o = {0};
    uint64_t now = 123456789, deadline = now, cpu = 0;
    for (int round = 0; round < ROUNDS; round++) {
        deadline = loop.makes_up ? deadline + loop.period : now + loop.period - loop.work - LATENCY;
        o.missed += deadline < now;
        phase_after_sleep(&phase, tick, deadline, deadline > now ? deadline - now : 0, cpu);
        if (deadline > now) now = deadline + LATENCY;
        now += phase.delay, o.delays += phase.delay, o.eighths |= 1u << now % tick * 8 / tick;
        if (phase.delay > o.longest_delay) o.longest_delay = phase.delay;
        uint64_t work = loop.work + (round % EVERY ? 0 : loop.more_work);
        now += work, cpu += work;
    }
    return o;
}

int main(void) {
    const uint64_t ticks[] = {MILLI, 3333333, 4 * MILLI, 10 * MILLI};
    for (int i = 0; i < 4; i++) {
        uint64_t tick = ticks[i], period = 20 * MILLI;
        struct outcome paced = run((struct loop){true, period, 4 * MILLI, 0}, tick);
        assert(paced.eighths == 0xff && paced.longest_delay < tick && !paced.missed);
        /* Each delay lengthens this one. */
        assert(run((struct loop){false, period, 4 * MILLI, 0}, tick).delays < tick / 4);
        assert(!run((struct loop){true, period, 4 * MILLI, 15500 * MICRO}, tick).missed);
        assert(!run((struct loop){true, period, 20 * MICRO, 0}, tick).delays);
        assert(!run((struct loop){true, period + tick / 19, 4 * MILLI, 0}, tick).delays);
    }
}
