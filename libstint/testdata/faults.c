#include "scenario.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void plain(void) { tick("plain"); }

static void overlap(void) {
    for (int i = 0; i < 2; i++) {
        stint_timer *a = start("a"), *b = start("b");
        stint_stop(a);
        tick("next");
        stint_stop(b);
    }
}

static void stray(void) {
    stint_stop(stint_timer_new("stray"));
    STINT_SCOPE("a");
    stint_stop(stint_timer_new("stray"));
    tick("b");
}

static void *leak(void *unused) {
    start("leaked");
    return unused;
}

static void thread_ends_inside(void) {
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        assert(pthread_create(&thread, NULL, leak, NULL) == 0);
        pthread_join(thread, NULL);
    }
}

static void deep(void) {
    stint_timer *timer = stint_timer_new("recurse");
    for (int i = 0; i < 100000; i++) stint_start(timer);
    for (int i = 0; i < 100000; i++) stint_stop(timer);
    tick("after");
}

static void forks(void) {
    stint_timer *parent = start("parent");
    for (int i = 0; i < 2; i++) {
        if (fork() == 0) {
            tick("child");
            stint_stop(parent);
            exit(0);
        }
        int status;
        assert(wait(&status) > 0 && status == 0);
    }
    stint_stop(parent);
}

static void execs(void) {
    tick("before");
    execl("/no/such/program", "none", (char *)NULL);
    tick("before");
    execl("/proc/self/exe", "app", "plain", (char *)NULL);
    abort();
}

static void many_timers(void) {
    for (int i = 0; i < 5000; i++) {
        char name[32];
        snprintf(name, sizeof name, "timer %d", i);
        tick(name);
    }
}

static void full(void) {
    tick("known");
    assert(setrlimit(RLIMIT_FSIZE, &(struct rlimit){64 << 10, 64 << 10}) == 0);
    many_timers();
    tick("known");
}

/* As a daemon does. */
static void closes_descriptors(void) {
    plain();
    for (int fd = 3; fd < 64; fd++) close(fd);
    many_timers();
}

int main(int argc, char **argv) {
    SCENARIO("plain", plain);
    SCENARIO("overlap", overlap);
    SCENARIO("stray", stray);
    SCENARIO("thread", thread_ends_inside);
    SCENARIO("deep", deep);
    SCENARIO("fork", forks);
    SCENARIO("exec", execs);
    SCENARIO("full", full);
    SCENARIO("close", closes_descriptors);
    return 2;
}
