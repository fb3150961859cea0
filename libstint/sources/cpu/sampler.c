#include "sources/cpu/sampler.h"

#include "core/calllog.h"
#include "core/clock.h"
#include "core/descriptors.h"
#include "core/ledger.h"
#include "core/lock.h"
#include "core/memory.h"
#include "core/process.h"
#include "core/source.h"
#include "core/sys.h"
#include "sources/cpu/signals.h"
#include "sources/cpu/state.h"
#include "sources/cpu/timer.h"
#include "unwind/callers.h"
#include "unwind/leaf.h"
#include "unwind/stacks.h"
#include "unwind/unwind.h"

enum { MAX_ORIGINS = 1 << 14 };

/* Samplers are reused but never freed, so their list can be walked at any time. */
struct sampler {
    struct sampler *next;
    bool taken;
    bool paused; /* while the signal is blocked */
    uint32_t origin_wanted;
    struct sample_timer timer;
    struct stack_tree tree;
    struct thread_state *state; /* null until the first stack */
    struct signal_stack stack;
};

bool sampling_on;

static struct sampler *samplers;
static THREAD_LOCAL struct sampler *own;

static bool ledger_ready;
static uint32_t origin_count;
static struct losses losses;

static void publish_losses(void) {
    STORE(ledger->losses.doubtful, LOAD(losses.doubtful));
    STORE(ledger->losses.samples, LOAD(losses.samples));
    STORE(ledger->losses.threads, LOAD(losses.threads));
    STORE(ledger->losses.pauses, LOAD(losses.pauses));
}

static bool open_ledger(void) {
    if (OBSERVE(ledger_ready)) return true;
    if (!lock_briefly()) return false;
    bool opened = process_open_in_handler();
    if (opened) PUBLISH(ledger_ready, true), publish_losses();
    unlock_briefly();
    return opened;
}

static void count_loss(uint32_t *count, uint32_t amount) {
    __atomic_add_fetch(count, amount, __ATOMIC_RELAXED);
    if (OBSERVE(ledger_ready)) publish_losses();
}

static bool is_hidden(void) { return stint_rt_lane.hidden & COMPUTING; }

static bool stack_has_room(const ucontext_t *context) {
    uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)context->uc_stack.ss_sp;
    return left >= HANDLER_NEEDS;
}

static bool capture(struct sampler *s, const ucontext_t *context) {
    if (!stack_has_room(context) || !open_ledger() || !tree_open(&s->tree)) return false;
    s->state = state_open(s->state, s->tree.root);
    unwind(s->tree.unwinder, context);
    return s->tree.unwinder->depth > 0;
}

/* Such samples still tell how long the thread has waited for a core. */
static void count_hidden(const struct stack_tree *tree, struct weight weight) {
    if (!tree->root) return;
    bool is_starting = !LOAD(ledger->parallel_began) || LOAD(ledger->parallel_ended);
    struct frame *f = tree->hidden[!(stint_rt_lane.hidden & COMMUNICATING) || holds_lock() ? HIDDEN_OTHERWISE : is_starting ? HIDDEN_STARTING : HIDDEN_COMMUNICATING];
    if (f) frame_add_sample(f, weight);
}

static void take_sample(struct sampler *s, bool by_event, const ucontext_t *context) {
    struct weight weight = timer_fired(&s->timer, by_event);
    if (s->timer.lost) count_loss(&losses.samples, s->timer.lost), s->timer.lost = 0;
    const struct stint_lane *lane = &stint_rt_lane;
    struct frame *poll = open_untimed_call();
    if (weight.cpu && lane->hidden & COMMUNICATING && !holds_lock())
        state_note_call(s->state = state_open(s->state, s->tree.root), poll ? poll->node : lane->top, poll != NULL);
    if (weight.cpu && poll) return frame_add_sample(poll, weight);
    struct frame *leaf = leaf_interrupted(context);
    if (weight.cpu && leaf) return frame_add_sample(leaf, weight);
    if (weight.cpu && is_hidden()) count_hidden(&s->tree, weight);
    /* The time inside another source, inside stint, and in a pause stays with the open timer. */
    if (!weight.cpu || is_hidden() || lane_is_paused(lane)) return;
    bool too_deep = lane->root && lane->top == &empty_node;
    struct frame *end = too_deep || !capture(s, context) ? NULL : tree_add_sample(&s->tree, lane->top->self, weight);
    if (end) {
        state_note_sample(s->state, end);
        log_sample(end, weight.ready);
        CALL_SOURCES(on_sample, end, weight.ready);
    } else {
        count_loss(&losses.samples, 1);
    }
    if (s->timer.doubtful) count_loss(&losses.doubtful, s->timer.doubtful), s->timer.doubtful = 0;
}

