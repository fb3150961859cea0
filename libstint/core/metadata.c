/* Metadata: the program's own, and what the process and its launcher say of it. */
#include "core/metadata.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "core/launcher.h"
#include "core/ledger.h"
#include "core/memory.h"
#include "core/secret.h"

struct attribute *attributes;

void metadata_set(const char *key, const char *value) {
    struct attribute **place = &attributes;
    while (*place && strcmp((*place)->key, key) != 0) place = &(*place)->next;
    char *copy = secret_mask_value(key, value);
    if (copy && !*place && (*place = memory_new(sizeof **place + strlen(key) + 1))) strcpy((*place)->key, key);
    if (!copy || !*place || ((*place)->value && strcmp((*place)->value, copy) == 0)) {
        memory_free(copy);
        return;
    }
    memory_free((*place)->value);
    (*place)->value = copy;
    ledger_write_text(KIND_ATTRIBUTE, 0, 0, key, copy);
}

void metadata_replay(void) {
    for (struct attribute *a = attributes; a; a = a->next) ledger_write_text(KIND_ATTRIBUTE, 0, 0, a->key, a->value);
}

static bool describe_command(char *command, size_t size) {
    int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    if (fd < 0) return false;
    ssize_t length = read(fd, command, size);
    close(fd);
    /* A word that was cut short is dropped: a URL without its @ would not show that it has a password. */
    if (length == (ssize_t)size)
        while (length > 0 && command[length - 1] != '\0' && command[length - 1] != ' ') length--;
    char *masked = length > 0 ? secret_mask_text(command, (size_t)length - 1) : NULL;
    if (!masked) return false;
    snprintf(command, size, "%s", masked);
    memory_free(masked);
    return true;
}

/* The process's id and start time, both of which outlast exec. */
static bool describe_lineage(char *lineage, size_t size) {
    char status[1024] = "";
    int fd = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
    if (fd < 0) return false;
    const char *field = read(fd, status, sizeof status - 1) > 0 ? strrchr(status, ')') : NULL;
    close(fd);
    for (int number = 2; field && number < 22; number++) field = strchr(field + 1, ' ');
    return field && snprintf(lineage, size, "%d-%llu", (int)getpid(), strtoull(field, NULL, 10)) > 0;
}

static void describe(void (*put)(const char *key, const char *value)) {
    char text[PATH_MAX] = "";
    put("Program", program_invocation_short_name);
    if (readlink("/proc/self/exe", text, sizeof text - 1) > 0) put("Executable", text);
    if (describe_command(text, sizeof text)) put("Command Line", text);
    if (gethostname(text, sizeof text - 1) == 0) put("Hostname", text);
    if (launcher_job_name(text, sizeof text)) put("Job", text);
}

void metadata_describe_process(void) {
    char lineage[64];
    if (!attributes && !ledger_is_file() && describe_lineage(lineage, sizeof lineage)) metadata_set(LINEAGE_KEY, lineage);
    describe(metadata_set);
}

static struct {
    const char *key, *value;
} prepared[8];
static size_t prepared_count;

static void add_prepared(const char *key, const char *value) {
    if (prepared_count < sizeof prepared / sizeof *prepared && (prepared[prepared_count].value = memory_string(value))) prepared[prepared_count++].key = key;
}

void metadata_prepare(void) { describe(add_prepared); }

void metadata_write_prepared(void) {
    for (size_t i = 0; i < prepared_count; i++) ledger_write_text(KIND_ATTRIBUTE, 0, 0, prepared[i].key, prepared[i].value);
}

/* The peak is not getrusage's, which starts from that of the process that called exec. */
void metadata_record_usage(void) {
    struct timespec cpu;
    if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu) == 0) STORE(ledger->cpu, (int64_t)cpu.tv_sec * 1000000000 + cpu.tv_nsec);

    static const char label[] = "\nVmHWM:";
    char status[4096] = "";
    int fd = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (fd < 0) return;
    const char *line = read(fd, status, sizeof status - 1) > 0 ? strstr(status, label) : NULL;
    close(fd);
    if (line) STORE(ledger->peak_memory, strtoll(line + strlen(label), NULL, 10) * 1024);
}
