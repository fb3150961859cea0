/* Walks a stack by its modules' rules, so that code needs no frame pointers. Each walk adds its frames to the unwinder's. */
#ifndef STINT_UNWIND_WALK_H
#define STINT_UNWIND_WALK_H

#include "unwind/step.h"

void walk_prepare(void);

/* Begins at the instruction that a signal interrupted. */
void walk_interrupted(struct unwinder *u, struct walk *w);
/* Begins at a return address. */
void walk_on(struct unwinder *u, struct walk *w);
/* The same, but leaves no guard outside the stack. */
void walk_within_stack(struct unwinder *u, struct walk *w);

/* Returns the rules of a call, given an address inside it, or null if it has none. They last until the next are asked for. */
struct cfi_row *row_of_call(struct unwinder *u, uintptr_t pc);

#endif
