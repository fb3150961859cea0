/* From one frame's registers to its caller's, by the rules of a row. */
#ifndef STINT_UNWIND_STEP_H
#define STINT_UNWIND_STEP_H

#include "unwind/unwinder.h"

struct registers {
    uintptr_t of[REGISTERS];
    uintptr_t from[REGISTERS]; /* where each was saved, or 0 if it needs no guard */
};

enum { NEVER_SAVED = 1 };

struct walk {
    uintptr_t pc;
    struct registers registers;
    uintptr_t good_page; /* the last that was found readable */
    uintptr_t live_from, live_to; /* a part of the stack that needs no test */
    struct unwinder *guarding; /* null unless the walk takes guards */
    uintptr_t floor;           /* the stack below this is gone when the guards are checked */
    bool is_guess;             /* it began at what may be no return address */
};

/* Reads a word of the stack, unless that would fault. */
bool walk_load(struct walk *w, uintptr_t address, uintptr_t *value);
bool walk_find_cfa(struct walk *w, const struct cfi_row *row, uintptr_t *cfa);
/* Moves to the caller. The outermost frame's is at address 0. */
bool walk_step(struct walk *w, const struct cfi_row *row, uintptr_t cfa);

#endif
