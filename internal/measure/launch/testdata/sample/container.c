/* Runs a command under a seccomp filter, as a container would. The first argument picks the filter. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "filter.h"

int main(int argc, char **argv) {
    if (argc < 3) return 2;
    if (strcmp(argv[1], "refuse-perf") == 0) filter_call(SYS_perf_event_open, SECCOMP_RET_ERRNO | EPERM);
    else if (strcmp(argv[1], "kill-perf") == 0) filter_call(SYS_perf_event_open, SECCOMP_RET_KILL_PROCESS);
    else if (strcmp(argv[1], "kill-timers") == 0) filter_call(SYS_timer_create, SECCOMP_RET_KILL_PROCESS);
    else if (strcmp(argv[1], "kill-reboot") == 0) filter_call(SYS_reboot, SECCOMP_RET_KILL_PROCESS);
    else if (strcmp(argv[1], "refuse-then-kill") == 0) filter_call(SYS_uname, SECCOMP_RET_ERRNO | EPERM), filter_call(SYS_timer_create, SECCOMP_RET_KILL_PROCESS);
    else if (strcmp(argv[1], "own-preload") == 0) putenv("LD_PRELOAD=libm.so.6"), filter_call(SYS_timer_create, SECCOMP_RET_KILL_PROCESS); /* a constant */
    else return 2;
    execvp(argv[2], argv + 2);
    return 1;
}
