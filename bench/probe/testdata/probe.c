/* Times a start and a stop, with eight siblings taking turns under one parent,
 * and two reads of the CPU's counter. Prints the nanoseconds of each, floor first, a round a line. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#if defined(WITH_GPTL)
#include <gptl.h>
typedef struct { const char *name; int handle; } timer;
#define initialize() (GPTLsetutr(GPTLnanotime), GPTLinitialize())
#define create(t, text) ((t).name = (text), (t).handle = 0)
#define start(t) GPTLstart_handle((t).name, &(t).handle)
#define stop(t) GPTLstop_handle((t).name, &(t).handle)
#elif defined(WITH_TAU)
#define PROFILING_ON
#include <TAU.h>
typedef void *timer;
#define initialize() TAU_PROFILE_SET_NODE(0)
#define create(t, text) do { (t) = NULL; TAU_PROFILE_CREATE_TIMER(t, text, "", TAU_USER); } while (0)
#define start(t) TAU_PROFILE_START(t)
#define stop(t) TAU_PROFILE_STOP(t)
#else
#include <stint.h>
typedef stint_timer *timer;
#define initialize()
#define create(t, text) ((t) = stint_timer_new(text))
#define start(t) stint_start(t)
#define stop(t) stint_stop(t)
#endif

#if defined(__x86_64__)
#define read_counter() __builtin_ia32_rdtsc()
#else
#define read_counter() __extension__({ uint64_t count; __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count)); count; })
#endif

static long long nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    int rounds = atoi(argv[1]), pairs = atoi(argv[2]);
    static const char *const names[8] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    timer parent, siblings[8];
    initialize();
    create(parent, "parent");
    for (int i = 0; i < 8; i++) create(siblings[i], names[i]);

    start(parent);
    volatile uint64_t sink;
    while (rounds--) {
        long long began = nanoseconds();
        for (int i = 0; i < pairs; i++) {
            start(siblings[i & 7]);
            stop(siblings[i & 7]);
        }
        long long turned = nanoseconds();
        for (int i = 0; i < pairs; i++) {
            uint64_t first = read_counter();
            sink = read_counter() - first;
        }
        printf("%lld %lld\n", nanoseconds() - turned, turned - began);
    }
    stop(parent);
    (void)sink;
    return 0;
}
