/* Times an intercepted call under its exact stack of callers.
 *
 * Unwinding takes a microsecond or more, so it is done once for each stack. It leaves a list of guards: the words
 * on the stack that it relied on, mostly return addresses. A later call from the same place only compares those.
 * Rewriting a return address, to learn when a frame ends, would be quicker still, but changes the program. */
#ifndef STINT_UNWIND_CALLERS_H
#define STINT_UNWIND_CALLERS_H

#include "core/timing.h"
#include "unwind/unwind.h"

/* Where a wrapper was called from. The wrapper itself must take it, with CALLER. */
struct caller {
    const void *frame, *return_address;
};

#define CALLER ((struct caller){__builtin_frame_address(0), __builtin_return_address(0)})

/* A call of one timer, from one stack, under one open timer. */
struct call_site {
    const void *frame; /* under a script, this is changed so that only stint_rt_find_site finds it */
    const struct node *parent;
    uint32_t id, unloads;
    struct node *node;
    struct frame *end; /* of its stack in the ledger; null if there was no room */
    bool untimed;      /* it is a poll that is only counted */
    uint32_t guard_count;
    uintptr_t zero; /* which the last guard expects to be 1 */

    struct call_site *next; /* in its bucket */
    /* Twins have the same key. Each hangs from one that has the same guards up to its fork. */
    struct call_site *first_twin, *next_twin;
    uint32_t fork;
    struct guard guards[]; /* ended by one that never holds */
};

enum { BUCKET_BITS = 12 };

struct thread_callers {
    struct call_site **buckets; /* null until the first call */
    struct call_site *poll;     /* the latest untimed one, which takes the samples while the thread is in it */
};

RUNTIME_API extern THREAD_LOCAL struct thread_callers stint_rt_callers;

/* Finds the known site that the rest of this header cannot, or returns null. */
RUNTIME_API struct call_site *stint_rt_find_site(uint32_t id, struct caller caller);
/* As stint_rt_start. The sources must be hidden. */
RUNTIME_API struct node *stint_rt_start_from(stint_timer *timer, struct caller caller);
/* Moves an open call from the node that was presumed to its own, and returns that. */
RUNTIME_API struct node *stint_rt_restart_from(struct node *presumed, stint_timer *timer, struct caller caller);
/* Stops timing a poll if it has proved short, and reports whether it did. */
RUNTIME_API bool stint_rt_review_poll(struct call_site *site);

/* These two are for leaf.h, and need a ledger. The first reports whether unwinding has taken less than its share of the time.
 * The second unwinds, and returns the site or null. The sources must be hidden, and the site lasts until the next is learnt. */
bool callers_have_credit(void);
struct call_site *callers_learn(uint32_t id, struct caller caller);

/* As tree_add_aside, for the stack of a call that has no timer. The thread's tree must be open, and the sources hidden. It calls no other library. */
struct frame *callers_aside(struct caller caller, uint32_t most);

