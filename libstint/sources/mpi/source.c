#include "core/source.h"
#include "sources/mpi/cells.h"

/* The wrappers have the masks, in source.h, and cannot link to these. */
static const struct source hooks = {.name = "mpi", .thread_end = awaited_end_thread, .after_fork = awaited_after_fork};
REGISTER_SOURCE(hooks);
