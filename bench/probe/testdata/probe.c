/* Times a start and a stop, with eight siblings taking turns under one parent,
 * and two reads of the CPU's counter. Prints the nanoseconds of each, floor first, a round a line. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <stint.h>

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
    stint_timer *siblings[8];
    for (int i = 0; i < 8; i++) siblings[i] = stint_timer_new((char[]){(char)('a' + i), 0});

    STINT_SCOPE("parent");
    volatile uint64_t sink;
    while (rounds--) {
        long long began = nanoseconds();
        for (int i = 0; i < pairs; i++) {
            stint_start(siblings[i & 7]);
            stint_stop(siblings[i & 7]);
        }
        long long turned = nanoseconds();
        for (int i = 0; i < pairs; i++) {
            uint64_t first = read_counter();
            sink = read_counter() - first;
        }
        printf("%lld %lld\n", nanoseconds() - turned, turned - began);
    }
    (void)sink;
    return 0;
}
