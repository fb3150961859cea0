/* A malloc of the program's own, for -finstrument-functions. The first function to be timed runs under its lock. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define UNTIMED __attribute__((no_instrument_function))

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Alignas(16) char heap[64 << 20];
static size_t used;

static __attribute__((noinline)) void *cut(size_t size) { return heap + (used += (size + 15) / 16 * 16) - (size + 15) / 16 * 16; }

UNTIMED void *malloc(size_t size) {
    pthread_mutex_lock(&lock);
    void *block = cut(size);
    pthread_mutex_unlock(&lock);
    return block;
}

UNTIMED void *calloc(size_t count, size_t size) { return malloc(count * size); }
UNTIMED void *realloc(void *old, size_t size) { return old ? memmove(malloc(size), old, size) : malloc(size); }
UNTIMED void free(void *block) { (void)block; }

UNTIMED int main(void) {
    for (int i = 0; i < 100; i++) free(malloc(10));
    return 0;
}
