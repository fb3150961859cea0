/* What each descriptor is, and the names of files. */
#ifndef STINT_FILES_TABLE_H
#define STINT_FILES_TABLE_H

#include <stdint.h>

#include "core/compiler.h"

/* A descriptor is one of these or, if it is a file that has been named, that name's id. */
enum { UNKNOWN, UNTIMED, PIPE, SOCKET, DEVICE, UNNAMED, FIRST_NAME };
enum { MAX_DESCRIPTORS = 1 << 16 };

extern uint16_t descriptors[MAX_DESCRIPTORS] __attribute__((visibility("hidden")));

static inline unsigned descriptor_known(int fd) { return (unsigned)fd < MAX_DESCRIPTORS ? LOAD(descriptors[fd]) : UNTIMED; }

static inline void descriptor_forget(int fd) {
    if (descriptor_known(fd) != UNKNOWN && (unsigned)fd < MAX_DESCRIPTORS) STORE(descriptors[fd], UNKNOWN);
}

/* All of these keep errno. */

void descriptors_forget(unsigned first, unsigned last);
/* Asks the kernel what a descriptor is, and returns that. A file keeps its name. */
unsigned descriptor_examine(int fd);

/* These need an open leaf, and return a name's id or UNNAMED. Without a path, the first takes the kernel's. */
unsigned descriptor_name(int fd, const char *path);
unsigned name_of(const char *path);

void table_after_fork(void);

#endif