static ALWAYS_INLINE struct call_site **bucket_of(struct caller caller) {
    uint64_t key = (uintptr_t)caller.return_address + (uintptr_t)caller.frame;
    return &stint_rt_callers.buckets[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

static ALWAYS_INLINE bool site_has_key(const struct call_site *site, uint32_t id, const void *frame) {
    return LIKELY(site->frame == frame) && LIKELY(site->id == id) && LIKELY(site->parent == stint_rt_lane.top) && LIKELY(site->unloads == LOAD(stint_rt_unloads));
}

/* Stops at the first that fails, since the rest may lie in frames that are gone. */
static ALWAYS_INLINE const struct guard *failing_guard(const struct guard *g) {
    for (;; g += 4) {
        if (!LIKELY(*g[0].at == g[0].value)) return g;
        if (!LIKELY(*g[1].at == g[1].value)) return g + 1;
        if (!LIKELY(*g[2].at == g[2].value)) return g + 2;
        if (!LIKELY(*g[3].at == g[3].value)) return g + 3;
    }
}

static ALWAYS_INLINE bool guards_hold(const struct call_site *site) { return failing_guard(site->guards)->at == &site->zero; }

/* Returns null if the site is new, or if the timer must take its slow path. */
static ALWAYS_INLINE struct call_site *site_find(stint_timer *timer, struct caller caller) {
    if (!LIKELY(stint_rt_callers.buckets && !lane_is_paused(&stint_rt_lane))) return NULL;
    struct call_site *site = *bucket_of(caller);
    uint32_t key = LOAD(timer->key);
    if (LIKELY(site && site_has_key(site, key, caller.frame) && guards_hold(site))) return site;
    return stint_rt_find_site(key, caller);
}

/* As timing_begin. The source must hide COMPUTING. */
static ALWAYS_INLINE void timing_begin_from(struct timing *timing, const struct source *source, struct call_timer *slot, const char *group,
                                            struct caller caller) {
    if (!timing_enter(timing, source, slot, group)) return;
    struct call_site *site = site_find(timing->timer, caller);
    if (!LIKELY(site)) return (void)(timing->node = stint_rt_start_from(timing->timer, caller));
    stint_rt_lane.top = timing->node = site->node;
    node_begin(site->node, read_counter());
}

/* As timing_begin_from, for a call that will not block, and whose message should not wait for the guards. Where only one stack
 * has ever come this way, it presumes that one and returns it. Pass that to timing_confirm after the call. */
static ALWAYS_INLINE const struct call_site *timing_presume(struct timing *timing, const struct source *source, struct call_timer *slot, struct caller caller) {
    stint_timer *timer = OBSERVE(slot->timer);
    if (!LIKELY(timer) || !LIKELY(!stint_rt_lane.hidden) || !LIKELY(stint_rt_callers.buckets) || !LIKELY(!lane_is_paused(&stint_rt_lane))) return NULL;
    const struct call_site *site = *bucket_of(caller);
    if (!LIKELY(site) || !site_has_key(site, LOAD(timer->key), caller.frame) || !LIKELY(!site->first_twin)) return NULL;
    *timing = (struct timing){site->node, timer, 0};
    hide(source->hides);
    stint_rt_lane.top = site->node;
    node_begin(site->node, read_counter());
    return site;
}

static ALWAYS_INLINE void timing_confirm(struct timing *timing, const struct call_site *presumed, struct caller caller) {
    if (!LIKELY(guards_hold(presumed))) timing->node = stint_rt_restart_from(timing->node, timing->timer, caller);
}

enum { POLLS_A_REVIEW = 4096 };

/* What is hidden in an untimed call: everything, but for a bit that no activity has. */
#define IN_UNTIMED_CALL (EVERYTHING >> 1)

static ALWAYS_INLINE void untimed_enter(struct call_site *site) {
    stint_rt_lane.hidden = IN_UNTIMED_CALL;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    STORE(site->node->calls, site->node->calls + 1);
}

/* A poll that finds nothing can take less time than reading the clock twice. Once a site has made many such calls,
 * they are only counted, and samples give their time. If this fails, time the call instead. It ends with unhide. */
static ALWAYS_INLINE bool untimed_begin(struct timing *timing, struct call_timer *slot, struct caller caller) {
    stint_timer *timer = OBSERVE(slot->timer);
    struct call_site *site = timer && !stint_rt_lane.hidden ? site_find(timer, caller) : NULL;
    if (!LIKELY(site && (site->untimed || (site->node->calls % POLLS_A_REVIEW == 0 && stint_rt_review_poll(site))))) return false;
    *timing = (struct timing){site->node, NULL, 0};
    untimed_enter(stint_rt_callers.poll = site);
    return true;
}

/* Returns the latest untimed site if the call comes from there again, or null. */
static ALWAYS_INLINE struct call_site *repeated_poll(const struct call_timer *slot, const void *frame) {
    struct call_site *site = stint_rt_callers.poll;
    const stint_timer *timer = LOAD(slot->timer);
    bool may_be = LIKELY(site) && LIKELY(timer) && LIKELY(!stint_rt_lane.hidden) && LIKELY(!lane_is_paused(&stint_rt_lane));
    return may_be && site_has_key(site, LOAD(timer->key), frame) && LIKELY(guards_hold(site)) ? site : NULL;
}

static ALWAYS_INLINE bool is_untimed(const struct timing *timing) { return timing->node && !timing->timer; }

/* Returns the end of the stack of the untimed call that the thread is in, or null. */
static inline struct frame *open_untimed_call(void) { return stint_rt_lane.hidden == IN_UNTIMED_CALL && stint_rt_callers.poll ? stint_rt_callers.poll->end : NULL; }

#endif
