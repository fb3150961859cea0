/* A thread's room for unwinding, and the result. */
#ifndef STINT_UNWIND_UNWINDER_H
#define STINT_UNWIND_UNWINDER_H

#include "core/layout.h"
#include "unwind/cfi.h"

struct site {
    uint64_t address; /* in the module's file; in a caller, one that lies inside the call */
    uint32_t module;
    uint32_t into; /* how far into its function, or 0 if unknown */
};

/* A word on the stack that unwinding relied on. Each lies in a live frame for as long as those before it hold. */
struct guard {
    const uintptr_t *at;
    uintptr_t value;
};

enum { CACHED_ROWS = 512, MAX_GUARDS = 2 * MAX_DEPTH };

struct unwinder {
    uint32_t depth;
    bool whole;
    struct cfi_states states;
    uint32_t evictions;
    struct cfi_row rows[CACHED_ROWS]; /* of calls */
    struct cfi_row interrupted;       /* apart, as a sample seldom meets one instruction twice */
    struct site sites[MAX_DEPTH]; /* innermost first */

    /* For interpreter.h. */
    bool is_interrupted; /* the stack is a sample's, or leads through a signal handler */
    bool has_script;
    struct {
        uintptr_t pc, top; /* top is where the frame's part of the stack ends, or 0 if unknown */
    } spots[MAX_DEPTH];    /* of the native sites */
    struct script *script; /* the source's own */

    /* Only unwind_callers sets these. */
    bool guarded; /* the callers are the same whenever that frame is in the same place and the guards hold */
    uint32_t guard_count;
    struct guard guards[MAX_GUARDS];
};

/* Takes a return address as the stack holds it. On AArch64, its high bits may hold its signature. */
static inline uintptr_t code_address(uintptr_t address) {
#if defined(__aarch64__)
    address &= (UINT64_C(1) << 48) - 1;
#endif
    return address;
}

#endif
