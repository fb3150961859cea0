/* Work that takes a known CPU time, however fast or crowded the machine is. */
#include <time.h>

#define SEPARATE __attribute__((noinline))
/* Keeps the call before it from becoming a jump, which would take the caller off the stack. */
#define STAY() __asm__ volatile("")

static inline double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#define BUSY(seconds)                                                   \
    for (double until = cpu_seconds() + (seconds); cpu_seconds() < until;) \
        for (volatile int i = 0; i < 200000; i = i + 1) {}
