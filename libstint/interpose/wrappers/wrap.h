/* How the shim gets at the wrappers that were built for one library. */
#ifndef STINT_INTERPOSE_WRAPPERS_WRAP_H
#define STINT_INTERPOSE_WRAPPERS_WRAP_H

#include <stdint.h>

#include "core/compiler.h"

typedef void (*any_function)(void);
/* Returns the address of a symbol in any loaded library, or null. */
typedef void *find_function(const char *symbol);
/* Returns the wrapper for an entry of the table, which will call next. */
typedef any_function wrap_function(uint32_t entry, any_function next, find_function *find);

/* The one export of a library of wrappers. */
RUNTIME_API wrap_function stint_rt_wrap;

#endif
