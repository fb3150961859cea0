/* Finds what an entry point stands in front of. */
#define _GNU_SOURCE
#include "shim.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static const char *object_of(const void *address) {
    Dl_info info;
    return address && dladdr(address, &info) ? info.dli_fname : "";
}

/* Searches a loaded library and its dependencies. One that has the symbol stays loaded for good. */
static void *find_from(const char *object, const char *symbol) {
    if (!*object || strcmp(object, object_of(entry_slots)) == 0) return NULL;
    void *handle = dlopen(object, RTLD_LAZY | RTLD_NOLOAD);
    void *address = handle ? dlsym(handle, symbol) : NULL;
    if (handle && !address) dlclose(handle);
    return address;
}

struct nth_object {
    int to_skip;
    char path[PATH_MAX];
};

static int copy_path(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    struct nth_object *nth = data;
    if (nth->to_skip-- > 0) return 0;
    snprintf(nth->path, sizeof nth->path, "%s", object->dlpi_name);
    return 1;
}

/* Also sees what was opened with RTLD_LOCAL. It goes one object a pass, as dlopen must not be called within one. */
static void *find_anywhere(const char *symbol) {
    void *address = NULL;
    for (int n = 1; !address; n++) {
        struct nth_object nth = {.to_skip = n};
        if (!dl_iterate_phdr(copy_path, &nth)) break;
        address = find_from(nth.path, symbol);
    }
    return address;
}

static void *find_variable(const char *symbol) {
    void *address = dlsym(RTLD_DEFAULT, symbol);
    return address ? address : find_anywhere(symbol);
}

static void *find_next(const char *symbol, const void *caller) {
    void *address = dlsym(RTLD_NEXT, symbol);
    if (!address) address = find_from(object_of(caller), symbol);
    return address ? address : find_anywhere(symbol); /* the caller may have made a tail call */
}

/* An MPI library is known by the address of its PMPI_Init. The first one called is the one measured. */
static void *measured_library;
static wrap_function *wrap;

static void load_for_measured_library(void) { wrap = load_wrappers(object_of(measured_library)); }

static any_function wrapped(int entry, void *next) {
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    static bool warned_of_stub, warned_of_second;
    void *library = find_from(object_of(next), "PMPI_Init"), *first = NULL;
    if (!library) {
        stint_rt_warn(&warned_of_stub, "the MPI calls that go to %s are not measured, as it has no MPI library behind it", object_of(next));
        return (any_function)next;
    }
    if (!__atomic_compare_exchange_n(&measured_library, &first, library, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) && first != library) {
        stint_rt_warn(&warned_of_second, "the program calls two MPI libraries; only %s is measured", object_of(first));
        return (any_function)next;
    }
    pthread_once(&loaded, load_for_measured_library);
    return wrap ? wrap(entry, (any_function)next, find_variable) : (any_function)next;
}

static int fail(void) { return -1; }

any_function bind_entry(int entry, const void *caller) {
    static bool warned;
    int saved_errno = errno;
    any_function target = (any_function)fail;
    void *next = find_next(entry_symbols[entry], caller);
    if (next) {
        target = wrapped(entry, next);
        PUBLISH(entry_slots[entry], target);
    } else {
        stint_rt_warn(&warned, "the program called %s with no MPI library loaded, and got an error", entry_symbols[entry]);
    }
    dlerror(); /* our failed searches are not the program's */
    errno = saved_errno;
    return target;
}

/* ASan refuses to start after another library, lest that replace malloc, which
 * ours do not. This holds even where a script sets its own ASAN_OPTIONS. */
RUNTIME_API const char *__asan_default_options(void);
__attribute__((no_sanitize_address)) const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }
