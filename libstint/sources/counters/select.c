/* Which counters the environment asks for, and which of them this machine has. */
#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/memory.h"
#include "core/process.h"
#include "core/registry.h"
#include "core/source.h"
#include "sources/counters/counters.h"

static const struct row {
    const char *names, *processors, *terms;
} table[] = {
#define COUNTER(names, processors, terms) {names, processors, terms},
#include "sources/counters/counters.def"
};

struct term terms[MAX_TERMS];
uint32_t term_count, machine_counter_count;
stint_event *machine_counters[MAX_TERMS];

/* These would always count 0 in user mode. */
static bool in_kernel(const struct term *t) {
    return t->type == PERF_TYPE_SOFTWARE && (t->config == PERF_COUNT_SW_CONTEXT_SWITCHES || t->config == PERF_COUNT_SW_CPU_MIGRATIONS);
}

int term_open(const struct term *t, int leader) {
    struct perf_event_attr attr = {
        .type = t->type,
        .size = PERF_ATTR_SIZE_VER0,
        .config = t->config,
        .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .exclude_kernel = !in_kernel(t),
        .exclude_hv = 1,
    };
    return (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

/* Returns why the event cannot be counted, or null. */
static const char *try_term(const struct term *t) {
    int fd = term_open(t, -1);
    if (fd >= 0) {
        close(fd);
        return NULL;
    }
    if (errno == ENOENT || errno == EOPNOTSUPP || errno == EINVAL)
        return t->copies > 1 ? "not every kind of core can count it" : "the processor lacks it, or a virtual machine hides it";
    if (errno != EACCES && errno != EPERM) return strerror(errno);
    return in_kernel(t) ? "the kernel does not allow it; it needs kernel.perf_event_paranoid at 1 or less"
                        : "the kernel does not allow it; it needs kernel.perf_event_paranoid at 2 or less";
}

static void identify_processor(char *processor, size_t size) {
    static const char *const keys[] = {"vendor_id\t", "cpu family\t", "model\t", "CPU implementer\t", "CPU part\t"};
    char line[256], value[32];
    FILE *cpuinfo = fopen("/proc/cpuinfo", "re");
    *processor = '\0';
    while (cpuinfo && fgets(line, sizeof line, cpuinfo) && *line != '\n')
        for (size_t i = 0, length = strlen(processor); i < sizeof keys / sizeof *keys; i++)
            if (strncmp(line, keys[i], strlen(keys[i])) == 0 && sscanf(line, "%*[^:]: %31s", value) == 1)
                snprintf(processor + length, size - length, "%s%s", length ? "-" : "", value);
    if (cpuinfo) fclose(cpuinfo);
}

static bool matches(const char *expression, const char *text) {
    regex_t compiled;
    regmatch_t match;
    if (regcomp(&compiled, expression, REG_EXTENDED) != 0) return false;
    bool whole = regexec(&compiled, text, 1, &match, 0) == 0 && match.rm_so == 0 && text[match.rm_eo] == '\0';
    regfree(&compiled);
    return whole;
}

/* Gives name the row's spelling, if the row has it. */
static bool respell(char *name, const struct row *row) {
    size_t length = strlen(name);
    for (const char *known = row->names; known; known = strchr(known, ' ') ? strchr(known, ' ') + 1 : NULL)
        if (strcspn(known, " ") == length && strncasecmp(known, name, length) == 0) return memcpy(name, known, length);
    return false;
}

/* The types of the PMUs that count for some cores only. A hybrid processor has several. */
static uint32_t core_types[MAX_PMUS - 1], core_type_count;

static void find_core_types(void) {
    glob_t found;
    if (glob("/sys/bus/event_source/devices/*/cpus", 0, NULL, &found) != 0) return;
    for (size_t i = 0; i < found.gl_pathc && core_type_count < MAX_PMUS - 1; i++) {
        char *path = found.gl_pathv[i];
        strcpy(strrchr(path, '/'), "/type"); /* as long as "/cpus" */
        FILE *file = fopen(path, "re");
        if (file && fscanf(file, "%" SCNu32, &core_types[core_type_count]) == 1) core_type_count++;
        if (file) fclose(file);
    }
    globfree(&found);
}

/* A raw event names its PMU by its type, and a generic one in the upper half of its configuration. */
static struct term copy_for(struct term t, uint32_t core) {
    if (t.type != PERF_TYPE_SOFTWARE) t.pmu = 1 + core;
    if (t.copies > 1 && t.type == PERF_TYPE_RAW)
        t.type = core_types[core];
    else if (t.copies > 1)
        t.config |= (uint64_t)core_types[core] << 32;
    return t;
}

/* Returns why the counter is left out, or null. */
static const char *add_terms(const char *name, const char *definition) {
    for (uint32_t i = 0; i < machine_counter_count; i++)
        if (strcmp(machine_counters[i]->name, name) == 0) return NULL;
    uint32_t end = term_count;
    struct term t = {.counter = machine_counter_count};
    for (int used; sscanf(definition, "%" SCNu32 ":%" SCNx64 "*%" SCNu32 "%n", &t.type, &t.config, &t.weight, &used) == 3; definition += used) {
        t.copies = t.type == PERF_TYPE_SOFTWARE || core_type_count < 2 ? 1 : core_type_count;
        for (uint32_t core = 0; core < t.copies; core++) {
            if (end == MAX_TERMS) return "too many counters are asked for";
            terms[end] = copy_for(t, core);
            const char *reason = try_term(&terms[end++]);
            if (reason) return reason;
        }
    }
    if (end == term_count) return NULL;
    bool is_time = t.type == PERF_TYPE_SOFTWARE && t.config <= PERF_COUNT_SW_TASK_CLOCK;
    if (!(machine_counters[t.counter] = registry_add_event(name, is_time ? MACHINE_TIME : MACHINE_COUNT))) return strerror(ENOMEM);
    machine_counter_count++;
    term_count = end;
    return NULL;
}

static void add_counter(char *name, const char *processor) {
    char text[256] = "stint knows no counter of that name";
    const char *reason = text;
    if (matches("r[0-9a-fA-F]{1,16}", name)) {
        snprintf(text, sizeof text, "%d:%s*1", PERF_TYPE_RAW, name + 1);
        reason = add_terms(name, text);
    }
    for (size_t i = 0; reason == text && i < sizeof table / sizeof *table; i++) {
        if (!respell(name, &table[i])) continue;
        snprintf(text, sizeof text, "stint knows no event for it on this processor (%s)", processor);
        if (matches(table[i].processors, processor)) reason = add_terms(name, table[i].terms);
    }
    if (reason) stint_rt_warn(&(bool){false}, "counter %s is left out: %s", name, reason);
}

void counters_select(void) {
    static bool done;
    const char *wanted = getenv(COUNTERS_VARIABLE);
    if (!wanted || !*wanted) wanted = sources_setting(COUNTERS_VARIABLE);
    char processor[128], *rest, *list = done || !wanted ? NULL : memory_string(wanted);
    done = true;
    if (!list) return;
    identify_processor(processor, sizeof processor);
    find_core_types();
    for (char *name = strtok_r(list, ",: ", &rest); name; name = strtok_r(NULL, ",: ", &rest)) add_counter(name, processor);
    memory_free(list);
    if (machine_counter_count) registry_begin_counting();
}
