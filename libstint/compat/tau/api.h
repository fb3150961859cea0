/* What the files behind TAU.h and TAU's Fortran calls share. */
#ifndef STINT_COMPAT_TAU_API_H
#define STINT_COMPAT_TAU_API_H

#include "core/compiler.h"
#include "core/timer.h"
#include "stint.h"

/* A name need not end in NUL, as Fortran's do not. The first is promised, since
 * a program keeps the Fortran module that it was linked with, under a later runtime too. */
RUNTIME_API stint_timer *stint_tau_named_timer(const char *name, size_t length, int kind);
stint_event *tau_named_event(const char *name, size_t length);

/* Returns the innermost open timer of this thread, or phase if that is the kind, or null. Needs the lock. */
stint_timer *tau_innermost(int kind);

#endif
