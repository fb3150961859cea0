/* A whole source: it times write, and counts the bytes. A test puts this folder in place of libstint/sources/files. */
#include <stdlib.h>
#include <unistd.h>

#include "core/timing.h"
#include "interpose/next.h"

static bool on;

static void load(void) { STORE(on, getenv(LEDGER_DIR_VARIABLE) != NULL); }

static const struct source writes = {.name = "writes", .observes = FILE_ACCESS, .hides = FILE_ACCESS | COMPUTING, .load = load};
REGISTER_SOURCE(writes);

RUNTIME_API ssize_t write(int fd, const void *bytes, size_t size) {
    static struct call_timer timer = {.name = "write()"};
    if (!LOAD(on)) return NEXT(write)(fd, bytes, size);
    struct timing timing;
    timing_begin(&timing, &writes, &timer, "IO");
    ssize_t written = NEXT(write)(fd, bytes, size);
    if (timing.node && written > 0) node_add_bytes(timing.node, (uint64_t)written, 0);
    timing_end(&timing);
    return written;
}
