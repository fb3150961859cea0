/* Prints what a process inherits. With arguments, it first makes all of that unusual, and runs them instead. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void lower(int resource, rlim_t by) {
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max - by;
    setrlimit(resource, &limit);
}

int main(int argc, char **argv) {
    if (argc > 1) {
        sigset_t blocked;
        sigemptyset(&blocked);
        for (int sig = 1; sig < NSIG; sig++) {
            if (sig != SIGURG && sig % 3 != 0) signal(sig, SIG_IGN);
            if (sig % 2 == 0) sigaddset(&blocked, sig);
        }
        sigprocmask(SIG_SETMASK, &blocked, NULL);
        lower(RLIMIT_NOFILE, 100);
        lower(RLIMIT_NPROC, 100);
        dup2(1, 7);
        dup2(open("/", O_RDONLY), 40);
        close(0);
        execvp(argv[1], argv + 1);
        return 1;
    }
    for (int fd = 0; fd < 64; fd++)
        if (fcntl(fd, F_GETFD) >= 0) printf("descriptor %d\n", fd);
    char line[256];
    for (FILE *status = fopen("/proc/self/status", "r"); fgets(line, sizeof line, status);)
        if (!strncmp(line, "SigBlk", 6) || !strncmp(line, "SigIgn", 6)) fputs(line, stdout);
    for (FILE *limits = fopen("/proc/self/limits", "r"); fgets(line, sizeof line, limits);) fputs(line, stdout);
    return 0;
}
