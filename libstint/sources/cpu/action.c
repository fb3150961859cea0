/* Shares the sampler's signal with the program. The kernel always calls the sampler's
 * handler, which passes on to the program's every signal that is not a sample. */
#include "sources/cpu/action.h"

#include <errno.h>

#include "core/descriptors.h"
#include "core/process.h"
#include "core/source.h"
#include "core/sys.h"
#include "interpose/next.h"
#include "sources/cpu/altstack.h"
#include "sources/cpu/mask.h"
#include "sources/cpu/sampler.h"

static struct sigaction programs; /* its action for the sampler's signal */

EARLY static int next_sigaction(int number, const struct sigaction *action, struct sigaction *old) { return NEXT(sigaction)(number, action, old); }

static bool signal_is_handled(void) { return is_function(programs.sa_handler); }

/* Does with a signal that is not ours what the program has asked for. */
static void deliver(int number, siginfo_t *info, ucontext_t *context) {
    if (signal_hold(info, context)) return;
    struct sigaction action = programs;
    if (!is_function(action.sa_handler)) return;
    if (action.sa_flags & SA_RESETHAND) programs.sa_handler = SIG_DFL;
    if (!(action.sa_flags & SA_NODEFER)) *bits_of(&action.sa_mask) |= SIGNAL_BIT(SAMPLE_SIGNAL);
    signal_bits mask = *bits_of(&context->uc_sigmask) | mask_during(&action);
    sys(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
    if (!(*bits_of(&context->uc_sigmask) & SIGNAL_BIT(SAMPLE_SIGNAL))) sampler_resume(); /* it may have held a second one */
}

/* A test follows the calls from this function, and finds none that leaves the library. */
static void sampling_on_signal(int number, siginfo_t *info, void *context) {
    bool has_cookie = (info->si_code == SI_TIMER || info->si_code == SI_QUEUE) && info->si_value.sival_ptr == SAMPLE_COOKIE;
    if (has_cookie || info->si_code == POLL_IN)
        sampler_on_signal(info, context);
    else
        deliver(number, info, context);
}

/* No sample interrupts a system call, so whether those restart is the program's choice. */
static bool install(void) {
    int restart = signal_is_handled() ? programs.sa_flags & SA_RESTART : SA_RESTART;
    struct sigaction action = {.sa_sigaction = sampling_on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | restart};
    *bits_of(&action.sa_mask) = ~(signal_bits)0; /* a handler of the program's, or a cancellation, might never return to ours */
    return next_sigaction(SAMPLE_SIGNAL, &action, NULL) == 0;
}

bool signal_claim(void) {
    if (!NEXT(sigaction)) return false; /* the C library was loaded first, so the program calls past us */
    struct sigaction action;
    for (int number = 1; number <= SIGSYS; number++) /* from the constructors of other libraries */
        if (next_sigaction(number, NULL, &action) == 0 && action.sa_flags & SA_ONSTACK && is_function(action.sa_handler)) signal_stacks_enlarge();
    return next_sigaction(SAMPLE_SIGNAL, NULL, &programs) == 0 && install();
}

void signal_announce_actions(void) {
    for (int number = 1; number <= SIGSYS; number++) CALL_SOURCES(action_set, number);
}

void signal_before_exec(void) {
    if (!sampling_is_on() || LOAD(is_sandboxed)) return;
    if (programs.sa_handler == SIG_IGN) next_sigaction(SAMPLE_SIGNAL, &programs, NULL);
    signal_restore_mask();
}

void signal_after_exec(void) {
    if (!sampling_is_on() || LOAD(is_sandboxed)) return;
    int saved_errno = errno;
    if (programs.sa_handler == SIG_IGN) install();
    mask_change(SIG_SETMASK, mask_for_kernel(mask_change(SIG_BLOCK, 0)));
    errno = saved_errno;
}

static int set_shared_action(const struct sigaction *action, struct sigaction *old) {
    struct sigaction previous = programs;
    int result = 0;
    if (action && process_is_own())
        programs = *action, install();
    else if (action)
        result = next_sigaction(SAMPLE_SIGNAL, action, NULL);
    if (old) *old = previous;
    return result;
}

/* ThreadSanitizer calls it before it is ready to check anything. */
EARLY RUNTIME_API int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (action && action->sa_flags & SA_ONSTACK && sampling_is_on()) signal_stacks_enlarge();
    if (!sampling_is_on()) return next_sigaction(number, action, old);
    if (number == SAMPLE_SIGNAL) return set_shared_action(action, old);
    struct sigaction copy;
    if (action) copy = *action, *bits_of(&copy.sa_mask) = mask_during(&copy);
    int result = next_sigaction(number, action ? &copy : NULL, old);
    if (result != 0) return result;
    if (old) CALL_SOURCES(action_shown, number, old);
    if (old) *bits_of(&old->sa_mask) = mask_for_program(*bits_of(&old->sa_mask) & ~SIGNAL_BIT(SAMPLE_SIGNAL));
    if (action) CALL_SOURCES(action_set, number);
    return 0;
}

