/* Keeps the sampler's signal unblocked, while the program sees the masks that it has set.
 *
 * Where the program blocks that signal, the kernel is told to block an unused one in its place.
 * That proxy then follows the mask through handlers, siglongjmp, new threads and exec. Only when
 * someone else sends the real signal does the thread block it, and go unsampled while it does. */
#include "sources/cpu/mask.h"

#include <unistd.h>

#include "core/sys.h"
#include "interpose/next.h"
#include "sources/cpu/sampler.h"

#define REAL SIGNAL_BIT(SAMPLE_SIGNAL)
#define PROXY SIGNAL_BIT(PROXY_SIGNAL)

/* Such a mask was filled, and has the proxy only by the way. */
static bool is_filled(signal_bits mask) {
    const signal_bits unusual = SIGNAL_BIT(SIGPWR) | SIGNAL_BIT(SIGVTALRM) | SIGNAL_BIT(SIGXFSZ);
    return (mask & unusual) == unusual;
}

signal_bits mask_for_kernel(signal_bits mask) {
    if (mask & REAL) return (mask & ~REAL) | PROXY;
    return is_filled(mask) ? mask & ~PROXY : mask;
}

signal_bits mask_for_program(signal_bits mask) {
    if (mask & PROXY) mask |= REAL;
    return is_filled(mask) ? mask | PROXY : mask & ~PROXY;
}

signal_bits mask_change(int how, signal_bits mask) {
    signal_bits old = 0;
    sys(rt_sigprocmask, how, &mask, &old, sizeof old);
    return old;
}

bool mask_has_only_proxy(signal_bits mask) { return (mask & (PROXY | REAL)) == PROXY; }

void signal_begin_thread(void) {
    if (mask_change(SIG_BLOCK, 0) & REAL) mask_change(SIG_BLOCK, PROXY), mask_change(SIG_UNBLOCK, REAL);
}

void signal_restore_mask(void) { mask_change(SIG_SETMASK, mask_for_program(mask_change(SIG_BLOCK, 0))); }

bool signal_hold(const siginfo_t *info, ucontext_t *context) {
    signal_bits *mask = bits_of(&context->uc_sigmask);
    /* With the real one in this mask, the signal can only have come in a wait that unblocks it, such as ppoll. */
    if (!mask_has_only_proxy(*mask)) return false;
    *mask |= REAL;
    sampler_pause();
    long pid = sys(getpid);
    if (info->si_code == SI_TKILL)
        sys(rt_tgsigqueueinfo, pid, sys(gettid), SAMPLE_SIGNAL, info);
    else if (sys(rt_sigqueueinfo, pid, SAMPLE_SIGNAL, info) != 0) /* only the main thread may speak for another sender */
        sys(kill, pid, SAMPLE_SIGNAL);
    return true;
}

static int set_mask(__typeof__(sigprocmask) *next, int how, const sigset_t *set, sigset_t *old) {
    if (!sampling_is_on()) return next(how, set, old);
    sigset_t copy;
    if (set) {
        copy = *set;
        signal_bits *mask = bits_of(&copy), real = *mask & REAL;
        *mask = mask_for_kernel(*mask) | (how == SIG_UNBLOCK ? real : 0);
        if (how == SIG_SETMASK || (how == SIG_UNBLOCK && real)) sampler_resume();
    }
    int result = next(how, set ? &copy : NULL, old);
    if (result == 0 && old) *bits_of(old) = mask_for_program(*bits_of(old));
    return result;
}

RUNTIME_API int sigprocmask(int how, const sigset_t *set, sigset_t *old) { return set_mask(NEXT(sigprocmask), how, set, old); }

RUNTIME_API int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) { return set_mask(NEXT(pthread_sigmask), how, set, old); }
