/* Waits for another thread to signal, arrive or end. */
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "interpose/seccomp.h"
#include "sources/waits/source.h"

WAIT(THREAD_GROUP, true, int, pthread_join, (pthread_t thread, void **value), (thread, value))
WAIT(THREAD_GROUP, true, int, pthread_barrier_wait, (pthread_barrier_t *barrier), (barrier))
WAIT(WAIT_GROUP "|SPIN", true, int, sched_yield, (void), ())

/* The first word of a semaphore is its value. sem_getvalue would tell ThreadSanitizer that the thread has synchronized. */
static ALWAYS_INLINE bool is_down(const sem_t *semaphore) { return LOAD(*(const unsigned *)semaphore) == 0; }

WAIT(THREAD_GROUP, is_down(semaphore), int, sem_wait, (sem_t *semaphore), (semaphore))
WAIT(THREAD_GROUP, is_down(semaphore), int, sem_timedwait, (sem_t *semaphore, const struct timespec *until), (semaphore, until))

/* Only a thread that asks for the GIL has a timeout. One that hands it over waits on another condition. */
static void count_gil_waiter(const void *condition, bool has_timeout, int change) {
    if (has_timeout) STORE(interpreter.awaited, condition), __atomic_add_fetch(&interpreter.waiters, (uint32_t)change, __ATOMIC_RELEASE);
}

/* Waiting for a condition releases the mutex. */
#define CONDITION(label, wrapper, next, parameters, arguments)                                                                \
    RUNTIME_API int wrapper parameters {                                                                                      \
        const bool is_gil = is_interpreters(condition), has_timeout = !__builtin_strstr(label, "_wait"); \
        struct node *n = is_gil ? GIL_BEGIN(true) : WAIT_BEGIN(label "()", THREAD_GROUP, true); \
        if (n && lock_is_awaited(mutex)) blame_take(mutex, n);                                                                \
        if (n && is_gil) count_gil_waiter(condition, has_timeout, 1);                                                         \
        int result = next arguments;                                                                                          \
        if (n && is_gil) count_gil_waiter(condition, has_timeout, -1);                                                        \
        leaf_end(n);                                                                                                          \
        return result;                                                                                                        \
    }

#define PLAIN_CONDITION(function, parameters, arguments) CONDITION(#function, function, NEXT(function), parameters, arguments)

#if defined(__x86_64__)
/* Programs that were built before 2003 have conditions of another layout. */
#define VERSIONED_CONDITION(function, parameters, arguments)                                                                   \
    CONDITION(#function, stint_rt_old_##function, NEXT_VERSION(function, "GLIBC_2.2.5", "GLIBC_2.3.2"), parameters, arguments) \
    CONDITION(#function, stint_rt_new_##function, NEXT_VERSION(function, "GLIBC_2.3.2", "GLIBC_2.2.5"), parameters, arguments) \
    __asm__(".symver stint_rt_old_" #function ", " #function "@GLIBC_2.2.5\n.symver stint_rt_new_" #function ", " #function "@GLIBC_2.3.2");
#else
#define VERSIONED_CONDITION PLAIN_CONDITION
#endif

VERSIONED_CONDITION(pthread_cond_wait, (pthread_cond_t *condition, pthread_mutex_t *mutex), (condition, mutex))
VERSIONED_CONDITION(pthread_cond_timedwait, (pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *until), (condition, mutex, until))

/* A program that looks for one of these must not find it where the C library lacks it. */
#if __GLIBC_PREREQ(2, 28)
WAIT(THREAD_GROUP, true, int, thrd_join, (pthread_t thread, int *value), (thread, value))
PLAIN_CONDITION(cnd_wait, (void *condition, void *mutex), (condition, mutex))
PLAIN_CONDITION(cnd_timedwait, (void *condition, void *mutex, const struct timespec *until), (condition, mutex, until))
#endif
#if __GLIBC_PREREQ(2, 30)
WAIT(THREAD_GROUP, is_down(semaphore), int, sem_clockwait, (sem_t *semaphore, clockid_t clock, const struct timespec *until), (semaphore, clock, until))
PLAIN_CONDITION(pthread_cond_clockwait, (pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock, const struct timespec *until), (condition, mutex, clock, until))
#endif

static ALWAYS_INLINE bool is_futex_wait(long number, long operation) {
    operation &= FUTEX_CMD_MASK;
    return number == SYS_futex && ((int)operation == FUTEX_WAIT || (int)operation == FUTEX_WAIT_BITSET || (int)operation == FUTEX_LOCK_PI);
}

/* Rust, C++'s futures and atomics, and many thread pools wait in this way. */
RUNTIME_API long syscall(long number, ...) {
    va_list rest;
    long a[6];
    va_start(rest, number);
    for (int i = 0; i < 6; i++) a[i] = va_arg(rest, long);
    va_end(rest);
    if (number == SYS_seccomp) announce_seccomp((int)a[0], (int)a[1], a[2]);
    if (number == SYS_prctl) announce_prctl((int)a[0], (unsigned long)a[1], (unsigned long)a[2]);
    struct node *n = WAIT_BEGIN("futex()", THREAD_GROUP, is_futex_wait(number, a[1]));
    long result = NEXT(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    leaf_end(n);
    return result;
}
