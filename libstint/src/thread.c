/* Who owns a lane: a thread from its first measurement to its end, or the program itself. */
#include "runtime.h"

#include <pthread.h>

/* Threads past this number share the lanes of those that have ended, or a
 * program that makes a thread for each request would fill its ledger. */
enum { DISTINCT_THREADS = 1024 };

THREAD_LOCAL struct stint_lane stint_rt_lane = UNOPENED_LANE;

void stint_start(stint_timer *timer) { lane_start(&stint_rt_lane, timer); }
void stint_stop(stint_timer *timer) { lane_stop(&stint_rt_lane, timer); }
void stint_trigger(stint_event *event, double value) { lane_trigger(&stint_rt_lane, event, value); }

/* An explicit lane, or that of an ended thread. */
struct kept_lane {
    struct stint_lane lane;
    struct kept_lane *next_idle, *next_explicit;
};

static struct kept_lane *idle_threads, *idle_explicit, *all_explicit;
static struct stint_lane main_lane = UNOPENED_LANE; /* until the main thread first measures */
static pthread_key_t exit_key;

static struct kept_lane *keep(struct stint_lane lane) {
    struct kept_lane *kept = memory_new(sizeof *kept);
    if (kept) *kept = (struct kept_lane){.lane = lane};
    return kept;
}

static void thread_ended(void *unused) {
    (void)unused;
    static bool warned;
    struct stint_lane *lane = &stint_rt_lane;
    if (!lane->root) return;
    lane_resume(lane);
    uint64_t now = ticks();
    meter_charge(lane);
    uint32_t open = lane_stop_all(lane, now);
    if (open) warn_about_timer(&warned, open, "was still open when its thread ended; it stopped there");
    node_end(lane->root, now);
    if (!lock()) return;
    meter_close();
    struct kept_lane *kept = lane->root->parent >= DISTINCT_THREADS ? keep(*lane) : NULL;
    if (kept) {
        kept->next_idle = idle_threads;
        idle_threads = kept;
        *lane = (struct stint_lane)UNOPENED_LANE;
    }
    lane_discard(lane);
    unlock();
}

/* Early, since the C library allocates for all but its first few keys. */
void thread_prepare(void) { pthread_key_create(&exit_key, thread_ended); }

void thread_open_main(uint64_t started) { lane_open(&main_lane, KIND_THREAD, started); }

static void attach_this_thread(struct stint_lane *lane) {
    bool in_mpi = lane->in_mpi;
    if (main_lane.root && sys(gettid) == getpid()) {
        *lane = main_lane;
        main_lane = (struct stint_lane)UNOPENED_LANE;
    } else if (idle_threads) {
        struct kept_lane *kept = idle_threads;
        idle_threads = kept->next_idle;
        *lane = kept->lane;
        memory_free(kept);
        node_begin(lane->root, ticks());
    } else {
        lane_open(lane, KIND_THREAD, ticks());
    }
    lane->in_mpi = in_mpi;
    pthread_setspecific(exit_key, lane);
    if (lane->root) meter_open();
}

bool thread_attach(struct stint_lane *lane) {
    if (!lock()) return false;
    if (process_open()) {
        if (lane == &stint_rt_lane)
            attach_this_thread(lane);
        else
            lane_open(lane, KIND_LANE, 0);
    }
    unlock();
    return lane->root != NULL;
}

/* The child starts with no timer open, but may well stop those of its parent. */
static void forget(struct stint_lane *lane) {
    for (struct node *n = lane->deep_count ? lane->deep[0] : lane->top; lane->root && n != lane->root; n = n->up)
        STORE(registry_timer(n->id)->excused, true);
    lane_discard(lane);
}

void thread_after_fork(void) {
    meter_close();
    forget(&stint_rt_lane);
    lane_discard(&main_lane);
    for (struct kept_lane *kept = all_explicit; kept; kept = kept->next_explicit) lane_discard(&kept->lane);
    while (idle_threads) {
        struct kept_lane *kept = idle_threads;
        idle_threads = kept->next_idle;
        lane_discard(&kept->lane);
        memory_free(kept);
    }
    lane_restart_numbers();
}

/* A null lane is what stint_lane_new gives when memory has run out. It records nothing. */

stint_lane *stint_lane_new(void) {
    if (!lock()) return NULL;
    struct kept_lane *kept = idle_explicit;
    if (kept) {
        idle_explicit = kept->next_idle;
    } else if ((kept = keep((struct stint_lane)UNOPENED_LANE))) {
        kept->next_explicit = all_explicit;
        all_explicit = kept;
    }
    unlock();
    return (stint_lane *)kept;
}

void stint_lane_start(stint_lane *lane, stint_timer *timer) {
    if (lane) lane_start(lane, timer);
}

void stint_lane_stop(stint_lane *lane, stint_timer *timer) {
    if (lane) lane_stop(lane, timer);
}

void stint_lane_trigger(stint_lane *lane, stint_event *event, double value) {
    if (lane) lane_trigger(lane, event, value);
}

void stint_lane_close(stint_lane *lane) {
    static bool warned;
    if (!lane) return;
    uint32_t open = lane->root ? lane_stop_all(lane, ticks()) : 0;
    if (open) warn_about_timer(&warned, open, "was still open when its lane was closed; it stopped there");
    if (!lock()) return;
    struct kept_lane *kept = (struct kept_lane *)lane;
    kept->next_idle = idle_explicit;
    idle_explicit = kept;
    unlock();
}
