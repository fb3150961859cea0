/* The source files times the calls of POSIX and stdio that open, read, write and close. docs/files.md has the design. */
#include "sources/files/call.h"

static void load(void) {
    STORE(files_are_wanted, source_is_wanted("files"));
    STORE(blocking_is_wanted, source_is_wanted("waits"));
}

static const struct source files = {.name = "files", .load = load, .after_fork = calls_after_fork};
REGISTER_SOURCE(files);
