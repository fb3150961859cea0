#include "core/warning.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/ledger.h"
#include "core/memory.h"
#include "core/sys.h"

void warning_write(const char *format, ...) {
    char message[MAX_WARNING];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    if (ledger && ledger_is_file() && ledger_write_text(KIND_WARNING, 0, 0, message, NULL)) return;
    char *line = memory_format("stint: %s\n", message);
    if (line) sys(write, STDERR_FILENO, line, strlen(line));
    memory_free(line);
}
