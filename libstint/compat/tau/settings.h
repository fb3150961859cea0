/* TAU's variables. */
#ifndef STINT_COMPAT_TAU_SETTINGS_H
#define STINT_COMPAT_TAU_SETTINGS_H

#include <stdint.h>

enum { FORMAT_PROFILE, FORMAT_SNAPSHOT, FORMAT_MERGED, FORMAT_NONE };

extern struct settings {
    int format;
    uint32_t path_length; /* how many timers of a call path TAU's files have */
} settings;

/* Returns a variable's value, or null if it has none. */
const char *setting(const char *key);

/* These need the lock and a ledger. The first reads the variables and acts on them, once. */
void settings_apply(void);
/* Returns the value of TAU's equivalent of one of stint's variables, or null. */
const char *settings_equivalent(const char *variable);

#endif
