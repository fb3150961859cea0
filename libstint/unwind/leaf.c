/* The first call of a leaf from each stack, and the ways in which a leaf ends without returning. */
#include "unwind/leaf.h"

#include "core/calltree.h"
#include "core/descriptors.h"
#include "core/ledger.h"
#include "core/lock.h"
#include "core/process.h"
#include "core/sys.h"
#include "unwind/modules.h"

THREAD_LOCAL struct open_leaf open_leaf;

static uint32_t last_id = LEAF_FLAG, generation = 1;
static bool has_no_ledger;

static void close_if_open(void) {
    if (open_leaf.caller.frame) leaf_close();
}

static void after_fork(void) {
    open_leaf = (struct open_leaf){0};
    generation++;
}

static const struct source hooks = {.name = "unwind", .before_jump = close_if_open, .thread_end = close_if_open, .after_fork = after_fork};
REGISTER_SOURCE(hooks);

/* A signal stack may be too small to unwind on. The slow paths block signals, since a handler that jumped out would leave the lock taken. */
static bool may_take_slow_path(void) {
    stack_t stack = {0};
    return !LOAD(is_sandboxed) && process_is_own() && sys(sigaltstack, NULL, &stack) == 0 && !(stack.ss_flags & SS_ONSTACK);
}

/* Also opens the ledger, as the first sample would. */
static bool name(struct leaf_timer *timer) {
    if (OBSERVE(timer->named) == generation) return true;
    if (!lock()) return false;
    if (!timer->id) STORE(timer->id, ++last_id);
    if (!process_open_in_handler())
        STORE(has_no_ledger, true);
    else if (ledger_write_text(KIND_TIMER, timer->id, 0, timer->name, timer->group))
        PUBLISH(timer->named, generation);
    unlock();
    return OBSERVE(timer->named) == generation;
}

/* Most forked children only prepare for exec, which is not worth a ledger. */
static bool is_worth_a_stack(void) {
    if (stint_rt_lane.root && stint_rt_lane.top == &empty_node) return false;
    return LOAD(ledger) ? ledger_is_file() && !ledger_is_full() && callers_have_credit() : generation == 1 && !LOAD(has_no_ledger);
}

struct call_site *leaf_find_site(struct leaf_timer *timer, struct caller caller) {
    struct call_site *site = stint_rt_callers.buckets ? stint_rt_find_site(LOAD(timer->id), caller) : NULL;
    if (site || !is_worth_a_stack() || !may_take_slow_path()) return site;
    int saved_errno = errno;
    uint64_t usual = block_signals();
    uint32_t outer = hide(EVERYTHING);
    if (name(timer)) site = callers_learn(timer->id, caller);
    unhide(outer);
    restore_signals(usual);
    errno = saved_errno;
    return site;
}

struct node *leaf_new_child(struct node *leaf, uint32_t id, uint32_t kind) {
    struct node *n = lane_known_child(&own_tree->leaves, leaf, id);
    if (n || !ledger || ledger_is_full() || !may_take_slow_path()) return n;
    uint64_t usual = block_signals();
    n = lane_child(&own_tree->leaves, leaf, id, kind);
    restore_signals(usual);
    return n;
}

void leaf_with_lock(void (*work)(void *), void *argument) {
    if (!ledger || !may_take_slow_path()) return;
    uint64_t usual = block_signals();
    if (lock()) work(argument), unlock();
    restore_signals(usual);
}

/* A signal handler that runs within a leaf may be inside stint or another source, which will restore what is hidden. */
static bool is_innermost(void) { return LOAD(open_leaf.caller.frame) && !(stint_rt_lane.hidden & COMMUNICATING); }

/* An exception or setcontext leaves no sign, but that the wrapper's frame is gone. */
void leaf_close_if_left(uintptr_t stack_pointer) {
    if (is_innermost() && stack_pointer >= (uintptr_t)open_leaf.caller.frame) leaf_close();
}

struct frame *leaf_interrupted(const ucontext_t *context) {
    if (!is_innermost() || !LOAD(open_leaf.node)) return NULL;
    const uintptr_t *frame = open_leaf.caller.frame;
    if (!is_readable((uintptr_t)frame, 2 * sizeof *frame) || code_address(frame[1]) != code_address((uintptr_t)open_leaf.caller.return_address)) leaf_close();
    leaf_close_if_left(stack_pointer_of(context));
    return open_leaf.node ? open_leaf.end : NULL;
}
