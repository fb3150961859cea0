/* Tells when a thread of a program built with -finstrument-functions is in a signal handler.
 * Timing a new call path allocates, which hangs if the signal came inside malloc. */
#include "sample.h"

#include <errno.h>
#include <string.h>

THREAD_LOCAL uintptr_t handler_frame;
static THREAD_LOCAL const void *handler_function;
static THREAD_LOCAL uintptr_t handler_floor; /* the end of its stack, if that is one for signals */

/* A handler returns to these instructions, which call rt_sigreturn. */
#if defined(__x86_64__)
static const uint8_t signal_return[] = {0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05};
#else
static const uint32_t signal_return[] = {0xd2801168, 0xd4000001}; /* Arm64's */
#endif

bool handler_begins(const void *function, const void *frame, const void *caller) {
    int saved_errno = errno;
    bool begins = is_readable((uintptr_t)caller, sizeof signal_return) && memcmp(caller, signal_return, sizeof signal_return) == 0;
    if (begins) {
        stack_t stack;
        handler_floor = sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_ONSTACK ? (uintptr_t)stack.ss_sp : 0;
        handler_function = function;
        handler_frame = (uintptr_t)frame;
    }
    errno = saved_errno;
    return begins;
}

/* A frame that is not below the handler's shows that siglongjmp has left it. */
bool handler_encloses(const void *frame) {
    if ((uintptr_t)frame > handler_frame || (uintptr_t)frame < handler_floor) handler_frame = 0;
    return handler_frame != 0;
}

bool handler_encloses_return(const void *function, const void *frame) {
    bool encloses = handler_encloses(frame);
    if (function == handler_function) handler_frame = 0;
    return encloses;
}
