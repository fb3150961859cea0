/* From a thread's registers to the addresses of its callers. */
#ifndef STINT_UNWIND_UNWIND_H
#define STINT_UNWIND_UNWIND_H

#include <signal.h>

#include "core/layout.h"
#include "unwind/cfi.h"

struct site {
    uint64_t address; /* in the module's file; in a caller, one that lies inside the call */
    uint32_t module;
    uint32_t into; /* how far into its function, or 0 if unknown */
};

enum { CACHED_ROWS = 256 };

struct unwinder {
    uint32_t depth;
    bool whole;
    struct cfi_states states;
    struct cfi_row rows[CACHED_ROWS];
    struct site sites[MAX_DEPTH]; /* innermost first */
};

void unwind_prepare(void);
void unwind(struct unwinder *u, const ucontext_t *context);

#endif
