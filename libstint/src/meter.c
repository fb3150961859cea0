/* A thread's perf events. Each start and stop charges what they have counted
 * since the last to the timer that was innermost. */
#include "counters.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* What the kernel gives for a group: events that run together and are read in one call. */
struct reading {
    uint64_t size, enabled, running, events[MAX_TERMS];
};

struct event {
    int fd;
    uint32_t group_size; /* 0 unless it leads a group */
    uint64_t count, enabled, running;
    volatile struct perf_event_mmap_page *page; /* null unless rdpmc may read it */
};

static THREAD_LOCAL struct {
    struct event *events; /* beside terms; null if this thread is not counted */
    double *uncharged;    /* by counter */
    bool busy;            /* against a signal handler */
} meter;

static uint32_t descriptors;

/* A program that closes all descriptors and opens its own must not get one that is read here. */
static int move_high(int fd) {
    struct rlimit limit;
    bool room = getrlimit(RLIMIT_NOFILE, &limit) == 0 && LOAD(descriptors) < limit.rlim_cur / 4;
    int high = room ? fcntl(fd, F_DUPFD_CLOEXEC, limit.rlim_cur < 1024 ? (int)limit.rlim_cur / 2 : 512) : -1;
    close(fd);
    if (high < 0) errno = EMFILE;
    else __atomic_add_fetch(&descriptors, 1, __ATOMIC_RELAXED);
    return high;
}

static void release(struct event *events, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (events[i].page) munmap((void *)events[i].page, (size_t)getpagesize());
        close(events[i].fd);
    }
    __atomic_sub_fetch(&descriptors, count, __ATOMIC_RELAXED);
    memory_free(events);
}

#if defined(__x86_64__)
static void map_for_rdpmc(struct event *e) {
    void *page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, e->fd, 0);
    e->page = page == MAP_FAILED ? NULL : page;
}

/* Follows linux/perf_event.h. It declines an event that is off the processor or has ever had to take turns. */
static bool read_in_place(const struct event *e, uint64_t *count) {
    for (volatile struct perf_event_mmap_page *page = e->page; page;) {
        uint32_t sequence = page->lock, index = page->index, unused_bits = 64U - page->pmc_width;
        if (!page->cap_user_rdpmc || index == 0 || page->time_enabled != page->time_running) break;
        *count = (uint64_t)(page->offset + ((int64_t)(__builtin_ia32_rdpmc((int)index - 1) << unused_bits) >> unused_bits));
        if (page->lock == sequence) return true;
    }
    return false;
}
#else
static void map_for_rdpmc(struct event *e) { (void)e; }
static bool read_in_place(const struct event *e, uint64_t *count) { return (void)e, (void)count, false; }
#endif

/* An event that joins a running group of another kind counts nothing until the thread next leaves its core. */
static void restart_groups(const struct event *events) {
    for (uint32_t first = 0; first < term_count; first += events[first].group_size) {
        ioctl(events[first].fd, PERF_EVENT_IOC_DISABLE, 0);
        ioctl(events[first].fd, PERF_EVENT_IOC_ENABLE, 0);
    }
}

void meter_open(void) {
    static bool warned;
    struct event *events = term_count ? memory_new(term_count * (sizeof *events + sizeof(double))) : NULL, *leader = NULL;
    for (uint32_t i = 0; events && i < term_count; i++) {
        /* When the processor has no room in the group, another begins, and they take turns. */
        int fd = leader ? term_open(&terms[i], leader->fd) : -1;
        if (fd < 0) fd = term_open(&terms[i], -1), leader = &events[i];
        if (fd < 0 || (events[i].fd = move_high(fd)) < 0) {
            stint_rt_warn(&warned, "some threads have no counters: %s", strerror(errno));
            release(events, i);
            return;
        }
        leader->group_size++;
        if (terms[i].type != PERF_TYPE_SOFTWARE) map_for_rdpmc(&events[i]);
    }
    if (!events) return;
    restart_groups(events);
    meter.uncharged = (double *)(events + term_count);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    meter.events = events;
    meter_skip();
}

void meter_close(void) {
    struct event *events = meter.events;
    meter.events = NULL;
    if (events) release(events, term_count);
}

static bool read_group(const struct event *leader, struct reading *now) {
    uint32_t done = 0;
    while (done < leader->group_size && read_in_place(&leader[done], &now->events[done])) done++;
    if (done < leader->group_size) return sys(read, leader->fd, now, sizeof *now) > 0;
    now->enabled = leader->enabled + 1; /* some time has passed, and none of it unseen */
    now->running = leader->running + 1;
    return true;
}

/* Adds what has happened since the last reading. While other groups had the processor's counters,
 * each event is taken to have gone on at its mean rate. Before its first turn, it is unknown. */
static void advance(double *counts) {
    for (uint32_t first = 0; first < term_count; first += meter.events[first].group_size) {
        struct event *leader = &meter.events[first];
        struct reading now;
        bool known = read_group(leader, &now) && now.running != 0;
        int64_t unseen = known ? (int64_t)((now.enabled - leader->enabled) - (now.running - leader->running)) : 0;
        for (uint32_t i = 0; i < leader->group_size; i++) {
            double count = known ? (double)(now.events[i] - leader[i].count) : __builtin_nan("");
            if (unseen > 0) count += (double)unseen * (double)now.events[i] / (double)now.running;
            if (counts) counts[terms[first + i].counter] += terms[first + i].weight * count;
            if (known) leader[i].count = now.events[i];
        }
        if (known) leader->enabled = now.enabled, leader->running = now.running;
    }
}

/* Reads into counts, or with null into none. Taken, unless null, receives and clears them. */
static bool meter_read(double *counts, double *taken) {
    if (!meter.events || meter.busy) return false;
    meter.busy = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    advance(counts);
    for (uint32_t i = 0; taken && i < machine_counter_count; i++) taken[i] = counts[i], counts[i] = 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    meter.busy = false;
    return true;
}

void meter_keep(void) { meter_read(meter.uncharged, NULL); }
void meter_skip(void) { meter_read(NULL, NULL); }

void meter_charge(struct stint_lane *lane) {
    double counts[MAX_TERMS];
    if (lane != &stint_rt_lane || !meter_read(meter.uncharged, counts)) return;
    uint32_t size = lane->entries;
    for (uint32_t i = 0; i < machine_counter_count; i++)
        if (!__builtin_isnan(counts[i])) lane_count(lane, machine_counters[i], counts[i]);
    if (lane->entries != size) meter_skip(); /* making cells is not the program's work */
}

/* The command of `stint run` is counted from its start, even if it has no timers. */
__attribute__((constructor)) static void count_command(void) {
    const char *collector = getenv(COUNTING_COLLECTOR_VARIABLE);
    if (collector && atoi(collector) == getppid() && !stint_rt_lane.root) thread_attach(&stint_rt_lane);
}
