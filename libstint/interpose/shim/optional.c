/* Keeps a program from finding a library, such as MPI, where there is only stint.
 *
 * Programs test for an optional library, or for a call that older MPIs lack, with a
 * weak reference or with dlsym. Both must fail until some other loaded object has the
 * name. It cannot be left out beforehand, as any process may yet open an MPI library. */
#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "families.h" /* generated */
#include "interpose/objects.h"
#include "interpose/shim/shim.h"
#include "interpose/wrappers/wrap.h"

/* This calls nothing, since sanitizers use dlsym to find even strcmp. */
EARLY static bool may_be_borrowed(const char *name) {
    static const char prefixes[][32] = {BORROWED_PREFIXES};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        size_t same = 0;
        while (prefixes[i][same] && prefixes[i][same] == name[same]) same++;
        if (!prefixes[i][same]) return true;
    }
    return false;
}

struct search {
    const char *name;
    bool in_shim, in_core, core_is_linked;
};

EARLY static int find_other_definition(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    struct search *search = data;
    const char *slash = strrchr(object->dlpi_name, '/'), *file = slash ? slash + 1 : object->dlpi_name;
    bool defines = object_definition(object, search->name) != NULL;
    if (strcmp(file, "libstint-shim.so") == 0)
        search->in_shim |= defines;
    else if (strcmp(file, "libstint.so.1") == 0)
        search->in_core |= defines;
    else if (defines)
        return 1;
    else
        search->core_is_linked |= strncmp(file, "libstint-", strlen("libstint-")) != 0 && object_needs(object, "libstint.so.1");
    return 0;
}

/* Reports whether the name is there only because stint was preloaded. */
EARLY static bool is_hidden(const char *name) {
    if (!may_be_borrowed(name)) return false;
    struct search search = {.name = name};
    return !dl_iterate_phdr(find_other_definition, &search) && (search.in_shim || (search.in_core && !search.core_is_linked));
}

#pragma weak dlvsym /* which musl lacks; dlsym is not replaced there */

typedef void *dlsym_function(void *handle, const char *name);

EARLY static dlsym_function *next_dlsym(void) {
    static dlsym_function *next;
    if (LOAD(next)) return LOAD(next);
    dlsym_function *libcs = (dlsym_function *)dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
    STORE(next, (dlsym_function *)libcs(RTLD_NEXT, "dlsym")); /* another preloaded library may stand between */
    return LOAD(next);
}

/* A search that starts behind stint fails, and leaves dlerror its message. */
EARLY static void *search_behind(void *handle, const char *name) {
    (void)handle;
    void *volatile address = next_dlsym()(RTLD_NEXT, name); /* no tail call, as the caller decides what is next */
    return address;
}

EARLY any_function route_dlsym(const char *name) { return (any_function)(name && is_hidden(name) ? search_behind : next_dlsym()); }

/* The loader has made the whole pages of the RELRO segment read-only. */
EARLY static void clear(const struct dl_phdr_info *object, uintptr_t *slot) {
    const ElfW(Phdr) *segment = segment_at(object, PT_LOAD, slot), *relro = segment_at(object, PT_GNU_RELRO, slot);
    uintptr_t page_size = getauxval(AT_PAGESZ), page = (uintptr_t)slot & -page_size;
    bool is_locked = relro && page + page_size <= object->dlpi_addr + relro->p_vaddr + relro->p_memsz;
    if (!segment || !(segment->p_flags & PF_W) || (is_locked && mprotect((void *)page, page_size, PROT_READ | PROT_WRITE) != 0)) return;
    *slot = 0;
    if (is_locked) mprotect((void *)page, page_size, PROT_READ);
}

/* Those for calls are in another table, and need no care: a program tests the address first. */
EARLY static int clear_weak_references(struct dl_phdr_info *object, size_t size, void *address) {
    (void)size;
    if (!segment_at(object, PT_LOAD, address)) return 0;
    const ElfW(Rela) *relocations = dynamic_table(object, DT_RELA);
    const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
    const char *names = dynamic_table(object, DT_STRTAB);
    size_t count = dynamic_number(object, DT_RELASZ) / sizeof *relocations, without_symbol = dynamic_number(object, DT_RELACOUNT);
    for (size_t i = without_symbol; i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF && is_hidden(names + symbol->st_name))
            clear(object, (uintptr_t *)(object->dlpi_addr + relocations[i].r_offset));
    }
    return 1;
}

EARLY static void hide_from_object_at(void *address) {
    int saved_errno = errno;
    dl_iterate_phdr(clear_weak_references, address);
    errno = saved_errno;
}

/* glibc's startup code in each library calls this hook of gprof's, once the library is
 * relocated and before its constructors. Wrapping dlopen would be too late for those,
 * and would lose the caller's search path. */
RUNTIME_API void __gmon_start__(void);
EARLY void __gmon_start__(void) { hide_from_object_at(__builtin_return_address(0)); }

/* A program's own call of that hook may have been left out by the linker. */
__attribute__((constructor)) static void hide_from_program(void) { hide_from_object_at((void *)getauxval(AT_ENTRY)); }
