/* Short names for the compiler's attributes and atomic operations. */
#ifndef STINT_CORE_COMPILER_H
#define STINT_CORE_COMPILER_H

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define ALWAYS_INLINE inline __attribute__((always_inline))
/* For a slow path, which must stay out of a function that inlines all else. */
#define COLD __attribute__((noinline, cold))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
/* Exports a symbol. Those named stint_rt_* are for the shim and the wrappers, which are
 * always built from the same source. They are no part of the API. */
#define RUNTIME_API __attribute__((visibility("default")))
/* The loader and the sanitizers reach the functions with this mark before any sanitizer is ready. */
#define EARLY __attribute__((no_sanitize("address", "thread", "undefined")))

/* Other threads and processes read a ledger while it is written. These say so
 * to the compiler, and cost no more than plain loads and stores. */
#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define STORE(field, value) __atomic_store_n(&(field), (value), __ATOMIC_RELAXED)
#define PUBLISH(field, value) __atomic_store_n(&(field), (value), __ATOMIC_RELEASE)
#define OBSERVE(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)

static inline void store_double(double *field, double value) { __atomic_store(field, &value, __ATOMIC_RELAXED); }

static inline double load_double(double *field) {
    double value;
    __atomic_load(field, &value, __ATOMIC_RELAXED);
    return value;
}

#endif
