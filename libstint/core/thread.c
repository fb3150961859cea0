/* The life of threads, and who owns a lane: a thread from its first measurement to its end, or the program itself. */
#include "core/thread.h"

#include <pthread.h>
#include <unistd.h>

#include "core/calltree.h"
#include "core/clock.h"
#include "core/descriptors.h"
#include "core/lock.h"
#include "core/memory.h"
#include "core/registry.h"
#include "core/source.h"
#include "core/sys.h"

/* Threads past this number share the lanes of those that have ended, or a
 * program that makes a thread for each request would fill its ledger. */
enum { DISTINCT_THREADS = 1024 };

/* An explicit lane, or that of an ended thread. */
struct kept_lane {
    struct stint_lane lane;
    struct kept_lane *next_idle, *next_explicit;
};

static struct kept_lane *idle_threads, *idle_explicit, *all_explicit;
static struct stint_lane main_lane = UNOPENED_LANE; /* until the main thread first measures */
static pthread_key_t exit_key;
static bool has_exit_key, followed;
static uint32_t last_number;

static struct kept_lane *keep(struct stint_lane lane) {
    struct kept_lane *kept = memory_new(sizeof *kept);
    if (kept) *kept = (struct kept_lane){.lane = lane};
    return kept;
}

/* It is false of a timer that the program never stops. */
static bool was_left_open(uint32_t id) {
    if (!lock()) return false;
    bool at_fault = !registry_timer(id)->ends_with_caller;
    unlock();
    return at_fault;
}

static void finish_lane(struct stint_lane *lane) {
    static bool warned;
    lane_resume(lane);
    uint64_t now = ticks();
    sources_charge(lane);
    uint32_t open = lane_stop_all(lane, now);
    if (open && was_left_open(open)) warn_about_timer(&warned, open, "was still open when its thread ended; it stopped there");
    node_end(lane->root, now);
}

static void thread_ended(void *own_lane) {
    struct stint_lane *lane = own_lane;
    if (lane->root) finish_lane(lane);
    CALL_SOURCES(thread_end);
    if (!lane->root || !lock()) return;
    struct kept_lane *kept = lane->root->parent >= DISTINCT_THREADS ? keep(*lane) : NULL;
    if (kept) {
        kept->next_idle = idle_threads;
        idle_threads = kept;
        lane_replace(lane, (struct stint_lane)UNOPENED_LANE);
    }
    lane_discard(lane);
    unlock();
}

/* Early, since the C library allocates for all but its first few keys. */
void thread_prepare(void) { has_exit_key = pthread_key_create(&exit_key, thread_ended) == 0; }

static bool watch_for_end(void) { return has_exit_key && pthread_setspecific(exit_key, &stint_rt_lane) == 0; }

bool threads_follow(void) {
    STORE(followed, watch_for_end());
    return LOAD(followed);
}

uint32_t thread_take_number(void) {
    if (!LOAD(followed)) return 0;
    STORE(descriptors_are_shared, true);
    return __atomic_add_fetch(&last_number, 1, __ATOMIC_RELAXED);
}

void thread_begin(uint32_t number, size_t stack_size) {
    watch_for_end();
    FOR_EACH_SOURCE(s)
        if ((*s)->thread_begin && !source_is_hidden(*s)) (*s)->thread_begin(number, stack_size);
}

void thread_open_main(uint64_t started) { lane_open(&main_lane, KIND_THREAD, started); }

void thread_open_lane(void) {
    struct stint_lane *lane = &stint_rt_lane;
    if (main_lane.root && sys(gettid) == getpid()) {
        lane_replace(lane, main_lane);
        main_lane = (struct stint_lane)UNOPENED_LANE;
    } else if (idle_threads) {
        struct kept_lane *kept = idle_threads;
        idle_threads = kept->next_idle;
        lane_replace(lane, kept->lane);
        memory_free(kept);
        node_begin(lane->root, ticks());
    } else {
        lane_open(lane, KIND_THREAD, ticks());
    }
    watch_for_end();
    if (lane->root) CALL_SOURCES(lane_open);
}

/* The child starts with no timer open, but may well stop those of its parent. */
static void forget(struct stint_lane *lane) {
    for (struct node *n = lane->deep_count ? lane->deep[0] : lane->top; lane->root && n != lane->root; n = n->up)
        STORE(registry_timer(n->id)->allows_stray_stop, true);
    lane_discard(lane);
}

void thread_after_fork(void) {
    last_number = 0;
    descriptors_are_shared = false;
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
