/* A thread's perf events. Each start and stop charges what they have counted
 * since the last to the timer that was innermost. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/lock.h"
#include "core/memory.h"
#include "core/probe.h"
#include "core/process.h"
#include "core/source.h"
#include "sources/counters/counters.h"

static THREAD_LOCAL struct {
    struct perf_event *events; /* null if this thread is not counted */
    double *uncharged;         /* by counter */
    bool busy;                 /* against a signal handler */
} this_thread;

static void release(struct perf_event *events) {
    groups_close(events);
    memory_free(events);
}

/* Reads into counts, or with null into none. Taken, unless null, receives and clears them. */
static bool read_counts(double *counts, double *taken) {
    if (!this_thread.events || this_thread.busy) return false;
    this_thread.busy = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    groups_read(this_thread.events, counts);
    for (uint32_t i = 0; taken && i < machine_counter_count; i++) taken[i] = counts[i], counts[i] = 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    this_thread.busy = false;
    return true;
}

static void keep_counts(void) { read_counts(this_thread.uncharged, NULL); }
static void discard_counts(void) { read_counts(NULL, NULL); }

static void open_events(void) {
    static bool warned;
    struct perf_event *events = term_count ? memory_new(term_count * (sizeof *events + sizeof(double))) : NULL;
    if (!events) return;
    if (!groups_open(events)) {
        stint_rt_warn(&warned, "some threads have no counters: %s", strerror(errno));
        release(events);
        return;
    }
    this_thread.uncharged = (double *)(events + term_count);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    this_thread.events = events;
    discard_counts();
}

static void close_events(void) {
    struct perf_event *events = this_thread.events;
    this_thread.events = NULL;
    if (events) release(events);
}

static void end_thread(void) {
    if (!this_thread.events || !lock()) return; /* which holds off cancellation */
    close_events();
    unlock();
}

static void charge(void) {
    struct stint_lane *lane = &stint_rt_lane;
    static bool starved[MAX_TERMS];
    double counts[MAX_TERMS];
    if (!read_counts(this_thread.uncharged, counts)) return;
    uint32_t size = lane->entries;
    for (uint32_t i = 0; i < machine_counter_count; i++) {
        if (!__builtin_isnan(counts[i]))
            lane_count(lane, machine_counters[i], counts[i]);
        else if (groups_starved(this_thread.events, i))
            stint_rt_warn(&starved[i], "counter %s has no values on some threads: the NMI watchdog or another program holds the processor's counters", machine_counters[i]->name);
    }
    if (lane->entries != size) discard_counts(); /* making cells is not the program's work */
}

/* The command of `stint run` is counted from its start, even if it has no timers. */
static void count_command(void) {
    const char *collector = getenv(COUNTING_COLLECTOR_VARIABLE);
    if (collector && atoi(collector) == getppid() && !stint_rt_lane.root) thread_attach(&stint_rt_lane);
}

static const struct source counters = {
    .name = "counters",
    .load = count_command,
    .open = counters_select,
    .lane_open = open_events,
    .thread_end = end_thread,
    .after_fork = close_events,
    .charge = charge,
    .begin_overhead = keep_counts,
    .end_overhead = discard_counts,
};
REGISTER_SOURCE(counters);
