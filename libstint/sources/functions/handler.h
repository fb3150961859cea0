/* Signal handlers in instrumented code. The frames are those of the program's instrumented functions. */
#ifndef STINT_FUNCTIONS_HANDLER_H
#define STINT_FUNCTIONS_HANDLER_H

#include <stdbool.h>
#include <stdint.h>

#include "core/compiler.h"

/* A thread's instrumented calls. They are one variable, so that a probe loads one address. */
extern THREAD_LOCAL struct calls {
    uintptr_t handler_frame; /* 0 outside a handler */
    struct activation *open; /* functions.c keeps these */
    uint32_t count;
} calls;

/* Reports whether the kernel has called the function for a signal, and if so notes it. */
bool handler_begins(const void *function, const void *frame, const void *caller);
bool handler_encloses(const void *frame);
/* The same for a function that returns, which may be the handler. */
bool handler_encloses_return(const void *function, const void *frame);

#endif
