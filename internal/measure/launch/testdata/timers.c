/* Finishes five calls of "step" inside "solve", and then does as its argument says. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <stint.h>

static volatile sig_atomic_t signals;
static char *volatile memory;

static void count(int number) { signals += number == SIGUSR1; }

static void steps(int n) {
    for (int i = 0; i < n; i++) {
        stint_start(stint_timer_new("step"));
        stint_stop(stint_timer_new("step"));
    }
}

static void say_ready(void) {
    puts("ready");
    fflush(stdout);
}

static void await_end_of_input(void) {
    while (getchar() != EOF) continue;
}

int main(int argc, char **argv) {
    const char *how = argc > 1 ? argv[1] : "";
    stint_timer *solve = stint_timer_new("solve");
    stint_start(solve);
    steps(5);

    if (!strcmp(how, "crash")) raise(SIGSEGV);
    if (!strcmp(how, "grow")) {
        memset(memory = malloc(100 << 20), 1, 100 << 20);
        while (clock() < CLOCKS_PER_SEC / 10) continue;
        if (argc > 2) raise(SIGKILL);
    }
    if (!strcmp(how, "wait")) {
        signal(SIGUSR1, count);
        say_ready();
        await_end_of_input();
        steps(2);
        printf("%d signals\n", (int)signals);
    }
    if (!strcmp(how, "fork")) {
        if (fork() == 0) {
            steps(3);
            exit(0);
        }
        wait(NULL);
    }
    if (!strcmp(how, "exec")) execlp(argv[0], argv[0], (char *)NULL);
    for (int i = 0; !strcmp(how, "many") && i < 20000; i++) {
        char name[32];
        snprintf(name, sizeof name, "timer %d", i);
        stint_start(stint_timer_new(name));
        stint_stop(stint_timer_new(name));
    }
    stint_stop(solve);
    return 0;
}
