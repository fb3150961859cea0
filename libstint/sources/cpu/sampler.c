/* Each thread's sampler, and the signal handler that takes its stacks. */
#include "sources/cpu/sampler.h"

#include <stdlib.h>
#include <string.h>

#include "core/descriptors.h"
#include "core/ledger.h"
#include "core/lock.h"
#include "core/memory.h"
#include "core/process.h"
#include "core/source.h"
#include "core/sys.h"
#include "core/thread.h"
#include "sources/cpu/external.h"
#include "sources/cpu/signals.h"
#include "sources/cpu/timer.h"
#include "unwind/stacks.h"
#include "unwind/unwind.h"

enum {
    DISTINCT_THREADS = 1024, /* further ones go on with the trees of those that have ended */
    MAX_ORIGINS = 1 << 14,
};

/* Samplers are reused but never freed, so their list can be walked at any time. */
struct sampler {
    struct sampler *next;
    bool taken;
    bool paused;     /* while the signal is blocked */
    uint32_t thread; /* in order of creation; the main thread is 0 */
    uint32_t origin_wanted;
    struct sample_timer timer;
    struct stack_tree tree;
    struct signal_stack stack;
    struct unwinder *unwinder; /* null until the first sample, which an idle thread never has */
};

bool sampling_on;

static const struct source cpu;
static struct sampler *samplers;
static THREAD_LOCAL struct sampler *own;

static bool ledger_ready;
static uint32_t tree_count, origin_count;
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

static bool capture(struct sampler *s, const ucontext_t *context) {
    if (!signal_stack_has_room(context) || !open_ledger()) return false;
    if (!s->unwinder && !(s->unwinder = sys_map_zeros(sizeof *s->unwinder))) return false;
    bool is_new = !s->tree.root;
    if (!tree_open(&s->tree, s->thread)) return false;
    if (is_new) __atomic_add_fetch(&tree_count, 1, __ATOMIC_RELAXED);
    if (stint_rt_lane.root) STORE(s->tree.root->address, stint_rt_lane.root->self);
    unwind(s->unwinder, context);
    return s->unwinder->depth > 0;
}

static void take_sample(struct sampler *s, bool by_event, const ucontext_t *context) {
    struct weight weight = timer_fired(&s->timer, by_event);
    if (s->timer.lost) count_loss(&losses.samples, s->timer.lost), s->timer.lost = 0;
    const struct stint_lane *lane = &stint_rt_lane;
    /* The time inside another source, inside stint, and in a pause stays with the open timer. */
    if (!weight.cpu || source_is_hidden(&cpu) || lane_is_paused(lane)) return;
    bool too_deep = lane->root && lane->top == &empty_node;
    if (too_deep || !capture(s, context) || !tree_add_sample(&s->tree, lane->top->self, s->unwinder, weight)) count_loss(&losses.samples, 1);
    if (s->timer.doubtful) count_loss(&losses.doubtful, s->timer.doubtful), s->timer.doubtful = 0;
}

/* A test follows the calls from this function, and finds none that leaves the library. */
__attribute__((noinline)) void sampling_on_signal(int number, siginfo_t *info, void *context) {
    bool by_event = info->si_code == POLL_IN;
    bool by_us = (info->si_code == SI_TIMER || info->si_code == SI_QUEUE) && info->si_value.sival_ptr == SAMPLE_COOKIE;
    if (!by_event && !by_us) return signal_deliver(number, info, context);
    struct sampler *s = own;
    if (!s || LOAD(is_sandboxed)) return;
    sources_begin_overhead(); /* what the handler does is not the program's work */
    if (info->si_code != SI_QUEUE)
        take_sample(s, by_event, context);
    else if (s->origin_wanted && capture(s, context))
        tree_add_origin(&s->tree, s->origin_wanted, s->unwinder);
    sources_end_overhead();
}

/* Records the stack from which a call path's timer was first started.
 * It goes by way of the handler, which no sample can then interrupt. */
static void record_origin(const struct node *n) {
    if (!own || own->paused || LOAD(is_sandboxed) || source_is_hidden(&cpu) || __atomic_fetch_add(&origin_count, 1, __ATOMIC_RELAXED) >= MAX_ORIGINS) return;
    siginfo_t info = {.si_signo = SAMPLE_SIGNAL, .si_code = SI_QUEUE};
    info.si_value.sival_ptr = SAMPLE_COOKIE;
    STORE(own->origin_wanted, n->self);
    sys(rt_tgsigqueueinfo, process_id(), sys(gettid), SAMPLE_SIGNAL, &info);
    STORE(own->origin_wanted, 0);
}

static void purge(void) {
    if (!own || !lock()) return; /* which keeps the handler out of the tree */
    tree_purge(own->tree.root);
    unlock();
}

static void start_timer(struct sampler *s) {
    s->paused = false;
    if (!timer_start(&s->timer)) count_loss(&losses.threads, 1);
}

void sampling_pause(void) {
    if (!own || own->paused || !process_is_own()) return;
    own->paused = true;
    timer_stop(&own->timer);
    count_loss(&losses.pauses, 1);
}

void sampling_resume(void) {
    if (!own || !own->paused || LOAD(is_sandboxed) || !process_is_own()) return;
    count_loss(&losses.pauses, -1u);
    start_timer(own);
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

static void begin_thread(uint32_t thread, size_t stack_size) {
    if (!sampling_is_on() || LOAD(is_sandboxed)) return;
    struct sampler *s = take_sampler();
    if (!s) return count_loss(&losses.threads, 1);
    if (LOAD(tree_count) < DISTINCT_THREADS) s->tree.root = NULL;
    s->thread = thread;
    signal_stack_begin(&s->stack, stack_size);
    own = s;
    signal_begin_thread();
    start_timer(s);
}

static void end_thread(void) {
    struct sampler *s = own;
    if (!s) return;
    STORE(own, NULL);
    timer_stop(&s->timer);
    if (!LOAD(is_sandboxed) && signal_stack_end()) PUBLISH(s->taken, false);
}

/* The child has no timers and no ledger, and this is its only thread. */
static void after_fork(void) {
    for (struct sampler *s = samplers; s; s = s->next) {
        s->tree = (struct stack_tree){0};
        s->timer.running = false;
        s->taken = s == own;
    }
    ledger_ready = false;
    losses = (struct losses){0};
    tree_count = origin_count = 0;
    if (!own || is_sandboxed) return;
    own->thread = 0;
    signal_begin_thread();
    start_timer(own);
}

static bool can_sample(void) {
    const char *preloads = getenv("LD_PRELOAD");
    if (preloads && strstr(preloads, "/vgpreload_core")) return false; /* the time would be Valgrind's, and it takes unwinding for errors */
    return CAN_UNWIND && !process_is_go();
}

static void load(void) {
    const char *wanted = getenv("STINT_SAMPLE");
    if (!wanted || *wanted != '1') return;
    external_prepare();
    if (!can_sample() || !lock()) return;
    unwind_prepare();
    timers_prepare();
    STORE(sampling_on, process_prepare_for_handler() && threads_follow() && signal_claim());
    unlock();
    begin_thread(0, signal_stack_size_of_main());
}

static const struct source cpu = {
    .name = "cpu",
    .observes = COMPUTING,
    .load = load,
    .thread_begin = begin_thread,
    .thread_end = end_thread,
    .new_path = record_origin,
    .purge = purge,
    .after_fork = after_fork,
    .before_program = external_request,
    .before_exec = signal_before_exec,
    .exec_failed = signal_after_exec,
};
REGISTER_SOURCE(cpu);
