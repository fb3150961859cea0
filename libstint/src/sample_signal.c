/* Keeps the sampler's signal and the program out of each other's way. Blocking or
 * resetting all signals leaves this one as it is; asking for this one ends sampling. */
#include "sample.h"

#include <dlfcn.h>

static __typeof__(sigaction) *next_sigaction;
static __typeof__(signal) *next_signal, *next_sysv_signal;
static __typeof__(sigprocmask) *next_sigprocmask, *next_pthread_sigmask;

/* What the program takes the action to be: to ignore the signal, by default or not. */
static struct sigaction believed;

/* Ahead of time, since these are called in signal handlers and after vfork, where dlsym is not safe. */
__attribute__((constructor)) static void find_next(void) {
    (void)NEXT(next_sigaction, "sigaction");
    (void)NEXT(next_signal, "signal");
    (void)NEXT(next_sysv_signal, "__sysv_signal");
    (void)NEXT(next_sigprocmask, "sigprocmask");
    (void)NEXT(next_pthread_sigmask, "pthread_sigmask");
}

static bool is_function(sighandler_t handler) { return handler != SIG_DFL && handler != SIG_IGN; }

bool signal_claim(void (*handler)(int, siginfo_t *, void *)) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask); /* a handler of the program's might never return to ours */
    find_next();
    return next_sigaction(SAMPLE_SIGNAL, NULL, &believed) == 0 && !is_function(believed.sa_handler) && next_sigaction(SAMPLE_SIGNAL, &action, NULL) == 0;
}

void signal_unblock(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SAMPLE_SIGNAL);
    next_pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

static void give_way(void) {
    sampling_give_way();
    /* Ignoring a signal drops it where it is pending. */
    next_sigaction(SAMPLE_SIGNAL, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    next_sigaction(SAMPLE_SIGNAL, &believed, NULL);
}

/* Reports whether the action is one that the sampler's handler stands for just as well. */
static bool absorb(const struct sigaction *action, struct sigaction *old) {
    if (!sampling_is_on()) return false;
    if (action && is_function(action->sa_handler)) return give_way(), false;
    struct sigaction previous = believed;
    if (action) believed = *action;
    if (old) *old = previous;
    return true;
}

/* ThreadSanitizer calls it before it is ready to check anything. */
__attribute__((no_sanitize_thread)) RUNTIME_API int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    return number == SAMPLE_SIGNAL && absorb(action, old) ? 0 : NEXT(next_sigaction, "sigaction")(number, action, old);
}

static sighandler_t set_handler(__typeof__(signal) *next, int number, sighandler_t handler) {
    struct sigaction old;
    return number == SAMPLE_SIGNAL && absorb(&(struct sigaction){.sa_handler = handler}, &old) ? old.sa_handler : next(number, handler);
}

RUNTIME_API sighandler_t signal(int number, sighandler_t handler) { return set_handler(NEXT(next_signal, "signal"), number, handler); }

/* What signal is in strict ISO C. */
RUNTIME_API sighandler_t __sysv_signal(int number, sighandler_t handler) { return set_handler(NEXT(next_sysv_signal, "__sysv_signal"), number, handler); }

static bool is_wholesale(const sigset_t *set) {
    int members = 0;
    for (int number = 1; number <= SIGSYS; number++) members += sigismember(set, number);
    return members > SIGSYS / 2;
}

/* Blocked, the signal would go unsampled, and then end a sigwait or a ppoll. */
static int set_mask(__typeof__(sigprocmask) *next, int how, const sigset_t *set, sigset_t *old) {
    if (!set || how == SIG_UNBLOCK || !sigismember(set, SAMPLE_SIGNAL) || !sampling_is_on()) return next(how, set, old);
    sigset_t rest = *set;
    if (is_wholesale(set))
        sigdelset(&rest, SAMPLE_SIGNAL);
    else
        give_way();
    return next(how, &rest, old);
}

RUNTIME_API int sigprocmask(int how, const sigset_t *set, sigset_t *old) { return set_mask(NEXT(next_sigprocmask, "sigprocmask"), how, set, old); }

RUNTIME_API int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) { return set_mask(NEXT(next_pthread_sigmask, "pthread_sigmask"), how, set, old); }
