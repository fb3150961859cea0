/* The choice of a clock, and its calibration. */
#include "core/clock.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/sys.h"

bool clock_is_counter;

static uint64_t in_nanoseconds(struct timespec t) { return (uint64_t)t.tv_sec * 1000000000 + (uint64_t)t.tv_nsec; }

uint64_t nanoseconds(clockid_t clock) {
    struct timespec now = {0};
    sys(clock_gettime, clock, &now);
    return in_nanoseconds(now);
}

uint64_t ticks(void) {
    if (clock_is_counter) return read_counter();
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now); /* the C library's needs no system call */
    return in_nanoseconds(now);
}

/* Goes by the kernel's own choice: it gives up on a counter that drifts or differs between cores. */
void clock_choose(void) {
    char source[32] = "";
    int fd = sys_open("/sys/devices/system/clocksource/clocksource0/current_clocksource", O_RDONLY);
    if (fd < 0) return;
    if (sys(read, fd, source, sizeof source - 1) > 0 && read_counter() != 0)
        clock_is_counter = strcmp(source, "tsc\n") == 0 || strcmp(source, "arch_sys_counter\n") == 0;
    sys(close, fd);
}

/* Keeps the tightest of a few tries, as any one may be interrupted. */
struct instant clock_instant(void) {
    struct instant best = {.unix_time = (int64_t)nanoseconds(CLOCK_REALTIME)};
    if (!clock_is_counter) {
        best.ticks = best.monotonic = nanoseconds(CLOCK_MONOTONIC);
        return best;
    }
    uint64_t tightest = UINT64_MAX;
    for (int i = 0; i < 4; i++) {
        uint64_t before = read_counter(), monotonic = nanoseconds(CLOCK_MONOTONIC), gap = read_counter() - before;
        if (gap < tightest) {
            tightest = gap;
            best.ticks = before + gap / 2;
            best.monotonic = monotonic;
        }
    }
    return best;
}

double clock_seconds_per_tick(struct instant since) {
    enum { SHORTEST_BASE = 100000 };
    if (!clock_is_counter) return 1e-9;
    struct instant now = clock_instant();
    for (int tries = 0; now.monotonic - since.monotonic < SHORTEST_BASE && tries < 1000; tries++) now = clock_instant();
    return 1e-9 * (double)(now.monotonic - since.monotonic) / (double)(now.ticks - since.ticks);
}
