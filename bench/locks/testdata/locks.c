/* Prints for each kind of call its name, and the median nanoseconds through stint and past it, with tabs between. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 101 };

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return 1e9 * (double)t.tv_sec + (double)t.tv_nsec;
}

static int ascending(const void *a, const void *b) { return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b); }

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static int word;

/* One loop serves both sides. Each finds its functions with dlsym: among all libraries, or in the C library alone. */
#define FIND(function) __typeof__(&function) function##_ = dlsym(library, #function)

static void mutexes(void *library, int count) {
    FIND(pthread_mutex_lock);
    FIND(pthread_mutex_unlock);
    while (count--) pthread_mutex_lock_(&mutex), pthread_mutex_unlock_(&mutex);
}

static void readers(void *library, int count) {
    FIND(pthread_rwlock_rdlock);
    FIND(pthread_rwlock_unlock);
    while (count--) pthread_rwlock_rdlock_(&rwlock), pthread_rwlock_unlock_(&rwlock);
}

static void futexes(void *library, int count) {
    FIND(syscall);
    while (count--) syscall_(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 1, NULL);
}

static void compare(const char *name, void (*loop)(void *, int), int count) {
    void *sides[2] = {RTLD_DEFAULT, dlopen("libc.so.6", RTLD_NOW)};
    double times[2][ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        for (int side = 0; side < 2; side++) {
            double began = now();
            loop(sides[side], count);
            times[side][round] = (now() - began) / count;
        }
    for (int side = 0; side < 2; side++) qsort(times[side], ROUNDS, sizeof(double), ascending);
    printf("%s\t%f\t%f\n", name, times[0][ROUNDS / 2], times[1][ROUNDS / 2]);
}

static void *idle(void *unused) { return pause(), unused; }

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    compare("lock and unlock of a free mutex in a threaded program, over the bare calls", mutexes, 500000);
    compare("the same of a lock for readers", readers, 500000);
    compare("a timed wait that returns at once, on a futex", futexes, 30000);
    return 0;
}
