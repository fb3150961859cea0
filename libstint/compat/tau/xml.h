/* Writes TAU's XML. It needs the lock. */
#ifndef STINT_COMPAT_TAU_XML_H
#define STINT_COMPAT_TAU_XML_H

#include <stdio.h>

#include "core/snapshot.h"

/* Writes one lane as a block of XML, from a snapshot for each metric. */
bool tau_write_block(FILE *out, const struct snapshot *metrics, size_t count, uint32_t root, uint32_t context, const char *name);

#endif
