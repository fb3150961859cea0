/* Warnings. Under `stint run` they go into the ledger, so that a thousand ranks print each once. */
#include "runtime.h"

#include <stdarg.h>
#include <string.h>

void stint_rt_warn(bool *once, const char *format, ...) {
    if (__atomic_exchange_n(once, true, __ATOMIC_RELAXED)) return;
    int saved_errno = errno;
    char message[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);

    bool recorded = false, locked_here = lock_patiently(); /* the caller may have the lock */
    if (locked_here) process_open();
    if (ledger && ledger_is_file()) recorded = ledger_write_text(KIND_WARNING, 0, 0, message, NULL);
    char *line = recorded ? NULL : memory_format("stint: %s\n", message);
    if (line) sys(write, STDERR_FILENO, line, strlen(line));
    memory_free(line);
    if (locked_here) unlock();
    errno = saved_errno;
}

void warn_about_timer(bool *once, uint32_t id, const char *problem) {
    if (LOAD(*once) || !lock()) return;
    const char *name = registry_timer(id)->listed;
    unlock();
    stint_rt_warn(once, "timer \"%.200s\" %s", name, problem);
}
