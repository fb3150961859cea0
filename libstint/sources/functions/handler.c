/* Tells when a thread of a program built with -finstrument-functions is in a signal handler.
 * Naming a new function asks the loader, which the signal may have interrupted. */
#include "sources/functions/handler.h"

#include <signal.h>

#include "core/sys.h"

THREAD_LOCAL struct calls calls;
static THREAD_LOCAL const void *handler_function;
static THREAD_LOCAL uintptr_t handler_floor; /* the end of its stack, if that is one for signals */

/* A handler returns to these instructions, which call rt_sigreturn. */
#if defined(__x86_64__)
static const uint8_t signal_return[] = {0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05};
#else
static const uint32_t signal_return[] = {0xd2801168, 0xd4000001}; /* Arm64's */
#endif

/* It stops at the first difference, and so reads no more than the caller's next instruction. */
static bool returns_from_signal(const volatile uint8_t *code) {
    for (size_t i = 0; i < sizeof signal_return; i++)
        if (code[i] != ((const uint8_t *)signal_return)[i]) return false;
    return true;
}

bool handler_begins(const void *function, const void *frame, const void *caller) {
    if (!caller || !returns_from_signal(caller)) return false;
    stack_t stack = {0};
    sys(sigaltstack, NULL, &stack);
    handler_floor = stack.ss_flags & SS_ONSTACK ? (uintptr_t)stack.ss_sp : 0;
    handler_function = function;
    calls.handler_frame = (uintptr_t)frame;
    return true;
}

/* A frame that is not below the handler's shows that siglongjmp has left it. */
bool handler_encloses(const void *frame) {
    if ((uintptr_t)frame > calls.handler_frame || (uintptr_t)frame < handler_floor) calls.handler_frame = 0;
    return calls.handler_frame != 0;
}

bool handler_encloses_return(const void *function, const void *frame) {
    bool encloses = handler_encloses(frame);
    if (function == handler_function) calls.handler_frame = 0;
    return encloses;
}
