#include <mpi.h>

#include "expect.h"

/* LARGE names a header that turns each call into its large-count twin. */
#ifdef LARGE
#include LARGE
typedef MPI_Count counter;
typedef MPI_Aint displacement;
#else
typedef int counter, displacement;
#endif

#define WORLD MPI_COMM_WORLD

static inline void joined(const char *call) {
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    begin_expecting(rank, ranks);
    expect_call(call, 0, 0);
}

static inline void init(void) {
    MPI_Init(NULL, NULL);
    joined("MPI_Init");
}

/* Returns the world with its ranks in reverse order. */
static inline MPI_Comm reversed_world(void) {
    MPI_Comm comm;
    CALLS(MPI_Comm_split, WORLD, 0, -rank, &comm);
    return comm;
}
