/* The CPython that runs in this process, and careful ways to read its memory. */
#ifndef STINT_PYTHON_RUNTIME_H
#define STINT_PYTHON_RUNTIME_H

#include "sources/python/layouts.h"
#include "unwind/modules.h"

struct python {
    struct python_layout layout;
    uintptr_t code_type; /* 0 if its frames cannot be read */
    const char *refusal; /* says why not, until the ledger has that */
    /* These only read a variable, and so are safe in a signal handler. */
    int (*is_initialized)(void);
    int (*is_finalizing)(void);
    uintptr_t (*thread_state)(void);

    uintptr_t start, size; /* of the executable or library that has the interpreter */
    bool has_other_code;   /* that file has code of the user's too */
    bool is_embedded;      /* the program is the user's, and may go on after Python has ended */
    uintptr_t state, state_size; /* of _PyRuntime, which has the GIL */
    uint32_t forks;              /* between the program's start and this process */
};

extern __attribute__((visibility("hidden"))) struct python python;

/* Fills that in, and reports whether the process has a CPython of any version. */
bool python_find(void);

#define FIELD(type, address, offset) (*(const type *)((address) + (offset)))

static inline uint64_t mix(uint64_t hash, uint64_t word) { return (hash ^ hash >> 32 ^ word) * UINT64_C(0x9e3779b97f4a7c15); }

/* The pages that were found readable, since asking takes a system call. */
struct pages {
    uintptr_t known[512];
};

static inline bool pages_have(struct pages *pages, uintptr_t address, size_t size) {
    enum { PAGE = 4096, LARGEST = 16 << 20 };
    if (size > LARGEST || address < PAGE || address + size < address) return false;
    for (uintptr_t page = address / PAGE; page * PAGE < address + size; page++) {
        uintptr_t *slot = &pages->known[page % (sizeof pages->known / sizeof *pages->known)];
        if (*slot != page && !is_readable(page * PAGE, 1)) return false;
        *slot = page;
    }
    return true;
}

/* Reports whether the first bytes of an object can be read. */
static inline bool pages_have_object(struct pages *pages, uintptr_t object, size_t size) { return object % sizeof object == 0 && pages_have(pages, object, size); }

#endif
