/* Tells the sources of a seccomp filter that the thread is about to install. A call without a filter only probes. */
#ifndef STINT_INTERPOSE_SECCOMP_H
#define STINT_INTERPOSE_SECCOMP_H

#include <linux/seccomp.h>
#include <sys/prctl.h>

#include "core/source.h"

static ALWAYS_INLINE void announce_prctl(int option, unsigned long mode, unsigned long filter) {
    if (option == PR_SET_SECCOMP && (mode == SECCOMP_MODE_STRICT || filter)) CALL_SOURCES(before_sandbox, mode == SECCOMP_MODE_STRICT ? NULL : (void *)filter);
}

static ALWAYS_INLINE void announce_seccomp(int operation, int flags, long filter) {
    enum { SET_STRICT, SET_FILTER }; /* older headers lack them */
    if (operation == SET_FILTER ? filter != 0 : operation == SET_STRICT && !flags && !filter) CALL_SOURCES(before_sandbox, (void *)filter);
}

#endif
