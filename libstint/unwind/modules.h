/* The executables and libraries that stacks have met.
 *
 * This folder runs in a signal handler that may have interrupted anything, so it calls
 * no other library, waits for no lock, and reads no address that it has not tested. */
#ifndef STINT_UNWIND_MODULES_H
#define STINT_UNWIND_MODULES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/compiler.h"

/* A module is the code of an executable or library, where it lies now. */
struct module {
    uintptr_t start, end;
    uintptr_t bias;  /* what loading added to the file's addresses */
    uintptr_t index; /* the address of .eh_frame_hdr, or 0 */
    uint64_t inode;
    int64_t modified;
    uint32_t id; /* in the ledger */
    bool loaded, seen;
};

/* Counts the calls of dlclose. After one, the same address may be other code. */
RUNTIME_API extern uint32_t stint_rt_unloads;

/* Forgets what was unloaded. It fails if the other modules cannot be trusted just now. */
bool modules_refresh(void);
const struct module *module_at(uintptr_t pc);
/* The same for an address that may be no code, since it looks for no further module. */
const struct module *known_module(uintptr_t pc);
/* Asks the kernel, and so never faults. */
bool is_readable(uintptr_t address, size_t size);

#endif
