/* Both functions return a copy with passwords and tokens masked, for memory_free, or null. */
#ifndef STINT_CORE_SECRET_H
#define STINT_CORE_SECRET_H

#include <stddef.h>

/* A NUL in the text ends an argument, and becomes a blank. */
char *secret_mask_text(const char *text, size_t length);
char *secret_mask_value(const char *key, const char *text);

#endif
