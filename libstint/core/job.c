#include "core/job.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/launcher.h"
#include "core/ledger.h"
#include "core/lock.h"
#include "core/lookup.h"
#include "core/memory.h"
#include "core/metadata.h"
#include "core/process.h"
#include "core/sys.h"
#include "stint.h"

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

static uint64_t cpu_when_began;

/* Returns 0 in any other thread. */
static uint64_t main_threads_cpu(void) { return sys(gettid) == process_id() ? nanoseconds(CLOCK_THREAD_CPUTIME_ID) : 0; }

void stint_rt_parallel_began(int rank, int ranks) {
    stint_set_node(rank);
    if (!process_lock_if_open()) return;
    STORE(ledger->ranks, (uint32_t)(stint_rt_first_rank + ranks));
    if (!ledger->parallel_began) STORE(ledger->parallel_began, ticks()), cpu_when_began = main_threads_cpu();
    STORE(ledger->parallel_ended, 0); /* a session may follow another */
    unlock();
}

void stint_rt_parallel_ended(void) {
    if (!process_lock_if_open()) return;
    uint64_t cpu = main_threads_cpu();
    if (cpu_when_began && cpu) STORE(ledger->parallel_cpu, cpu - cpu_when_began);
    STORE(ledger->parallel_ended, ticks());
    unlock();
}

uint32_t stint_rt_communicator(const char *name, const char *members) {
    enum { MAX_COMMUNICATORS = 1024 };
    static struct lookup known;
    char *key = memory_format("%s\n%s", name, members);
    struct entry *entry = NULL;
    if (key && process_lock_if_open()) {
        uintptr_t id = known.count + 1;
        if (!(entry = lookup_find(&known, key, strlen(key))) && id <= MAX_COMMUNICATORS && ledger_write_text(KIND_COMMUNICATOR, (uint32_t)id, 0, name, members))
            entry = lookup_add(&known, key, strlen(key), (void *)id);
        unlock();
    }
    memory_free(key);
    return entry ? (uint32_t)(uintptr_t)entry->value : 0;
}
