//go:build cgo

#define _GNU_SOURCE
#include "early.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

struct stint_state stint_original;

/* The next address to hand out, or 0 if reservations are left to the kernel. */
static uintptr_t unused;

/* The C library would give each thread 8 MiB of stack and 64 MiB of heap. */
static void shrink_threads(void) {
#ifdef M_ARENA_MAX
    mallopt(M_ARENA_MAX, 1);
#endif
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    pthread_setattr_default_np(&small);
}

__attribute__((constructor)) static void record(void) {
    /* The C library hides the signals that it uses itself. */
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &stint_original.blocked, sizeof(uint64_t));
    for (int sig = 1; sig <= 64; sig++) {
        uintptr_t action[5] = {0};
        syscall(SYS_rt_sigaction, sig, NULL, action, sizeof(uint64_t));
        if (action[0] == (uintptr_t)SIG_IGN) stint_original.ignored |= UINT64_C(1) << (sig - 1);
    }
    for (int fd = 0; fd < 3; fd++) stint_original.closed[fd] = fcntl(fd, F_GETFD) < 0;

    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    stint_original.files = limit.rlim_cur;
    getrlimit(RLIMIT_NPROC, &limit);
    stint_original.tasks = limit.rlim_cur;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NPROC, &limit);
    getrlimit(RLIMIT_AS, &limit);
    if (limit.rlim_cur != RLIM_INFINITY) unused = (uintptr_t)(UINT64_C(32) << 30);
    getrlimit(RLIMIT_DATA, &limit);
    if (unused || limit.rlim_cur != RLIM_INFINITY) shrink_threads();
}

void *__real_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset);

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
    const size_t page = 64 << 10;
    if (protection != PROT_NONE || (flags & MAP_FIXED) || !__atomic_load_n(&unused, __ATOMIC_RELAXED))
        return __real_mmap(address, size, protection, flags, fd, offset);
    return (void *)__atomic_fetch_add(&unused, (size + page - 1) & -page, __ATOMIC_RELAXED);
}
