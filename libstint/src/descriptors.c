/* Opens files without the program's noticing.
 *
 * A new descriptor is the lowest free one. Another thread of the program may count on getting that,
 * or may put its own there with dup2, which we would then close. So in a process that has threads,
 * the work is done by a passing thread with a table of its own, while the caller waits. */
#include "sample.h"

#include <sched.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

struct errand {
    void (*work)(void *);
    void *argument;
};

static THREAD_LOCAL bool is_private; /* the passing thread shares its caller's variables */

static void run_privately(struct errand *errand) {
    enum { UNSHARE = 2 }; /* with this, few of the program's descriptors are copied at all */
    if (sys(close_range, 0, ~0u, UNSHARE) != 0) sys(unshare, CLONE_FILES);
    errand->work(errand->argument);
}

/* As after vfork, the new thread goes on below the caller's frame, and the caller sleeps until it has ended. */
static long in_passing_thread(struct errand *errand) {
    long flags = CLONE_VM | CLONE_VFORK | CLONE_THREAD | CLONE_SIGHAND | CLONE_FS | CLONE_FILES | CLONE_SYSVSEM | CLONE_UNTRACED;
#if defined(__x86_64__)
    long result = SYS_clone;
    __asm__ volatile("syscall\n test %%rax, %%rax\n jnz 1f\n"
                     "sub $128, %%rsp\n and $-16, %%rsp\n mov %[errand], %%rdi\n call *%[run]\n"
                     "mov %[exit], %%eax\n xor %%edi, %%edi\n syscall\n1:"
                     : "+a"(result) : "D"(flags), "S"(0L), [run] "b"(run_privately), [errand] "d"(errand), [exit] "i"(SYS_exit) : "rcx", "r11", "memory", "cc");
    return result;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = SYS_clone, x0 __asm__("x0") = flags, x1 __asm__("x1") = 0;
    __asm__ volatile("svc 0\n cbnz x0, 1f\n mov x0, %[errand]\n blr %[run]\n mov x8, %[exit]\n mov x0, 0\n svc 0\n1:"
                     : "+&r"(x0) : "r"(x8), "r"(x1), [run] "r"(run_privately), [errand] "r"(errand), [exit] "i"(SYS_exit) : "memory");
    return x0;
#else
    return (void)flags, (void)errand, (void)run_privately, -ENOSYS;
#endif
}

void with_private_descriptors(void (*work)(void *), void *argument) {
    if (is_private || !sampling_has_threads() || is_filtered()) return work(argument);
    signal_bits all = ~(signal_bits)0, usual;
    sys(rt_sigprocmask, SIG_SETMASK, &all, &usual, sizeof all);
    is_private = true;
    if (in_passing_thread(&(struct errand){work, argument}) < 0) work(argument);
    is_private = false;
    sys(rt_sigprocmask, SIG_SETMASK, &usual, NULL, sizeof all);
}
