/* Marks, for callers whose labels do not end in NUL. */
#ifndef STINT_CORE_MARKS_H
#define STINT_CORE_MARKS_H

#include <stddef.h>

/* A negative rgb is no colour. */
void mark_begin(const char *label, size_t length, int rgb);

#endif
