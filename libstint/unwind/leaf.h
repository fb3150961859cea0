/* Times a call of the C library under its callers. Any thread of any program makes such calls, at any moment.
 *
 *     static struct leaf_timer timer = {.name = "fsync()", .group = "IO"};
 *     struct node *n = LOAD(on) ? leaf_begin(&source, &timer, CALLER) : NULL;
 *     int result = NEXT(fsync)(fd);
 *     leaf_end(n);
 *
 * Such a call is a leaf of the thread's stacks, and no timer of its lane. So it gives the thread no number, the program's
 * own queries and dumps do not show it, and a process that has nothing else still counts as only sampled.
 *
 * A leaf keeps errno, calls no malloc, and may begin in a signal handler. It also ends if its call is left by longjmp,
 * by cancellation or by an exception. A call passes untimed if its thread is not sampled, in a forked child before that
 * child's first sample, and where it would be the first from its stack after vfork, on a signal stack or in a sandbox. */
#ifndef STINT_UNWIND_LEAF_H
#define STINT_UNWIND_LEAF_H

#include "core/trace.h"
#include "unwind/callers.h"
#include "unwind/stacks.h"

/* The group of calls that wait for something outside the process, such as a pipe, a socket or a child. */
#define WAIT_GROUP "WAIT"

struct leaf_timer {
    const char *name, *group; /* names are unique; groups have | between them */
    uint32_t id;              /* 0 until the first call */
    uint32_t named;           /* in the ledger of this generation of forks */
};

/* The call that the thread is in. */
struct open_leaf {
    struct caller caller; /* its frame is null if there is none */
    struct node *node;
    struct frame *end;
    uint64_t before; /* the node's span */
    uint32_t outer;  /* what was hidden before */
};

extern THREAD_LOCAL struct open_leaf open_leaf;

/* The slow paths of the functions below. */
struct call_site *leaf_find_site(struct leaf_timer *timer, struct caller caller);
void leaf_close_if_left(uintptr_t stack_pointer);
struct node *leaf_new_child(struct node *leaf, uint32_t id, uint32_t kind);

static ALWAYS_INLINE uint64_t leaf_clock(void) { return LIKELY(clock_is_counter) ? read_counter() : ticks_in_handler(); }

static ALWAYS_INLINE const struct call_site *leaf_site(struct leaf_timer *timer, struct caller caller) {
    const struct call_site *site = LIKELY(stint_rt_callers.buckets) ? *bucket_of(caller) : NULL;
    return LIKELY(site && site_has_key(site, LOAD(timer->id), caller.frame) && guards_hold(site)) ? site : leaf_find_site(timer, caller);
}

/* Ends the open call, however far it has begun, and returns its ticks. The span is stored
 * whole, so nothing is counted twice if a signal handler ends the call at the same moment. */
static ALWAYS_INLINE uint64_t leaf_close(void) {
    struct node *n = LOAD(open_leaf.node);
    uint64_t length = 0;
    if (LIKELY(n && n->span & 1)) STORE(n->span, open_leaf.before + 2 * (length = leaf_clock() - n->started));
    if (is_tracing() && n) trace_add_step(stint_rt_lane.top->self, n->started + length);
    STORE(open_leaf.node, NULL);
    unhide(open_leaf.outer);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    STORE(open_leaf.caller.frame, NULL);
    return length;
}

/* Returns the call's node, or null if the call is not timed. Pass a descriptor that the compiler can see. */
static ALWAYS_INLINE struct node *leaf_begin(const struct source *source, struct leaf_timer *timer, struct caller caller) {
    if (!LIKELY(!open_leaf.caller.frame)) leaf_close_if_left((uintptr_t)caller.frame);
    if (stint_rt_lane.hidden & (source->observes | COMPUTING) || !own_tree || lane_is_paused(&stint_rt_lane)) return NULL;
    open_leaf.outer = stint_rt_lane.hidden;
    open_leaf.caller.return_address = caller.return_address;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    STORE(open_leaf.caller.frame, caller.frame);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    hide(source->hides | COMPUTING | WAITING | FILE_ACCESS);
    const struct call_site *site = leaf_site(timer, caller);
    /* It is open already only if a child shares the ledger, having forked past the C library. */
    if (!LIKELY(site) || !LIKELY(!((open_leaf.before = LOAD(site->node->span)) & 1))) return leaf_close(), NULL;
    struct node *n = site->node;
    uint64_t now = leaf_clock();
    open_leaf.end = site->end;
    STORE(n->calls, n->calls + 1);
    STORE(n->started, now);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    STORE(open_leaf.node, n);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    STORE(n->span, open_leaf.before + 1 - 2 * now);
    trace_step(&stint_rt_lane, n, now);
    return n;
}

/* Takes what leaf_begin has returned, and returns the call's ticks. The node may still be added to afterwards. */
static ALWAYS_INLINE uint64_t leaf_end(struct node *n) { return n && LIKELY(LOAD(open_leaf.node) == n) ? leaf_close() : 0; }

/* Returns a cell that hangs from a leaf of this thread's, or null. It is laid out as a node. Call this before leaf_end. */
static ALWAYS_INLINE struct node *leaf_child(struct node *leaf, uint32_t id, uint32_t kind) {
    struct node *n = lane_find(&own_tree->leaves, leaf, id);
    return LIKELY(n) ? n : leaf_new_child(leaf, id, kind);
}

/* Does work under the lock, unless that is not safe just now. Call this before leaf_end. */
void leaf_with_lock(void (*work)(void *), void *argument);

/* Counts a call that is too short to time, and leaves its time to the samples. The source must not be hidden. */
static ALWAYS_INLINE void leaf_count(struct leaf_timer *timer, struct caller caller) {
    if (stint_rt_lane.hidden & COMPUTING || lane_is_paused(&stint_rt_lane)) return;
    const struct call_site *site = leaf_site(timer, caller);
    if (LIKELY(site)) STORE(site->node->calls, site->node->calls + 1);
}

/* For a signal handler. Returns the end of the stack of the call that was interrupted, or null. */
struct frame *leaf_interrupted(const ucontext_t *context);

#endif