void sampler_on_signal(const siginfo_t *info, const ucontext_t *context) {
    struct sampler *s = own;
    if (!s || LOAD(is_sandboxed)) return;
    sources_begin_overhead(); /* what the handler does is not the program's work */
    uint64_t began = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    if (info->si_code != SI_QUEUE)
        take_sample(s, info->si_code == POLL_IN, context);
    else if (s->origin_wanted && capture(s, context))
        tree_add_origin(&s->tree, s->origin_wanted);
    uint64_t cost = nanoseconds(CLOCK_THREAD_CPUTIME_ID) - began;
    timer_note_cost(&s->timer, cost);
    if (OBSERVE(ledger_ready)) {
        __atomic_add_fetch(&ledger->interrupts, 1, __ATOMIC_RELAXED);
        __atomic_add_fetch(&ledger->overhead, cost, __ATOMIC_RELAXED);
    }
    sources_end_overhead();
}

/* It goes by way of the handler, which no sample can then interrupt. */
void sampler_record_origin(const struct node *n) {
    if (!own || own->paused || LOAD(is_sandboxed) || is_hidden() || __atomic_fetch_add(&origin_count, 1, __ATOMIC_RELAXED) >= MAX_ORIGINS) return;
    siginfo_t info = {.si_signo = SAMPLE_SIGNAL, .si_code = SI_QUEUE};
    info.si_value.sival_ptr = SAMPLE_COOKIE;
    STORE(own->origin_wanted, n->self);
    sys(rt_tgsigqueueinfo, process_id(), sys(gettid), SAMPLE_SIGNAL, &info);
    STORE(own->origin_wanted, 0);
}

void sampler_after_sleep(uint64_t deadline, uint64_t length) {
    if (own) timer_after_sleep(&own->timer, deadline, length);
}

void sampler_purge(void) {
    if (!own || !lock()) return; /* which keeps the handler out of the tree */
    tree_purge(&own->tree);
    unlock();
}

void sampler_start(void) {
    own->paused = false;
    if (!timer_start(&own->timer)) count_loss(&losses.threads, 1);
}

void sampler_pause(void) {
    if (!own || own->paused || !process_is_own()) return;
    own->paused = true;
    timer_stop(&own->timer);
    count_loss(&losses.pauses, 1);
}

void sampler_resume(void) {
    if (!own || !own->paused || LOAD(is_sandboxed) || !process_is_own()) return;
    count_loss(&losses.pauses, -1u);
    sampler_start();
}

void sampling_stop(void) {
    for (struct sampler *s = OBSERVE(samplers); s; s = s->next) timer_stop(&s->timer);
    open_ledger();
    count_loss(&losses.pauses, 1);
}

static struct sampler *take_sampler(void) {
    struct sampler *s = OBSERVE(samplers);
    while (s && (LOAD(s->taken) || __atomic_exchange_n(&s->taken, true, __ATOMIC_ACQUIRE))) s = s->next;
    if (s || !(s = memory_new(sizeof *s))) return s;
    s->taken = true;
    s->next = LOAD(samplers);
    while (!__atomic_compare_exchange_n(&samplers, &s->next, s, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {}
    return s;
}

struct signal_stack *sampler_attach(uint32_t thread) {
    struct sampler *s = take_sampler();
    if (!s) return count_loss(&losses.threads, 1), NULL;
    tree_adopt(&s->tree, thread);
    own = s;
    return &s->stack;
}

struct sampler *sampler_detach(void) {
    struct sampler *s = own;
    STORE(own, NULL);
    own_tree = NULL;
    if (s) timer_stop(&s->timer);
    if (s && s->state) STORE(s->state->thread, 0);
    return s;
}

void sampler_recycle(struct sampler *s) { PUBLISH(s->taken, false); }

/* The child has no timers and no ledger, and this is its only thread. */
bool sampler_after_fork(void) {
    for (struct sampler *s = samplers; s; s = s->next) {
        tree_forget(&s->tree);
        s->state = NULL;
        s->timer.running = false;
        s->taken = s == own;
    }
    ledger_ready = false;
    losses = (struct losses){0};
    origin_count = 0;
    return own != NULL;
}
