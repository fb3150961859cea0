/* Timers around sampled code. With an argument, it waits in the last one to be killed. */
#include <stdio.h>
#include <unistd.h>

#include <stint.h>

#include "busy.h"

static stint_timer *solve_timer, *nap_timer;

SEPARATE void begin(stint_timer *timer) { stint_start(timer); STAY(); }
SEPARATE void kernel(void) { BUSY(0.1) }
SEPARATE void prepare(void) { BUSY(0.1) }

SEPARATE void solve(void) {
    begin(solve_timer);
    kernel();
    stint_stop(solve_timer);
    STAY();
}

SEPARATE void left(void) { solve(); STAY(); }
SEPARATE void right(void) { solve(); STAY(); }

int main(int argc, char **argv) {
    (void)argv;
    prepare();
    solve_timer = stint_timer_new("solve");
    nap_timer = stint_timer_new("nap");
    left();
    right();
    stint_start(nap_timer);
    usleep(50000);
    if (argc > 1) puts("ready"), fflush(stdout), pause();
    stint_stop(nap_timer);
    return 0;
}
