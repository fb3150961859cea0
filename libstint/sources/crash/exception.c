/* The structures are those of the Itanium C++ ABI, as GCC's library has them. */
#include "sources/crash/exception.h"

#include "core/compiler.h"
#include "unwind/modules.h"

struct type_info {
    const void *virtual_table;
    const char *name;
};

struct exception {
    const void *type; /* or, if the exception was rethrown from a pointer, the object of the original */
    uintptr_t handling[9];
    uint64_t class, unwinding[3]; /* the thrown object follows */
};

#define PRIMARY UINT64_C(0x474e5543432b2b00) /* "GNUCC++" */
#define DEPENDENT (PRIMARY + 1)

/* The second is in GCC's library alone. LLVM's would allocate in the first. */
extern const struct exception **__cxa_get_globals(void) __attribute__((weak));
extern void _ZN9__gnu_cxx27__verbose_terminate_handlerEv(void) __attribute__((weak));

static THREAD_LOCAL const struct exception **caught;

void exceptions_follow(void) {
    if (__cxa_get_globals && _ZN9__gnu_cxx27__verbose_terminate_handlerEv) caught = __cxa_get_globals();
}

static bool can_read(const void *at, size_t size) { return is_readable((uintptr_t)at, size); }

const char *exception_type(void) {
    enum { LONGEST = 512 };
    const struct exception *e = caught ? *caught : NULL;
    if (can_read(e, sizeof *e) && e->class == DEPENDENT) e = (const struct exception *)e->type - 1;
    if (!can_read(e, sizeof *e) || e->class != PRIMARY || !can_read(e->type, sizeof(struct type_info))) return NULL;
    const char *name = ((const struct type_info *)e->type)->name;
    for (size_t i = 0; i < LONGEST && can_read(name + i, 1); i++)
        if (!name[i]) return name + (name[0] == '*'); /* which marks a type that is local to its file */
    return NULL;
}
