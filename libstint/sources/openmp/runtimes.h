/* Finds the OpenMP runtime that a call would have reached without stint. A process may
 * have several, since Python's packages each bring a private copy. */
#ifndef STINT_OPENMP_RUNTIMES_H
#define STINT_OPENMP_RUNTIMES_H

#include <stdbool.h>
#include <stddef.h>

#include "core/compiler.h"

struct runtime {
#define BY_HAND(name) void *name;
#include "sources/openmp/names.def"
    bool has_ompt; /* it is LLVM's or Intel's, which offer GCC's names too, and report the calls themselves */
};

/* The one that the program started with, which all code then binds to; or null. */
extern const struct runtime *global_runtime;
/* The one that this thread has used last. It serves code that names none, as when a function has ended by jumping to a wrapper. */
extern THREAD_LOCAL const struct runtime *latest_runtime;

void runtimes_prepare(void);
const struct runtime *private_runtime(const void *code);

static inline const struct runtime *runtime_of(const void *code) {
    const struct runtime *global = OBSERVE(global_runtime);
    return LIKELY(global) ? global : private_runtime(code);
}

/* Where a function lies. */
struct extent {
    const char *start;
    size_t size;
};

/* Looks in the library that holds some code, and takes no lock of dlopen's. It is all zeros if the library lacks the function. */
struct extent function_beside(const void *code, const char *name);

#endif
