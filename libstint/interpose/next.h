/* Standing in front of a function of the C library: define it with RUNTIME_API, and pass the call on with NEXT.
 *
 *     RUNTIME_API int fsync(int fd) { return NEXT(fsync)(fd); }
 *
 * A constructor finds every next definition, since dlsym is not safe in a signal handler or after
 * vfork. A call that comes earlier finds its own, even if dlsym itself has made the call. */
#ifndef STINT_INTERPOSE_NEXT_H
#define STINT_INTERPOSE_NEXT_H

#include "core/compiler.h"

struct next {
    void *address; /* null until it is found */
    const char *name;
    const char *version, *rival; /* null unless the function has two versions */
};

/* Returns null if no later library defines the name. It keeps errno. */
void *next_find(struct next *next);

/* The definition that the program would have called. The linker gathers the records for the constructor. */
#define NEXT(function) NEXT_NAMED(function, #function)
#define NEXT_NAMED(function, symbol) NEXT_OR_(next_find(&next_), function, .name = symbol)
/* The same, or null before the constructor has run. It calls nothing, so a wrapper that only jumps on needs no frame. */
#define NEXT_IF_FOUND(function) NEXT_OR_(NULL, function, .name = #function)
/* One of two versions of a function, both of which versions.map lists. */
#define NEXT_VERSION(function, wanted, other) NEXT_OR_(next_find(&next_), function, .name = #function, .version = wanted, .rival = other)

#define NEXT_OR_(otherwise, function, ...)                                                                        \
    __extension__({                                                                                               \
        static struct next next_ __attribute__((section("stint_next"), aligned(sizeof(void *)))) = {__VA_ARGS__}; \
        void *address_ = LOAD(next_.address);                                                                     \
        (__typeof__(&function))(LIKELY(address_) ? address_ : otherwise);                                         \
    })

#endif
