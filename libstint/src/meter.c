/* A thread's perf events. Each start and stop charges what they have counted
 * since the last to the timer that was innermost. */
#include "counters.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static THREAD_LOCAL struct {
    struct perf_event *events; /* null if this thread is not counted */
    double *uncharged;         /* by counter */
    bool busy;                 /* against a signal handler */
} meter;

static void release(struct perf_event *events) {
    groups_close(events);
    memory_free(events);
}

void meter_open(void) {
    static bool warned;
    struct perf_event *events = term_count ? memory_new(term_count * (sizeof *events + sizeof(double))) : NULL;
    if (!events) return;
    if (!groups_open(events)) {
        stint_rt_warn(&warned, "some threads have no counters: %s", strerror(errno));
        release(events);
        return;
    }
    meter.uncharged = (double *)(events + term_count);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    meter.events = events;
    meter_skip();
}

void meter_close(void) {
    struct perf_event *events = meter.events;
    meter.events = NULL;
    if (events) release(events);
}

/* Reads into counts, or with null into none. Taken, unless null, receives and clears them. */
static bool meter_read(double *counts, double *taken) {
    if (!meter.events || meter.busy) return false;
    meter.busy = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    groups_read(meter.events, counts);
    for (uint32_t i = 0; taken && i < machine_counter_count; i++) taken[i] = counts[i], counts[i] = 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    meter.busy = false;
    return true;
}

void meter_keep(void) { meter_read(meter.uncharged, NULL); }
void meter_skip(void) { meter_read(NULL, NULL); }

void meter_charge(struct stint_lane *lane) {
    static bool starved[MAX_TERMS];
    double counts[MAX_TERMS];
    if (lane != &stint_rt_lane || !meter_read(meter.uncharged, counts)) return;
    uint32_t size = lane->entries;
    for (uint32_t i = 0; i < machine_counter_count; i++) {
        if (!__builtin_isnan(counts[i]))
            lane_count(lane, machine_counters[i], counts[i]);
        else if (groups_starved(meter.events, i))
            stint_rt_warn(&starved[i], "counter %s has no values on some threads: the NMI watchdog or another program holds the processor's counters", machine_counters[i]->name);
    }
    if (lane->entries != size) meter_skip(); /* making cells is not the program's work */
}

/* The command of `stint run` is counted from its start, even if it has no timers. */
__attribute__((constructor)) static void count_command(void) {
    const char *collector = getenv(COUNTING_COLLECTOR_VARIABLE);
    if (collector && atoi(collector) == getppid() && !stint_rt_lane.root) thread_attach(&stint_rt_lane);
}
