#include <stdbool.h>
#include <stdint.h>

/* As inherit.State. */
extern struct stint_state {
    uint64_t ignored, blocked;
    bool closed[3];
    uint64_t files, tasks;
} stint_original;
