/* Threads, one after another, and a forked child each call two nested timers so many times. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stint.h"

static int calls;

static void *work(void *unused) {
    stint_timer *outer = stint_timer_new("outer"), *inner = stint_timer_new("inner");
    for (int i = 0; i < calls; i++) stint_start(outer), stint_start(inner), stint_stop(inner), stint_stop(outer);
    return unused;
}

int main(int argc, char **argv) {
    calls = atoi(argv[argc - 1]);
    work(NULL);
    for (int i = 0; i < 3; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, work, NULL);
        pthread_join(thread, NULL);
    }
    if (fork() == 0) return work(NULL), 0;
    wait(NULL);
    return 0;
}
