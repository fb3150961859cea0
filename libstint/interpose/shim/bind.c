/* Finds what an entry point stands in front of. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "core/process.h"
#include "core/source.h"
#include "families.h" /* generated */
#include "interpose/shim/shim.h"
#include "interpose/wrappers/wrap.h"

static struct family families[] = {FAMILIES};

static const char *object_of(const void *address) {
    Dl_info info;
    return address && dladdr(address, &info) ? info.dli_fname : "";
}

/* Searches a loaded library and its dependencies. One that has the symbol stays loaded for good. */
static void *find_from(const char *object, const char *symbol) {
    if (!*object || strcmp(object, object_of(families)) == 0) return NULL;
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

static wrap_function *wrappers_of(struct family *family) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    if (OBSERVE(family->tried)) return family->wrap;
    uint32_t outer = hide(EVERYTHING);
    pthread_mutex_lock(&mutex);
    if (!family->tried) family->wrap = load_wrappers(family, object_of(family->measured));
    PUBLISH(family->tried, true);
    pthread_mutex_unlock(&mutex);
    unhide(outer);
    return family->wrap;
}

static any_function wrapped(const struct entry *entry, void *next) {
    struct family *family = &families[entry->family];
    void *library = find_from(object_of(next), family->marker), *first = NULL;
    if (!library) {
        if (family->warns_of_stub)
            stint_rt_warn(&family->warned_of_stub, "the %s calls that go to %s are not measured, as it has no %s library behind it", family->title, object_of(next), family->title);
        return (any_function)next;
    }
    if (!__atomic_compare_exchange_n(&family->measured, &first, library, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) && first != library) {
        stint_rt_warn(&family->warned_of_second, "the program calls two %s libraries; only %s is measured", family->title, object_of(first));
        return (any_function)next;
    }
    wrap_function *wrap = wrappers_of(family);
    return wrap ? wrap(entry->index, (any_function)next, find_variable) : (any_function)next;
}

static int fail(void) { return -1; }

any_function bind_entry(struct entry *entry, const void *caller) {
    static bool warned;
    int saved_errno = errno;
    any_function target = (any_function)fail;
    void *next = find_next(entry->symbol, caller);
    if (next) {
        target = wrapped(entry, next);
        PUBLISH(entry->target, target);
    } else {
        stint_rt_warn(&warned, "the program called %s with no %s library loaded, and got an error", entry->symbol, families[entry->family].title);
    }
    dlerror(); /* our failed searches are not the program's */
    errno = saved_errno;
    return target;
}
