/* The parts of the unwinder, for this folder alone. */
#ifndef STINT_UNWIND_WALK_H
#define STINT_UNWIND_WALK_H

#include "unwind/unwind.h"

struct registers {
    uintptr_t of[REGISTERS];
    uintptr_t from[REGISTERS]; /* where each was saved, or 0 if it needs no guard */
};

enum { NEVER_SAVED = 1 };

struct walk {
    uintptr_t pc;
    struct registers registers;
    uintptr_t good_page; /* the last that was found readable */
    struct unwinder *guarding; /* null unless the walk takes guards */
    uintptr_t floor;           /* the stack below this is gone when the guards are checked */
    bool is_guess;             /* it began at what may be no return address */
};

/* Reads a word of the stack, unless that would fault. */
bool walk_load(struct walk *w, uintptr_t address, uintptr_t *value);
bool walk_find_cfa(struct walk *w, const struct cfi_row *row, uintptr_t *cfa);
/* Moves to the caller. The outermost frame's is at address 0. */
bool walk_step(struct walk *w, const struct cfi_row *row, uintptr_t cfa);
/* Adds the frames from a return address on to the unwinder's. */
void walk_on(struct unwinder *u, struct walk *w);

/* Returns the rules of a call, given an address inside it, or null if it has none. They last until the next are asked for. */
struct cfi_row *row_of_call(struct unwinder *u, uintptr_t pc);

/* Completes a stack whose innermost frame has no rules, if it can. The walk is still at that frame. */
void search_for_callers(struct unwinder *u, struct walk *w);

#endif
