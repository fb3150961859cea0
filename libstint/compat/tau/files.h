/* The files of a profile or a dump: where they go, what they are called, and that each appears whole. */
#ifndef STINT_COMPAT_TAU_FILES_H
#define STINT_COMPAT_TAU_FILES_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

const char *dump_dir(void);

/* These need the lock and a ledger. */
uint32_t dump_context(void);
/* Returns path, which is empty if the name is too long. With counters, each metric has a folder; null stands for none. */
char *dump_name_file(char path[PATH_MAX], const char *metric, const char *prefix, uint32_t context, uint32_t thread);
/* Returns 0 or an errno value. */
int dump_replace_file(char *path, const char *content, size_t size);

#endif
