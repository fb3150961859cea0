/* The source mpi times the calls of calls.txt. It starts at the first of them, when
 * the shim loads wrappers/ as built for the program's own MPI library. */
#ifndef STINT_MPI_SOURCE_H
#define STINT_MPI_SOURCE_H

#include "core/source.h"

/* It stands in the header, since the wrappers need its masks as constants. */
static const struct source mpi_source = {.name = "mpi", .observes = COMMUNICATING, .hides = EVERYTHING};

#endif
