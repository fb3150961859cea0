/* A software event that is bound to a CPU is scheduled as a hardware event is that belongs to
 * one kind of core: elsewhere it opens, and is enabled, but does not run. So here page
 * faults on two CPUs stand for two hardware events on two kinds of core. */
#include "sources/counters/counters.h"

#include <assert.h>
#include <linux/perf_event.h>
#include <math.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct term terms[MAX_TERMS];
uint32_t term_count;

static int cpus[2];
static struct perf_event events[MAX_TERMS];
static double counts[2];

int term_open(const struct term *t, int leader) {
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attr,
        .config = PERF_COUNT_SW_PAGE_FAULTS,
        .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .exclude_kernel = 1,
    };
    return (int)syscall(SYS_perf_event_open, &attr, 0, cpus[t->pmu - 1], leader, 0);
}

static void move_to(int core) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpus[core], &only);
    assert(sched_setaffinity(0, sizeof only, &only) == 0);
}

static void open_two_counters(uint32_t kinds) {
    groups_close(events);
    memset(events, 0, sizeof events);
    for (term_count = 0; term_count < 2 * kinds; term_count++)
        terms[term_count] = (struct term){.counter = term_count / kinds, .weight = 1, .pmu = 1 + term_count % kinds, .copies = kinds};
    assert(groups_open(events));
    groups_read(events, NULL);
}

static void fault(size_t pages) {
    size_t page = (size_t)getpagesize();
    volatile char *memory = mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, pages * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < pages; i++) memory[i * page] = 1;
}

static void take_counts(void) {
    counts[0] = counts[1] = 0;
    groups_read(events, counts);
}

/* A sanitizer's shadow memory faults too. */
static bool counted(double faults) { return faults <= counts[0] && counts[0] < 1.3 * faults && faults <= counts[1] && counts[1] < 1.3 * faults; }

int main(void) {
    cpu_set_t allowed;
    assert(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    for (int cpu = 0, found = 0; found < 2; cpu++)
        if (CPU_ISSET(cpu, &allowed)) cpus[found++] = cpu;

    /* Time on another kind of core is not extrapolated. */
    move_to(0);
    open_two_counters(2);
    fault(2000);
    move_to(1);
    fault(1000);
    for (int i = 0; i < 20000; i++) getppid();
    take_counts();
    assert(counted(3000));

    /* Events that run together stay together, and the time that they miss is made up for. */
    move_to(0);
    open_two_counters(1);
    assert(events[0].leads && !events[1].leads);
    fault(1000);
    move_to(1);
    take_counts();
    fault(1000);
    take_counts();
    assert(events[0].new_count == 0 && counts[0] > 0);

    /* A group that does not run is split, and counts nothing rather than 0. */
    open_two_counters(1);
    assert(events[0].leads && events[1].leads);
    while (!groups_starved(events, 1)) {
        take_counts();
        assert(isnan(counts[0]) && isnan(counts[1]));
    }
    move_to(0);
    take_counts();
    fault(1000);
    take_counts();
    assert(counted(1000) && !groups_starved(events, 1));
}