/* Callers of ppoll and pselect try again after a signal that was held, but callers of this one need not. */
RUNTIME_API int sigsuspend(const sigset_t *set) {
    bool awaited = sampling_is_on() && signal_is_handled() && !sigismember(set, SAMPLE_SIGNAL) && mask_has_only_proxy(mask_change(SIG_BLOCK, 0));
    if (awaited) mask_change(SIG_BLOCK, SIGNAL_BIT(SAMPLE_SIGNAL));
    int result = NEXT(sigsuspend)(set);
    if (awaited) mask_change(SIG_UNBLOCK, SIGNAL_BIT(SAMPLE_SIGNAL));
    return result;
}

/* The C library's older ways to set an action do not go through sigaction by its public name. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static bool is_shared(int number) { return number == SAMPLE_SIGNAL && sampling_is_on(); }

static sighandler_t set_shared_handler(sighandler_t handler, int flags) {
    struct sigaction old;
    return set_shared_action(&(struct sigaction){.sa_handler = handler, .sa_flags = flags}, &old) == 0 ? old.sa_handler : SIG_ERR;
}

/* Takes what one of them has returned. */
static sighandler_t announce(int number, sighandler_t previous) {
    struct sigaction old = {.sa_handler = previous};
    if (previous == SIG_ERR || !sampling_is_on()) return previous;
    CALL_SOURCES(action_shown, number, &old);
    CALL_SOURCES(action_set, number);
    return old.sa_handler;
}

RUNTIME_API sighandler_t signal(int number, sighandler_t handler) {
    return is_shared(number) ? set_shared_handler(handler, SA_RESTART) : announce(number, NEXT(signal)(number, handler));
}

/* What signal is in strict ISO C. */
RUNTIME_API sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return is_shared(number) ? set_shared_handler(handler, (int)(SA_RESETHAND | SA_NODEFER)) : announce(number, NEXT(__sysv_signal)(number, handler));
}

RUNTIME_API sighandler_t sigset(int number, sighandler_t handler) {
    if (!is_shared(number)) return announce(number, NEXT(sigset)(number, handler));
    sighandler_t old = handler == SIG_HOLD ? programs.sa_handler : set_shared_handler(handler, 0);
    sigset_t set = {0}, before;
    sigaddset(&set, number);
    sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &set, &before);
    return sigismember(&before, number) ? SIG_HOLD : old;
}

RUNTIME_API int sigignore(int number) { return sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL); }
RUNTIME_API sighandler_t bsd_signal(int number, sighandler_t handler) { return signal(number, handler); }
RUNTIME_API sighandler_t ssignal(int number, sighandler_t handler) { return signal(number, handler); }
RUNTIME_API sighandler_t sysv_signal(int number, sighandler_t handler) { return __sysv_signal(number, handler); }
RUNTIME_API int __sigaction(int number, const struct sigaction *action, struct sigaction *old) { return sigaction(number, action, old); }
