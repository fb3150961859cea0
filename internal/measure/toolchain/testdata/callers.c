/* Reaches MPI along stacks that a cache could confuse. */
#include <alloca.h>
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>

#define FUNCTION __attribute__((noinline)) void

static volatile int sink;

FUNCTION total(int words) {
    int in[4] = {0}, out[4];
    MPI_Allreduce(in, out, words, MPI_INT, MPI_SUM, MPI_COMM_SELF); /* @total */
}

/* It is the program's own, whatever its name says. */
FUNCTION MPI_Relay(int words) { total(words), sink++; }

/* Their stacks differ in one word, two frames above the call. */
FUNCTION left(void) { MPI_Relay(1), sink++; }
FUNCTION middle(void) { MPI_Relay(2), sink++; }
FUNCTION right(void) { MPI_Relay(3), sink++; }

FUNCTION twins(void) {
    for (int i = 0; i < 10; i++) left(), middle(), middle(), right(), left(), left();
}

/* A small send's callers are checked only after it. */
FUNCTION tell(void) {
    int word = 0;
    MPI_Request request;
    MPI_Irecv(&word, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    MPI_Send(&(int){1}, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

FUNCTION often(void) { tell(), sink++; }
FUNCTION seldom(void) { tell(), sink += 2; }

/* It ends at the same depth whoever calls it, and leaves the gap as earlier calls wrote it. */
static char *floor_;

FUNCTION stretch(void) {
    char *gap = alloca((size_t)((char *)__builtin_frame_address(0) - floor_));
    __asm__ volatile("" : : "r"(gap));
    total(1);
    sink++;
}

FUNCTION shallow(void) { stretch(), sink++; }
FUNCTION deep(void) { shallow(), sink++; }

FUNCTION stale(void) {
    floor_ = (char *)__builtin_frame_address(0) - 4096;
    for (int i = 0; i < 5; i++) {
        deep();
        stretch();
        stretch();
    }
}

/* Each size is a new place for the same stack, and together they overflow the cache. */
FUNCTION grow(int size) {
    char array[16 * size];
    __asm__ volatile("" : : "r"(array));
    total(1);
    sink++;
}

FUNCTION descend(int depth) {
    if (depth > 1) descend(depth - 1);
    total(1);
    sink++;
}

static __attribute__((noinline)) void *worker(void *unused) {
    for (int i = 0; i < 7; i++) left();
    return unused;
}

/* The second library takes the place of the first. */
FUNCTION load(char **libraries) {
    for (; *libraries; libraries++) {
        void *library = dlopen(*libraries, RTLD_NOW);
        (*(void (**)(void (*)(int)))dlsym(library, "entry"))(total);
        dlclose(library);
    }
}

int main(int argc, char **argv) {
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    twins();
    for (int i = 1; i <= 100; i++) i % 25 ? often() : seldom();
    stale();
    for (int size = 1; size <= 30000; size++) grow(size);
    for (int i = 0; i < 2; i++) descend(3);
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
    load(argv + 1);
    MPI_Finalize();
    return sink < 0;
}
