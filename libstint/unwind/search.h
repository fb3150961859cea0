/* Finds the callers of code that has no unwind tables. */
#ifndef STINT_UNWIND_SEARCH_H
#define STINT_UNWIND_SEARCH_H

#include "unwind/step.h"

/* Completes a stack whose innermost frame has no rules, if it can. The walk is still at that frame. */
void search_for_callers(struct unwinder *u, struct walk *w);

#endif
