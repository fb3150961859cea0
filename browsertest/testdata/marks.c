/* Two phases take turns, far faster than anyone looks. By the clock on either side of each
 * mark, it prints the least and the most that the share of "write" can have been. */
#include <perfometer.h>
#include <stdio.h>
#include <time.h>

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

static double spin(double seconds) {
    double began = now(), at = began;
    while (at < began + seconds) at = now();
    return at - began;
}

int main(void) {
    perfometer();
    double began = now(), evol = 0, write = 0;
    for (int step = 0; step < 1000; step++) {
        stint_mark("evol");
        evol += spin(150e-6);
        mark_perfometer(0x123456, "write");
        write += spin(50e-6);
    }
    stint_mark("default");
    double whole = now() - began;
    printf("%g %g\n", write / whole, 1 - evol / whole);
}
