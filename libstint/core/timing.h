/* Times a call that a source intercepts, and keeps the thread inside that source meanwhile. */
#ifndef STINT_CORE_TIMING_H
#define STINT_CORE_TIMING_H

#include "core/probe.h"
#include "core/source.h"

struct call_timer {
    const char *name;
    stint_timer *timer; /* made at the first call */
};

/* One call in progress. */
struct timing {
    struct node *node; /* null if the call is hidden or disabled, and so counts nothing */
    stint_timer *timer;
    uint32_t outer; /* what was hidden before */
};

/* Enters the source, and reports whether the call is to be timed. Hiding encloses the
 * timer, or a stack taken between the two would put the caller under the call. */
static inline bool timing_enter(struct timing *timing, const struct source *source, struct call_timer *slot, const char *group) {
    timing->node = NULL;
    if ((timing->outer = stint_rt_lane.hidden) & source->observes) return false;
    if (!LIKELY(timing->timer = OBSERVE(slot->timer))) /* threads that race get the same one */
        PUBLISH(slot->timer, timing->timer = stint_timer_new_in(slot->name, NULL, group));
    hide(source->hides);
    return true;
}

/* Pass a descriptor that the compiler can see, so that its masks become constants. */
static inline void timing_begin(struct timing *timing, const struct source *source, struct call_timer *slot, const char *group) {
    if (timing_enter(timing, source, slot, group)) timing->node = lane_start(&stint_rt_lane, timing->timer);
}

static inline void timing_end(struct timing *timing) {
    if (timing->node) lane_stop(&stint_rt_lane, timing->timer);
    unhide(timing->outer);
}

#endif
