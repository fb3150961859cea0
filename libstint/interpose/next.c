#include "interpose/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/auxv.h>

#include "core/source.h"
#include "interpose/objects.h"

extern struct next __start_stint_next[] __attribute__((visibility("hidden")));
extern struct next __stop_stint_next[] __attribute__((visibility("hidden")));

static THREAD_LOCAL volatile bool in_dlsym; /* the C library declares that dlsym never calls back */

struct search {
    const char *name;
    bool past_us;
    uintptr_t address;
    bool is_resolver;
};

EARLY static int search_object(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    struct search *search = data;
    const ElfW(Sym) *symbol = search->past_us ? object_definition(object, search->name) : NULL;
    search->past_us |= segment_at(object, PT_LOAD, __start_stint_next) != NULL;
    if (!symbol) return 0;
    search->address = object->dlpi_addr + symbol->st_value;
    search->is_resolver = ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
    return 1;
}

/* Reads the symbol tables itself, which allocates nothing. It knows less of scopes than dlsym, so its result is not kept. */
EARLY static void *find_without_dlsym(const char *name) {
    struct search search = {.name = name};
    dl_iterate_phdr(search_object, &search);
    return search.is_resolver ? ((void *(*)(unsigned long))search.address)(getauxval(AT_HWCAP)) : (void *)search.address;
}

EARLY void *next_find(struct next *next) {
    if (in_dlsym) return find_without_dlsym(next->name);
    int saved_errno = errno;
    in_dlsym = true;
    void *address = dlsym(RTLD_NEXT, next->name);
    /* dlvsym alone would pass over a sanitizer's definition, which has no version. */
    if (address && next->version && address == dlvsym(RTLD_NEXT, next->name, next->rival)) address = dlvsym(RTLD_NEXT, next->name, next->version);
    if (!address || next->version) dlerror(); /* our failed search is not the program's */
    in_dlsym = false;
    STORE(next->address, address);
    errno = saved_errno;
    return address;
}

__attribute__((constructor)) static void find_all(void) {
    uint32_t outer = hide(EVERYTHING);
    for (struct next *next = __start_stint_next; next < __stop_stint_next; next++)
        if (!LOAD(next->address)) next_find(next);
    unhide(outer);
}
