/* A constructor may open a region, so its workers must not wait for dlopen's lock. This reads the objects' tables instead. */
#include "sources/openmp/runtimes.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "core/memory.h"
#include "core/source.h"
#include "interpose/objects.h"
#include "unwind/modules.h"

/* Every runtime has it, and no wrapper. */
#define MARKER "omp_get_nested"

const struct runtime *global_runtime;
THREAD_LOCAL const struct runtime *latest_runtime;

struct search {
    const void *address;
    struct dl_phdr_info object; /* the one found */
    const struct dl_phdr_info *user;
    int count;
};

static void keep(struct search *search, const struct dl_phdr_info *object) {
    search->object = (struct dl_phdr_info){.dlpi_addr = object->dlpi_addr, .dlpi_phdr = object->dlpi_phdr, .dlpi_phnum = object->dlpi_phnum};
}

static int find_holder(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    struct search *search = data;
    return segment_at(object, PT_LOAD, search->address) ? keep(search, object), 1 : 0;
}

/* An object without segments stands for none. */
static struct dl_phdr_info object_at(const void *address) {
    struct search search = {.address = address};
    dl_iterate_phdr(find_holder, &search);
    return search.object;
}

static struct extent function_in(const struct dl_phdr_info *object, const char *name) {
    const ElfW(Sym) *symbol = object_definition(object, name);
    return symbol ? (struct extent){(const char *)(object->dlpi_addr + symbol->st_value), symbol->st_size} : (struct extent){0};
}

struct extent function_beside(const void *code, const char *name) {
    struct dl_phdr_info object = object_at(code);
    return function_in(&object, name);
}

static bool is_runtime(const struct dl_phdr_info *object) { return object_definition(object, MARKER) && object_definition(object, "GOMP_barrier"); }

static void *next_definition(const char *name) {
    void *address = dlsym(RTLD_NEXT, name);
    if (!address) dlerror(); /* our failed search is not the program's */
    return address;
}

static int find_runtime(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size, (void)data;
    return is_runtime(object);
}

/* Another tool may stand between, so this goes by the loader's order. A search that fails allocates, so most programs are spared it. */
void runtimes_prepare(void) {
    static struct runtime global;
    if (!dl_iterate_phdr(find_runtime, NULL) || !next_definition("GOMP_barrier")) return;
#define BY_HAND(name) global.name = next_definition(#name);
#include "sources/openmp/names.def"
    global.has_ompt = function_beside(global.omp_get_nested, "__kmpc_fork_call").start != NULL;
    PUBLISH(global_runtime, &global);
}

/* Looks for a runtime to which the loader has bound one of an object's other calls. Reports whether it makes any. */
static bool find_bound(const struct dl_phdr_info *user, ElfW(Sxword) table, ElfW(Sxword) size, struct dl_phdr_info *runtime) {
    const ElfW(Rela) *relocations = dynamic_table(user, table);
    const ElfW(Sym) *symbols = dynamic_table(user, DT_SYMTAB);
    const char *names = dynamic_table(user, DT_STRTAB);
    bool uses_openmp = false;
    for (size_t i = 0, count = dynamic_number(user, size) / sizeof *relocations; i < count && !runtime->dlpi_phnum; i++) {
        const char *name = names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
        if (strncmp(name, "GOMP_", strlen("GOMP_")) != 0 && strncmp(name, "omp_", strlen("omp_")) != 0) continue;
        struct dl_phdr_info target = object_at(*(void *const *)(user->dlpi_addr + relocations[i].r_offset));
        if (is_runtime(&target)) *runtime = target;
        uses_openmp = true;
    }
    return uses_openmp;
}

/* Keeps the runtime that the user needs by name, else the first. */
static int find_needed(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    struct search *search = data;
    if (!is_runtime(object)) return 0;
    const char *soname = (const char *)dynamic_table(object, DT_STRTAB) + dynamic_number(object, DT_SONAME);
    if (search->count++ == 0 || object_needs(search->user, soname)) keep(search, object);
    return 0;
}

/* The wrapped calls must reach the same runtime as the others. Reports whether the object has any say in that. */
static bool choose_runtime(const struct dl_phdr_info *user, struct dl_phdr_info *runtime) {
    if (is_runtime(user)) return *runtime = *user, true;
    bool calls = find_bound(user, DT_JMPREL, DT_PLTRELSZ, runtime), refers = find_bound(user, DT_RELA, DT_RELASZ, runtime);
    if (runtime->dlpi_phnum) return true;
    struct search search = {.user = user};
    dl_iterate_phdr(find_needed, &search);
    const void *made_global = (calls || refers) && search.count > 1 ? next_definition(MARKER) : NULL; /* as PyTorch's is */
    *runtime = made_global ? object_at(made_global) : search.object;
    return calls || refers;
}

/* The code of one object, and where its calls go. These are never freed. */
static struct binding {
    struct binding *next;
    uint32_t unloads; /* it holds only until the next dlclose */
    struct bound {
        uintptr_t start, size;
        bool names_runtime;
        struct runtime runtime;
    } to;
} *bindings;

static void describe(const void *code, struct bound *to) {
    struct dl_phdr_info user = object_at(code), runtime = {0};
    const ElfW(Phdr) *segment = segment_at(&user, PT_LOAD, code);
    to->start = segment ? user.dlpi_addr + segment->p_vaddr : (uintptr_t)code;
    to->size = segment ? segment->p_memsz : 1;
    to->names_runtime = choose_runtime(&user, &runtime);
#define BY_HAND(name) to->runtime.name = (void *)function_in(&runtime, #name).start;
#include "sources/openmp/names.def"
    to->runtime.has_ompt = object_definition(&runtime, "__kmpc_fork_call") != NULL;
}

static COLD const struct bound *new_binding(const void *code) {
    static struct bound spare;
    int saved_errno = errno;
    uint32_t outer = hide(EVERYTHING), unloads = LOAD(stint_rt_unloads);
    struct bound to;
    memset(&to, 0, sizeof to); /* with its padding, for memcmp */
    describe(code, &to);
    struct binding *b = OBSERVE(bindings);
    while (b && memcmp(&b->to, &to, sizeof to) != 0) b = b->next;
    if (!b && (b = memory_new(sizeof *b))) {
        memcpy(&b->to, &to, sizeof to);
        b->unloads = unloads;
        b->next = LOAD(bindings);
        while (!__atomic_compare_exchange_n(&bindings, &b->next, b, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {}
    }
    if (b) STORE(b->unloads, unloads);
    unhide(outer);
    errno = saved_errno;
    return b ? &b->to : memcpy(&spare, &to, sizeof to); /* without memory, the call must still go somewhere */
}

const struct runtime *private_runtime(const void *code) {
    const struct binding *b = OBSERVE(bindings);
    while (b && ((uintptr_t)code - b->to.start >= b->to.size || LOAD(b->unloads) != LOAD(stint_rt_unloads))) b = b->next;
    const struct bound *to = b ? &b->to : new_binding(code);
    if (to->names_runtime || !latest_runtime) latest_runtime = &to->runtime;
    return latest_runtime;
}
