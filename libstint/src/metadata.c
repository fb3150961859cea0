/* Metadata: the program's own, and what the process and its launcher say of it. */
#include "runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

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

void stint_set_metadata(const char *key, const char *value) {
    if (!key || !lock()) return;
    if (process_open()) metadata_set(key, value ? value : "");
    unlock();
}

void metadata_replay(void) {
    for (struct attribute *a = attributes; a; a = a->next) ledger_write_text(KIND_ATTRIBUTE, 0, 0, a->key, a->value);
}

static const char *first_set(const char *const *names) {
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value && *value) return value;
    }
    return NULL;
}

int stint_rt_first_rank;

/* The launcher's own variables come first, as mpirun may be running inside a Slurm step. */
int rank_from_launcher(void) {
    const char *rank = first_set((const char *[]){"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID", NULL});
    return rank && atoi(rank) > 0 ? atoi(rank) : 0;
}

void metadata_find_first_rank(void) {
    const char *first = getenv("STINT_FIRST_RANK");
    stint_rt_first_rank = first && atoi(first) > 0 ? atoi(first) : 0;
}

bool is_one_of_many_ranks(void) {
    const char *size = first_set((const char *[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", NULL});
    return size ? atoi(size) > 1 : rank_from_launcher() > 0 || getenv("PMIX_RANK");
}

/* Names the parallel job, so that two started by one script stay apart. */
static bool describe_job(char *job, size_t size) {
    const char *id = first_set((const char *[]){"STINT_JOB", "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", NULL});
    if (id) return snprintf(job, size, "%s", id) > 0;

    /* MPICH's launcher sets no id, but all its ranks on a node talk to one proxy. Slurm sets a PMI_JOBID. */
    const char *pmi = getenv("PMI_FD");
    struct ucred proxy;
    socklen_t length = sizeof proxy;
    if (pmi && !getenv("PMI_JOBID") && getsockopt(atoi(pmi), SOL_SOCKET, SO_PEERCRED, &proxy, &length) == 0)
        return snprintf(job, size, "%d", (int)proxy.pid) > 0;

    const char *slurm_job = getenv("SLURM_JOB_ID"), *step = getenv("SLURM_STEP_ID");
    return slurm_job && step && snprintf(job, size, "%s.%s", slurm_job, step) > 0;
}

void stint_rt_job_name(char *job, size_t size) {
    bool locked = lock();
    const struct attribute *known = locked ? attributes : NULL;
    while (known && strcmp(known->key, "Job") != 0) known = known->next;
    if (known)
        snprintf(job, size, "%s", known->value);
    else
        snprintf(job, size, "process %d", (int)getpid());
    if (locked) unlock();
    stint_set_metadata("Job", job);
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
    if (describe_job(text, sizeof text)) put("Job", text);
}

void metadata_describe_process(void) {
    char lineage[64];
    if (!attributes && !ledger_is_file() && describe_lineage(lineage, sizeof lineage)) metadata_set(LINEAGE_KEY, lineage);
    describe(metadata_set);
}

static struct {
    const char *key, *value;
} sketch[8];
static size_t sketched;

static void add_to_sketch(const char *key, const char *value) {
    if (sketched < sizeof sketch / sizeof *sketch && (sketch[sketched].value = memory_string(value))) sketch[sketched++].key = key;
}

void metadata_prepare_sketch(void) { describe(add_to_sketch); }

void metadata_write_sketch(void) {
    for (size_t i = 0; i < sketched; i++) ledger_write_text(KIND_ATTRIBUTE, 0, 0, sketch[i].key, sketch[i].value);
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
