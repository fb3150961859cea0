/* Touching a fresh page is exactly one page fault. */
#include "scenario.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void touch(size_t pages) {
    size_t page = (size_t)getpagesize();
    volatile char *memory = mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, pages * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < pages; i++) memory[i * page] = 1;
}

static stint_timer *inner_timer;
static stint_counter *cells;

static void inner(void) {
    stint_start(inner_timer);
    touch(200);
    stint_stop(inner_timer);
}

/* The first use of a page of code or stack faults too. */
static void warm_up(void) {
    STINT_SCOPE("warm up");
    touch(1);
    stint_count(cells, 0);
    tick("warmer");
}

static void *worker(void *unused) {
    warm_up();
    inner();
    return unused;
}

int main(void) {
    inner_timer = stint_timer_new("inner");
    cells = stint_counter_new("cells");
    warm_up();

    stint_timer *outer = start("outer");
    touch(300);
    stint_count(cells, 1);
    inner();
    inner();
    stint_stop(outer);

    pthread_t thread;
    assert(pthread_create(&thread, NULL, worker, NULL) == 0);
    pthread_join(thread, NULL);
    if (fork() == 0) exit(worker(NULL) != NULL);
    wait(NULL);

    stint_start(inner_timer);
    stint_count(cells, 20);
    stint_stop(inner_timer);
    stint_lane *lane = stint_lane_new();
    stint_lane_start(lane, inner_timer);
    stint_lane_count(lane, cells, 10);
    stint_lane_stop(lane, inner_timer);

    stint_profile *profile = stint_query();
    for (size_t i = 0; i < profile->counter_count; i++) printf("%s%c", profile->counter_names[i], i + 1 < profile->counter_count ? ' ' : '\n');
    const double *values = stint_profile_find(profile, "inner")->exclusive;
    printf("%g %g\n", values[1], values[3]);
    stint_profile_free(profile);
}
