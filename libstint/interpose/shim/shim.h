/* The shim is preloaded into every process of a run. It knows no library's ABI
 * and links to none: each entry point is a jump to a target.
 *
 * The first call of an entry finds the definition that the program would have
 * reached, and sees which library that belongs to. The target becomes the wrapper
 * that was built for that very library, or else the definition. */
#ifndef STINT_INTERPOSE_SHIM_H
#define STINT_INTERPOSE_SHIM_H

#include <stdbool.h>

#include "interpose/wrappers/wrap.h"

/* trampoline.h lays one out for each entry point. */
struct entry {
    any_function target; /* null until the first call */
    uint32_t family, index;
    char symbol[];
};

/* The libraries that implement one standard. Of those in a process, the first one called is measured. */
struct family {
    const char *name;   /* of its source */
    const char *title;  /* for messages */
    const char *marker; /* a symbol that tells a real library from a stub or a namesake */
    bool warns_of_stub; /* a library that has the calls but not the marker */
    void *measured;     /* the marker's address there */
    wrap_function *wrap;
    bool tried, warned_of_stub, warned_of_second, warned_of_failure;
};

/* Returns where a call of the entry must go. */
any_function bind_entry(struct entry *entry, const void *caller);

/* Returns where a call of dlsym must go. */
any_function route_dlsym(const char *name);

/* The version that dlsym has had since the machine's first glibc. */
#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#endif

/* Returns null, and warns, if there are no wrappers for the library and none can be built. */
wrap_function *load_wrappers(struct family *family, const char *library);

#endif
