/* Reads the instruction before a return address. Only x86-64 is known. */
#ifndef STINT_UNWIND_CALLS_H
#define STINT_UNWIND_CALLS_H

#include "unwind/cfi.h"

enum { NO_CALL = 0, CALL_BY_POINTER = 1 };

/* Returns the function that it calls, also by way of the PLT, or one of the two above. */
uintptr_t callee_before(struct good_pages *good, uintptr_t return_address);

#endif
