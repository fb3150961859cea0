/* The rows of TAU's call paths. */
#ifndef STINT_COMPAT_TAU_ROWS_H
#define STINT_COMPAT_TAU_ROWS_H

#include "core/snapshot.h"

enum { WHOLE_PATHS = MAX_DEPTH + 1 };


/* A row is the paths that end in the same timers. */
struct tau_row {
    uint32_t cell;   /* of the earliest */
    uint32_t length; /* how many timers name it */
    struct totals values;
};

/* Returns a lane's rows, the root's first, or null and a count of 0. The caller frees them. */
struct tau_row *rows_of(const struct snapshot *snapshot, uint32_t root, uint32_t longest, size_t *count);

#endif
