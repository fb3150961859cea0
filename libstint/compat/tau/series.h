/* The files of TAU's XML. Both functions need the lock. */
#ifndef STINT_COMPAT_TAU_SERIES_H
#define STINT_COMPAT_TAU_SERIES_H

#include <stdbool.h>
#include <stdint.h>

/* Adds a snapshot of the lane at this cell, or with 0 of every lane. Returns 0 or an errno value. */
int series_write(const char *name, uint32_t root, bool merged);
bool series_is_begun(void);

#endif
