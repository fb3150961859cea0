/* A new descriptor is the lowest free one. Another thread of the program may count on getting that,
 * or may put its own there with dup2, which we would then close. So in a process that has threads,
 * the work is done by a helper thread with a table of its own, while the caller waits.
 * The same goes for a program that has used up its descriptors. */
#include "core/descriptors.h"

#include <errno.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "core/compiler.h"
#include "core/sys.h"

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

bool descriptors_are_shared, is_sandboxed;

static bool filters_are_harmless;

/* stint run has tried the calls under its own filters. Filters are only ever added, so as many are the same. */
void filters_examine(void) {
    const char *harmless = getenv("STINT_HARMLESS_FILTERS");
    int fd = harmless ? sys_open("/proc/self/status", O_RDONLY) : -1;
    if (fd < 0) return;
    char status[8192] = "", line[64];
    sys(read, fd, status, sizeof status - 1);
    sys(close, fd);
    snprintf(line, sizeof line, "\nSeccomp_filters:\t%s\n", harmless);
    STORE(filters_are_harmless, strstr(status, line) != NULL);
}

void filter_added(void) { STORE(filters_are_harmless, false); }

bool filter_may_kill(void) { return LOAD(is_sandboxed) || (!LOAD(filters_are_harmless) && sys(prctl, PR_GET_SECCOMP) > 0); }

struct task {
    void (*work)(void *);
    void *argument;
};

static THREAD_LOCAL bool is_private; /* the helper thread shares its caller's variables */

static void run_privately(struct task *task) {
    enum { UNSHARE = 2 }; /* with this, few of the program's descriptors are copied at all */
    if (sys(close_range, 0, ~0u, UNSHARE) != 0 && sys(unshare, CLONE_FILES) == 0) sys(close, 0); /* the copy may be full */
    task->work(task->argument);
}

/* As after vfork, the new thread goes on below the caller's frame, and the caller sleeps until it has ended. */
static long in_helper_thread(struct task *task) {
    long flags = CLONE_VM | CLONE_VFORK | CLONE_THREAD | CLONE_SIGHAND | CLONE_FS | CLONE_FILES | CLONE_SYSVSEM | CLONE_UNTRACED;
#if defined(__x86_64__)
    long result = SYS_clone;
    __asm__ volatile("syscall\n test %%rax, %%rax\n jnz 1f\n"
                     "sub $128, %%rsp\n and $-16, %%rsp\n mov %[task], %%rdi\n call *%[run]\n"
                     "mov %[exit], %%eax\n xor %%edi, %%edi\n syscall\n1:"
                     : "+a"(result) : "D"(flags), "S"(0L), [run] "b"(run_privately), [task] "d"(task), [exit] "i"(SYS_exit) : "rcx", "r11", "memory", "cc");
    return result;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = SYS_clone, x0 __asm__("x0") = flags, x1 __asm__("x1") = 0;
    __asm__ volatile("svc 0\n cbnz x0, 1f\n mov x0, %[task]\n blr %[run]\n mov x8, %[exit]\n mov x0, 0\n svc 0\n1:"
                     : "+&r"(x0) : "r"(x8), "r"(x1), [run] "r"(run_privately), [task] "r"(task), [exit] "i"(SYS_exit) : "memory");
    return x0;
#else
    return (void)flags, (void)task, (void)run_privately, -ENOSYS;
#endif
}

static bool table_is_full(void) {
    int fd = sys_open("/", O_PATH);
    if (fd >= 0) sys(close, fd);
    return fd == -EMFILE;
}

void with_private_descriptors(void (*work)(void *), void *argument) {
    if (is_private || filter_may_kill() || !(LOAD(descriptors_are_shared) || table_is_full())) return work(argument);
    uint64_t usual = block_signals();
    is_private = true;
    if (in_helper_thread(&(struct task){work, argument}) < 0) work(argument);
    is_private = false;
    restore_signals(usual);
}
