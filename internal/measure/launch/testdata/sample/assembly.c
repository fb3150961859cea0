/* A kernel in assembly without unwind tables, as OpenBLAS has them. It keeps a buffer on the stack, and does not clear it.
 * `decoy` has called the same kernel for a moment just before, and left a whole chain of frames inside that buffer. */
#include "busy.h"

__asm__(".text\n.type kernel, @function\nkernel:\n"
        "push %rbx; push %rbp; mov %rsp, %rbx; sub $32768, %rsp; and $-4096, %rsp; mov %rdi, %rbp\n"
        "1: dec %rbp; jnz 1b\n"
        "mov %rbx, %rsp; pop %rbp; pop %rbx; ret\n"
        ".size kernel, . - kernel");
void kernel(long rounds);

static void (*volatile chosen)(long) = kernel;

SEPARATE void driver(long rounds) {
    chosen(rounds);
    STAY();
}

SEPARATE void direct(long rounds) {
    kernel(rounds);
    STAY();
}

SEPARATE void decoy(void) {
    char room[2048];
    __asm__ volatile("" : : "r"(room) : "memory");
    driver(1);
    STAY();
}

SEPARATE void thrice(long rounds) {
    decoy();
    driver(3 * rounds);
    STAY();
}

SEPARATE void once(long rounds) {
    decoy();
    direct(rounds);
    STAY();
}

/* A tail call, which no caller's instruction accounts for. */
SEPARATE void both(long rounds) {
    thrice(rounds);
    once(rounds);
}

int main(void) {
    while (cpu_seconds() < 2) both(1000000);
    return 0;
}
