/* From a thread's registers to the addresses of its callers. */
#ifndef STINT_UNWIND_UNWIND_H
#define STINT_UNWIND_UNWIND_H

#include <signal.h>

#include "unwind/unwinder.h"

uintptr_t stack_pointer_of(const ucontext_t *context);

void unwind(struct unwinder *u, const ucontext_t *context);
/* Finds the callers of one of this thread's functions, given that function's __builtin_frame_address(0).
 * It calls no other library, and so may run inside one, as in malloc. */
void unwind_callers(struct unwinder *u, const void *frame);

#endif
