/* The shim is preloaded into every process of a run. It knows no MPI's ABI and
 * links to none: each entry point is a jump through a slot.
 *
 * The first call of an entry finds the definition that the program would have
 * reached, sees which MPI library that belongs to, and fills the slot with the
 * wrapper that was built for that very library, or else with the definition. */
#ifndef STINT_SHIM_H
#define STINT_SHIM_H

#include "probe.h"

typedef void (*any_function)(void);

/* The wrappers' one export. It returns the wrapper for an entry, which will call next. */
typedef any_function wrap_function(int entry, any_function next, void *(*find)(const char *symbol));
#define WRAP_FUNCTION "stint_rt_wrap"

/* Generated. */
extern const char *const entry_symbols[];
extern any_function entry_slots[];

__attribute__((cold)) any_function bind_entry(int entry, const void *caller);

/* Returns null, and warns, if there are no wrappers for the library and none can be built. */
wrap_function *load_wrappers(const char *mpi_library);

#endif
