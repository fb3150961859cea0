/* The clock. A signal handler may call all of these but ticks. */
#ifndef STINT_CORE_CLOCK_H
#define STINT_CORE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

struct instant {
    uint64_t ticks, monotonic;
    int64_t unix_time;
};

extern bool clock_is_counter;

static inline uint64_t read_counter(void) {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t count;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
#else
    return 0;
#endif
}

uint64_t nanoseconds(clockid_t clock);
uint64_t ticks(void);
static inline uint64_t ticks_in_handler(void) { return clock_is_counter ? read_counter() : nanoseconds(CLOCK_MONOTONIC); }
void clock_choose(void);
struct instant clock_instant(void);
double clock_seconds_per_tick(struct instant since);

#endif
