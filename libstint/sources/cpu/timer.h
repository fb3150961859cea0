/* A timer raises the signal in the thread that started it. */
#ifndef STINT_CPU_TIMER_H
#define STINT_CPU_TIMER_H

#include "sources/cpu/phase.h"
#include "unwind/stacks.h"

struct clocks {
    uint64_t cpu, wall, user_ticks, kernel_ticks; /* nanoseconds */
    uint64_t waits;
};

struct sample_timer {
    bool running;
    bool refused; /* an event, by the kernel */
    bool fresh;   /* the event is the first, and has not fired */
    bool in_bursts; /* the thread has no event, and waits now and then */
    int timer;
    void *event;          /* its mapping, or null */
    uint64_t period, due; /* of the event, in CPU time */
    uint64_t cost;        /* of a recent signal, on average */
    uint64_t burst;       /* the CPU time between two waits, if it has lately waited often */
    uint32_t samples;
    uint32_t doubtful; /* samples that may have kept step with a periodic loop */
    uint32_t safe_waits; /* since the review, that cannot have made them do so */
    struct phase phase;
    struct clocks last, reviewed;
    struct weight user, kernel; /* what no sample has taken yet */
    uint64_t advance;           /* time that was sampled before it was known to have been spent */
    uint64_t ticks;             /* since the latest sample, without an event */
    uint32_t lost;              /* samples that fell due while the signal was blocked */
};

void timers_prepare(void);
bool timer_start(struct sample_timer *t);
void timer_stop(struct sample_timer *t);
void timer_note_cost(struct sample_timer *t, uint64_t cpu);
void timer_after_sleep(struct sample_timer *t, uint64_t deadline, uint64_t length);
/* Returns a weight of zero if this signal is no sample. */
struct weight timer_fired(struct sample_timer *t, bool by_event);

#endif
