/* Calls MPI on stacks of its own making, and frees the memory that their outermost frames lead to. */
#undef _FORTIFY_SOURCE /* whose longjmp refuses to change stacks */
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <sys/mman.h>

#define FUNCTION static __attribute__((noinline)) void

enum { SIZE = 1 << 18 };

static volatile int sink;
static char *stacks;
static jmp_buf in_main;

/* The unwind rules know nothing of the switch. */
static inline __attribute__((always_inline)) void call_on(char *top, void (*function)(void)) {
#ifdef __x86_64__
    __asm__ volatile("mov %0, %%rsp; call *%1" : : "r"(top), "r"(function) : "memory");
#else
    __asm__ volatile("mov sp, %0\n blr %1" : : "r"(top), "r"(function) : "x30", "memory");
#endif
}

FUNCTION coroutine(void) {
    for (sink = 0; sink < 2; sink++) {
        MPI_Barrier(MPI_COMM_SELF);
        munmap(stacks + SIZE, SIZE);
    }
    longjmp(in_main, 1);
}

/* Its return address is sought above the new stack. */
FUNCTION start_by_stack_pointer(void) {
    volatile char array[200];
    array[0] = array[sink] = 0;
    call_on(stacks + SIZE, coroutine);
    longjmp(in_main, 1);
}

/* Its return address is found on the stack that it came from. */
FUNCTION start_by_frame_pointer(void) {
    __asm__ volatile("" : : "r"(__builtin_frame_address(0)));
    call_on(stacks + SIZE, coroutine);
    longjmp(in_main, 1);
}

/* On a thread's own stack, a long way to the caller is no switch. */
FUNCTION large_frame(void) {
    volatile char array[SIZE + sink];
    array[0] = 0;
    MPI_Bcast((void *)array, 1, MPI_CHAR, 0, MPI_COMM_SELF);
    sink = array[0];
}

static __attribute__((noinline)) void *large_frames(void *result) {
    large_frame();
    return sink = 0, result;
}

static char *map_stacks(void) { return mmap(0, 2 * SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

int main(int argc, char **argv) {
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &(int){0});
    stacks = map_stacks();
    if (!setjmp(in_main)) start_by_stack_pointer();
    stacks = map_stacks();
    mprotect(stacks + SIZE, SIZE / 4, PROT_NONE);
    if (!setjmp(in_main)) call_on(stacks + 2 * SIZE, start_by_frame_pointer);
    stacks = map_stacks(); /* and with nothing between the two */
    if (!setjmp(in_main)) call_on(stacks + 2 * SIZE, start_by_frame_pointer);

    pthread_t thread;
    large_frames(NULL);
    pthread_create(&thread, NULL, large_frames, NULL);
    pthread_join(thread, NULL);
    MPI_Finalize();
}
