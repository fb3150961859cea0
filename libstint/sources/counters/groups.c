/* Opens a thread's perf events in groups that the processor has room for, and reads them. */
#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "core/compiler.h"
#include "core/sys.h"
#include "sources/counters/counters.h"

/* What the kernel gives for a group: events that run together and are read in one call. */
struct reading {
    uint64_t size, enabled, running, events[MAX_TERMS];
};

/* Groups take turns every few milliseconds, so one that has waited this long gets none. */
enum { LONGEST_WAIT_NS = 100 * 1000 * 1000 };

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

static void close_event(struct perf_event *e) {
    if (e->page) munmap((void *)e->page, (size_t)getpagesize());
    close(e->fd);
    e->open = false;
    __atomic_sub_fetch(&descriptors, 1, __ATOMIC_RELAXED);
}

void groups_close(struct perf_event *events) {
    for (uint32_t i = 0; i < term_count; i++)
        if (events[i].open) close_event(&events[i]);
}

#if defined(__x86_64__)
static void map_for_rdpmc(struct perf_event *e) {
    void *page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, e->fd, 0);
    e->page = page == MAP_FAILED ? NULL : page;
}

/* Follows linux/perf_event.h. It declines an event that is off the processor or has ever had to take turns. */
static bool read_in_place(const struct perf_event *e, uint64_t *count) {
    for (volatile struct perf_event_mmap_page *page = e->page; page;) {
        uint32_t sequence = page->lock, index = page->index, unused_bits = 64U - page->pmc_width;
        if (!page->cap_user_rdpmc || index == 0 || page->time_enabled != page->time_running) break;
        *count = (uint64_t)(page->offset + ((int64_t)(__builtin_ia32_rdpmc((int)index - 1) << unused_bits) >> unused_bits));
        if (page->lock == sequence) return true;
    }
    return false;
}
#else
static void map_for_rdpmc(struct perf_event *e) { (void)e; }
static bool read_in_place(const struct perf_event *e, uint64_t *count) { return (void)e, (void)count, false; }
#endif

static bool open_event(struct perf_event *e, const struct term *t, int leader) {
    int fd = term_open(t, leader);
    return e->open = fd >= 0 && (e->fd = move_high(fd)) >= 0;
}

/* The kernel opens any group that would fit on an idle processor. But the NMI watchdog
 * holds a counter, and a group that needs it never runs. Only trying shows that. */
static bool runs_alone(int leader) {
    struct reading first, second;
    ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
    bool ran = read(leader, &first, sizeof first) > 0 && read(leader, &second, sizeof second) > 0 && second.running > first.running;
    ioctl(leader, PERF_EVENT_IOC_DISABLE, 0);
    return ran;
}

static bool join(struct perf_event *e, const struct term *t, int leader) {
    if (open_event(e, t, leader) && t->pmu != SOFTWARE_PMU && !runs_alone(leader)) close_event(e);
    return e->open;
}

bool groups_open(struct perf_event *events) {
    struct perf_event *leader[MAX_PMUS] = {0}, *last[MAX_PMUS] = {0};
    for (uint32_t i = 0; i < term_count; i++) {
        struct perf_event *e = &events[i];
        const struct term *t = &terms[i];
        if (leader[t->pmu] && join(e, t, leader[t->pmu]->fd)) {
            last[t->pmu]->next = e;
        } else if (open_event(e, t, -1)) {
            /* It waits for its members: one that joins a running group may count nothing for a while. */
            ioctl(e->fd, PERF_EVENT_IOC_DISABLE, 0);
            e->leads = true;
            leader[t->pmu] = e;
        } else {
            return false;
        }
        last[t->pmu] = e;
        if (t->pmu != SOFTWARE_PMU && t->copies == 1) map_for_rdpmc(e);
    }
    for (uint32_t i = 0; i < term_count; i++)
        if (events[i].leads) ioctl(events[i].fd, PERF_EVENT_IOC_ENABLE, 0);
    return true;
}

static void read_group(struct perf_event *leader) {
    struct reading now;
    struct perf_event *e = leader;
    for (uint64_t *count = now.events; e && read_in_place(e, count); count++) e = e->next;
    now.enabled = leader->enabled + 1; /* if rdpmc read them all, some time has passed, and none of it unseen */
    now.running = leader->running + 1;
    bool failed = e && sys(read, leader->fd, &now, sizeof now) <= 0;
    e = leader;
    for (uint64_t *count = now.events; e; e = e->next, count++) {
        if ((e->failed = failed)) continue;
        e->new_count = *count - e->count, e->new_enabled = now.enabled - e->enabled, e->new_running = now.running - e->running;
        e->count = *count, e->enabled = now.enabled, e->running = now.running;
    }
}

/* Adds up an event's copies. The kernel's time_enabled goes on while the thread is on another
 * kind of core, where another copy counts. So only the time in which no copy ran is unseen,
 * and for that the event is taken to have gone on at its mean rate. */
static double estimate(const struct perf_event *copy, uint32_t copies) {
    uint64_t count = 0, running = 0, new_count = 0, new_running = 0, passed = UINT64_MAX;
    for (; copies--; copy++) {
        if (copy->failed) return __builtin_nan("");
        count += copy->count, running += copy->running, new_count += copy->new_count, new_running += copy->new_running;
        if (copy->new_enabled < passed) passed = copy->new_enabled;
    }
    if (running == 0) return __builtin_nan("");
    return (double)new_count + (passed > new_running ? (double)(passed - new_running) * (double)count / (double)running : 0);
}

void groups_read(struct perf_event *events, double *counts) {
    for (uint32_t i = 0; i < term_count; i++)
        if (events[i].leads) read_group(&events[i]);
    for (uint32_t i = 0; counts && i < term_count; i += terms[i].copies) counts[terms[i].counter] += terms[i].weight * estimate(&events[i], terms[i].copies);
}

bool groups_starved(const struct perf_event *events, uint32_t counter) {
    for (uint32_t i = 0; i < term_count; i += terms[i].copies) {
        uint64_t running = 0;
        for (uint32_t copy = 0; copy < terms[i].copies; copy++) running += events[i + copy].running;
        if (terms[i].counter == counter && running == 0 && events[i].enabled > LONGEST_WAIT_NS) return true;
    }
    return false;
}
