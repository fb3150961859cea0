/* The source shmem times the calls of calls.txt. It starts at the first of them, when
 * the shim loads wrappers/ as built for the program's own OpenSHMEM library. */
#ifndef STINT_SHMEM_SOURCE_H
#define STINT_SHMEM_SOURCE_H

#include "core/source.h"

/* It stands in the header, since the wrappers need its masks as constants. */
static const struct source shmem_source = {.name = "shmem", .observes = COMMUNICATING, .hides = EVERYTHING};

#endif
