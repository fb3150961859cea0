/* The lock is a futex of our own, since a signal handler takes it too. */
#include "core/lock.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <time.h>

#include "core/source.h"
#include "core/sys.h"

enum { FREE, TAKEN, AWAITED };

static int state;
static THREAD_LOCAL struct {
    bool held, patient;
    int saved_errno, cancel_state;
    uint32_t outer; /* what was hidden before */
} this_thread;

bool holds_lock(void) { return this_thread.held; }

/* Hiding encloses the flag, so a source that is not hidden can always try the lock. */
static void mark_held(void) {
    uint32_t outer = hide(EVERYTHING);
    this_thread.held = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    this_thread.outer = outer;
}

static void mark_released(void) {
    uint32_t outer = this_thread.outer;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    this_thread.held = false;
    unhide(outer);
}

/* Gives up after so many pauses in which nobody has let go. */
static bool acquire(int pauses, long pause) {
    if (this_thread.held) return false;
    mark_held();
    if (__atomic_compare_exchange_n(&state, &(int){FREE}, TAKEN, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) return true;
    while (__atomic_exchange_n(&state, AWAITED, __ATOMIC_ACQUIRE) != FREE) {
        if (pauses == 0) return mark_released(), false;
        pauses -= sys(futex, &state, FUTEX_WAIT_PRIVATE, AWAITED, &(struct timespec){.tv_nsec = pause}) == -ETIMEDOUT;
    }
    return true;
}

static bool acquire_within_seconds(void) { return acquire(30, 100 * 1000 * 1000); }

bool lock_briefly(void) { return this_thread.patient ? acquire_within_seconds() : acquire(1, 500 * 1000); }
void lock_be_patient(bool patient) { this_thread.patient = patient; }

void unlock_briefly(void) {
    if (__atomic_exchange_n(&state, FREE, __ATOMIC_RELEASE) == AWAITED) sys(futex, &state, FUTEX_WAKE_PRIVATE, 1);
    mark_released();
}

/* The holder may be writing a dump or forking, and so need a lock of malloc's that this thread has. */
bool lock(void) {
    if (!acquire_within_seconds()) return false;
    this_thread.saved_errno = errno;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &this_thread.cancel_state);
    return true;
}

bool lock_patiently(void) {
    if (this_thread.held) return false;
    while (!lock()) continue;
    return true;
}

void unlock(void) {
    int saved_errno = this_thread.saved_errno, cancel_state = this_thread.cancel_state;
    unlock_briefly();
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}
