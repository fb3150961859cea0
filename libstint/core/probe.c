/* The public probes, and their slow paths: first calls, counters, and timers stopped out of order. */
#include "core/probe.h"

#include "core/calltree.h"
#include "core/lock.h"
#include "core/process.h"
#include "core/registry.h"
#include "core/source.h"
#include "core/thread.h"

void stint_start(stint_timer *timer) { lane_start(&stint_rt_lane, timer); }
void stint_stop(stint_timer *timer) { lane_stop(&stint_rt_lane, timer); }
void stint_trigger(stint_event *event, double value) { lane_trigger(&stint_rt_lane, event, value); }

/* A null lane is what stint_lane_new gives when memory has run out. It records nothing. */

void stint_lane_start(stint_lane *lane, stint_timer *timer) {
    if (lane) lane_start(lane, timer);
}

void stint_lane_stop(stint_lane *lane, stint_timer *timer) {
    if (lane) lane_stop(lane, timer);
}

void stint_lane_trigger(stint_lane *lane, stint_event *event, double value) {
    if (lane) lane_trigger(lane, event, value);
}

void stint_count(stint_counter *counter, uint64_t amount) { stint_lane_count(&stint_rt_lane, counter, amount); }

void stint_lane_count(stint_lane *lane, stint_counter *counter, uint64_t amount) {
    if (lane && counter) lane_count(lane, (stint_event *)counter, (double)amount);
}

bool thread_attach(struct stint_lane *lane) {
    if (!process_lock()) return false;
    if (lane == &stint_rt_lane)
        thread_open_lane();
    else
        lane_open(lane, KIND_LANE, 0);
    unlock();
    return lane->root != NULL;
}

struct node *stint_rt_start(struct stint_lane *lane, stint_timer *timer) {
    if (LOAD(timer->disabled)) return NULL;
    sources_charge(lane);
    uint32_t size = lane->entries;
    struct node *n = !lane_is_paused(lane) && (lane->root || thread_attach(lane)) ? lane_push(lane, timer->id) : NULL;
    if (!n) STORE(timer->allows_stray_stop, true);
    if (lane->entries != size && lane == &stint_rt_lane) sources_end_overhead(); /* making cells is not the program's work */
    return n;
}

struct node *stint_rt_samples(struct stint_lane *lane, const stint_event *event) {
    if (event->id == NO_KEY || lane_is_paused(lane) || !(lane->root || thread_attach(lane))) return NULL;
    return lane_child(lane, lane->root, event->id, KIND_SAMPLES);
}

struct node *stint_rt_child(struct node *parent, uint32_t id, uint32_t kind) {
    struct stint_lane *lane = &stint_rt_lane;
    return lane->root && !lane_is_paused(lane) ? lane_child(lane, parent, id, kind) : NULL;
}

void lane_count(struct stint_lane *lane, const stint_event *counter, double amount) {
    if (lane_is_paused(lane) || !(lane->root || thread_attach(lane))) return;
    struct node *n = lane_child(lane, lane_innermost(lane), counter->id, KIND_SAMPLES);
    if (!n) return;
    store_double(&n->sum, n->sum + amount);
    STORE(n->count, n->count + 1);
}

/* Returns whether the program should have stopped the timer itself. */
static bool allow_stray_stop(uint32_t id) {
    if (!lock()) return true;
    STORE(registry_timer(id)->allows_stray_stop, true);
    bool at_fault = !registry_timer(id)->ends_with_caller;
    unlock();
    return at_fault;
}

static void warn_of_stray_stop(const stint_timer *timer) {
    static bool warned;
    if (LOAD(timer->allows_stray_stop) || LOAD(warned) || !process_lock()) return; /* a forked child has no ledger yet */
    unlock();
    warn_about_timer(&warned, timer->id, "was stopped without being started on that thread; such stops are ignored");
}

void stint_rt_stop(struct stint_lane *lane, stint_timer *timer) {
    static bool warned_of_overlap;
    if (!lane_has_open(lane, timer->id)) return warn_of_stray_stop(timer);
    uint64_t now = ticks();
    sources_charge(lane);
    for (uint32_t inner; (inner = lane_pop(lane, now)) != timer->id;) {
        if (allow_stray_stop(inner)) warn_about_timer(&warned_of_overlap, inner, "was still open when the timer around it stopped; overlapping timers stop together");
    }
}
