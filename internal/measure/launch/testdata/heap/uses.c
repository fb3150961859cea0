/* Ways to use the heap. The argument chooses. Each prints what it can see of the allocator's behaviour. */
#define _GNU_SOURCE
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../sample/busy.h"

enum { MIB = 1 << 20 };

static void *volatile kept;
static volatile size_t too_much = SIZE_MAX / 2;

SEPARATE static void *xmalloc(size_t size) { return memset(malloc(size), 1, size); }

SEPARATE static void lasting(void) { kept = xmalloc(16 * MIB); }

SEPARATE static void passing(void) { free(kept = calloc(96, MIB)); }

SEPARATE static void churning(void) {
    for (int i = 0; i < 200000; i++) free(kept = malloc(100));
}

SEPARATE static void piecemeal(void) {
    for (int i = 0; i < 32 * 1024; i++) kept = malloc(1024);
}

SEPARATE static void resizing(void) {
    void *block = NULL;
    for (size_t size = 1; size <= 8 * MIB; size *= 2) block = realloc(block, size);
    if ((kept = realloc(block, too_much))) abort();
}

SEPARATE static void aligning(void) {
    void *block;
    if (posix_memalign(&block, 4096, 2 * MIB)) abort();
    kept = aligned_alloc(64, 2 * MIB), kept = memalign(64, 2 * MIB), kept = valloc(2 * MIB);
}

static void *freeing(void *block) { return free(block), NULL; }

SEPARATE static void handing_over(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, freeing, malloc(4 * MIB));
    pthread_join(thread, NULL);
}

SEPARATE static void kinds(void) {
    BUSY(0.1);
    lasting(), passing(), churning(), piecemeal(), resizing(), aligning(), handing_over();
    STAY();
}

SEPARATE static void remember(void) { kept = xmalloc(MIB); }

SEPARATE static void killed(void) {
    for (int step = 0; step < 200; step++) {
        remember();
        free(kept = xmalloc(4 * MIB));
        BUSY(0.008);
    }
    raise(SIGKILL);
}

static pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER;
static void take_table(void) { pthread_mutex_lock(&table); }
static void leave_table(void) { pthread_mutex_unlock(&table); }

/* pthread_getattr_np allocates under a lock of the thread's. */
static void *stressing(void *seed) {
    void *blocks[64] = {0};
    for (unsigned i = 0, state = (unsigned)(uintptr_t)seed; i < 20000; i++) {
        pthread_attr_t attributes;
        if (pthread_getattr_np(pthread_self(), &attributes) == 0) pthread_attr_destroy(&attributes);
        take_table();
        errno = EDOM;
        void **block = &blocks[rand_r(&state) % 64];
        if (!(*block = realloc(*block, 1 + ((size_t)1 << rand_r(&state) % 21))) || errno != EDOM) abort();
        leave_table();
    }
    for (int i = 0; i < 64; i++) free(blocks[i]);
    return NULL;
}

SEPARATE static void stress(void) {
    pthread_t threads[3];
    pthread_atfork(take_table, leave_table, leave_table);
    for (uintptr_t i = 0; i < 3; i++) pthread_create(&threads[i], NULL, stressing, (void *)i);
    for (int i = 0, status; i < 20; i++) {
        void *inherited = kept = malloc(MIB);
        if (fork() == 0) free(inherited), free(kept = malloc(MIB)), _exit(0);
        if (wait(&status) < 0 || status != 0) abort();
        free(inherited);
    }
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    BUSY(0.1);
}

static void edges(void) {
    void *block = NULL;
#define SHOW(call) errno = 0, printf("%s: %d", #call, !!(call)), printf(", errno %d\n", errno)
    SHOW(kept = malloc(0));
    SHOW(kept = realloc(kept, 0));
    SHOW(kept = malloc(too_much));
    SHOW(kept = calloc(too_much, 4));
    SHOW(posix_memalign(&block, 3, 4 * MIB));
    SHOW(kept = malloc(4 * MIB));
    printf("%zu\n", malloc_usable_size(kept));
    SHOW(kept = realloc(kept, 0));
    free(NULL);
}

int main(int argc, char **argv) {
#define CASE(name) if (argc > 1 && !strcmp(argv[1], #name)) name()
    CASE(kinds); CASE(killed); CASE(stress); CASE(edges);
    return 0;
}
