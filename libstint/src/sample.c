/* Samples each thread by a timer on its own CPU clock, which needs no privilege and
 * never wakes a thread that is waiting. */
#include "sample.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* A short run needs every sample, and a long one is better served by the lower cost.
     * The kernel rounds both periods up to its tick. */
    EARLY_PERIOD = 4 * 1000 * 1000,
    EARLY_SAMPLES = 500,
    LATE_PERIOD = 10 * 1000 * 1000,
    /* A script's many small commands end before this much CPU time, and so leave no ledger. */
    WARM_UP = 12 * 1000 * 1000,
    /* The handler has a stack of its own, as a thread's or a coroutine's may be nearly full.
     * Those of the program's handlers that ask for such a stack get it too. */
    HANDLER_STACK = 256 << 10,
    LEAST_STACK = 3 << 10,
    DISTINCT_THREADS = 1024, /* further ones go on with the trees of those that have ended */
    MOST_ORIGINS = 1 << 14,
    NO_TIMER = -1,
};

/* A reading is a thread's clocks at one moment. */
struct reading {
    uint64_t cpu, wall;
    long waits;
};

/* Samplers are reused but never freed, so their list can be walked at any time. */
struct sampler {
    char stack[HANDLER_STACK];
    struct sampler *next;
    bool taken;
    int timer;
    uint32_t thread; /* in order of creation; the main thread is 0 */
    uint32_t origin_wanted;
    uint64_t expiries;
    struct reading last;
    struct sample_tree tree;
    struct unwinder unwinder;
};

static struct sampler *samplers;
static THREAD_LOCAL struct sampler *own;

static pthread_key_t exit_key;
static pid_t pid;
static bool on;
static uint64_t warm_at;
static uint32_t thread_count, tree_count, origin_count;
static struct sampling_losses losses;

bool sampling_is_on(void) { return LOAD(on); }

static struct reading read_clocks(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return (struct reading){nanoseconds(CLOCK_THREAD_CPUTIME_ID), nanoseconds(CLOCK_MONOTONIC), usage.ru_nvcsw};
}

static void publish_losses(void) {
    STORE(ledger->losses.samples, LOAD(losses.samples));
    STORE(ledger->losses.threads, LOAD(losses.threads));
    STORE(ledger->losses.gave_way, LOAD(losses.gave_way));
}

static bool ledger_ready;

static bool open_ledger(void) {
    if (OBSERVE(ledger_ready)) return true;
    if (!lock_briefly()) return false;
    bool opened = process_open_for_samples();
    if (opened) PUBLISH(ledger_ready, true), publish_losses();
    unlock();
    return opened;
}

static void count_loss(uint32_t *count) {
    __atomic_add_fetch(count, 1, __ATOMIC_RELAXED);
    if (OBSERVE(ledger_ready)) publish_losses();
}

/* The program may have put a small signal stack in the place of ours. */
static bool has_room(const ucontext_t *context) {
    uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)context->uc_stack.ss_sp;
    return left >= LEAST_STACK;
}

static bool capture(struct sampler *s, const ucontext_t *context) {
    if (!has_room(context) || !open_ledger()) return false;
    bool is_new = !s->tree.root;
    if (!tree_open(&s->tree, s->thread)) return false;
    if (is_new) __atomic_add_fetch(&tree_count, 1, __ATOMIC_RELAXED);
    if (stint_rt_lane.root) STORE(s->tree.root->address, stint_rt_lane.root->self);
    unwind(&s->unwinder, context);
    return s->unwinder.depth > 0;
}

static void set_timer(int timer, long first, long period) {
    syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){.it_value.tv_nsec = first, .it_interval.tv_nsec = period}, NULL);
}

/* A thread that is shorter than the kernel's tick is seldom sampled, so one that is must stand for the others. */
static void widen_to_a_tick(struct reading *before, struct reading now) {
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    uint64_t used = now.cpu - before->cpu, missing = used < (uint64_t)tick.tv_nsec ? (uint64_t)tick.tv_nsec - used : 0;
    before->cpu -= missing;
    before->wall -= missing;
}

/* A sample stands for the time since the one before it. */
static void take_sample(struct sampler *s, const ucontext_t *context) {
    if (++s->expiries == EARLY_SAMPLES) set_timer(LOAD(s->timer), LATE_PERIOD, LATE_PERIOD);
    if (!OBSERVE(ledger_ready) && nanoseconds(CLOCK_PROCESS_CPUTIME_ID) < warm_at) return;
    struct reading before = s->last, now = s->last = read_clocks();
    const struct stint_lane *lane = &stint_rt_lane;
    /* The time of MPI's insides, of stint's, and of a pause stays with the open timer. */
    if (lane->in_mpi || holds_lock() || lane_is_paused(lane)) return;
    if (s->expiries == 1 && s->thread != 0) widen_to_a_tick(&before, now);
    /* A thread that never waited was ready to run all along, even while others had its core. */
    uint64_t cpu = now.cpu - before.cpu, ready = now.waits == before.waits ? now.wall - before.wall : cpu;
    bool too_deep = lane->root && lane->top == &vacant;
    if (too_deep || !capture(s, context) || !tree_add_sample(&s->tree, lane->top->self, &s->unwinder, cpu, ready)) count_loss(&losses.samples);
}

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)number;
    struct sampler *s = own;
    if (!s) return;
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    meter_keep(); /* what the handler does is not the program's work */
    if (info->si_code == SI_TIMER && info->si_value.sival_ptr == s)
        take_sample(s, context);
    else if (s->origin_wanted && capture(s, context))
        tree_add_origin(&s->tree, s->origin_wanted, &s->unwinder);
    meter_skip();
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

/* Takes the stack by way of the handler, which no sample can then interrupt. */
void sample_note_origin(const struct node *n) {
    if (!own || !sampling_is_on() || stint_rt_lane.in_mpi || __atomic_fetch_add(&origin_count, 1, __ATOMIC_RELAXED) >= MOST_ORIGINS) return;
    STORE(own->origin_wanted, n->self);
    syscall(SYS_tgkill, getpid(), syscall(SYS_gettid), SAMPLE_SIGNAL);
    STORE(own->origin_wanted, 0);
}

void sample_purge(void) {
    if (!own || !lock()) return; /* which keeps the handler out of the tree */
    tree_purge(own->tree.root);
    unlock();
}

static struct sampler *take_sampler(void) {
    struct sampler *s = OBSERVE(samplers);
    while (s && (LOAD(s->taken) || __atomic_exchange_n(&s->taken, true, __ATOMIC_ACQUIRE))) s = s->next;
    if (s) return s;
    if ((s = mmap(NULL, sizeof *s, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0)) == MAP_FAILED) return NULL;
    s->taken = true;
    s->timer = NO_TIMER;
    s->next = LOAD(samplers);
    while (!__atomic_compare_exchange_n(&samplers, &s->next, s, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {}
    return s;
}

static void stop_timer(struct sampler *s) {
    int timer = __atomic_exchange_n(&s->timer, NO_TIMER, __ATOMIC_SEQ_CST);
    if (timer != NO_TIMER) syscall(SYS_timer_delete, timer);
}

/* By system calls, since the C library's versions need librt and malloc in some releases. */
static void start_timer(struct sampler *s) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL, .sigev_value.sival_ptr = s};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    int timer;
    s->expiries = 0;
    s->last = read_clocks();
    if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0) return count_loss(&losses.threads);
    __atomic_store_n(&s->timer, timer, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&on, __ATOMIC_SEQ_CST))
        set_timer(timer, EARLY_PERIOD / 40, EARLY_PERIOD); /* from the first tick, or short threads would have no sample */
    else
        stop_timer(s);
}

uint32_t sampling_number_thread(void) { return __atomic_add_fetch(&thread_count, 1, __ATOMIC_RELAXED); }

void sampling_begin_thread(uint32_t thread) {
    struct sampler *s = take_sampler();
    if (!s) return count_loss(&losses.threads);
    if (LOAD(tree_count) < DISTINCT_THREADS) s->tree.root = NULL;
    s->thread = thread;
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && (present.ss_flags & SS_DISABLE)) sigaltstack(&(stack_t){.ss_sp = s->stack, .ss_size = sizeof s->stack}, NULL);
    pthread_setspecific(exit_key, own = s);
    signal_unblock();
    start_timer(s);
}

static void end_thread(void *sampler) {
    struct sampler *s = sampler;
    STORE(own, NULL);
    stop_timer(s);
    stack_t present;
    bool has_our_stack = sigaltstack(NULL, &present) == 0 && present.ss_sp == s->stack;
    if (has_our_stack && sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) != 0) return; /* it is ending in a handler */
    PUBLISH(s->taken, false);
}

void sampling_give_way(void) {
    if (getpid() != pid) return; /* after vfork, the memory is still the parent's */
    int saved_errno = errno;
    __atomic_store_n(&on, false, __ATOMIC_SEQ_CST);
    for (struct sampler *s = OBSERVE(samplers); s; s = s->next) stop_timer(s);
    open_ledger();
    count_loss(&losses.gave_way);
    errno = saved_errno;
}

static void begin_process(void) {
    pid = getpid();
    warm_at = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) + WARM_UP;
}

/* The child has no timers and no ledger, and this is its only thread. */
void sample_after_fork(void) {
    for (struct sampler *s = samplers; s; s = s->next) {
        s->tree = (struct sample_tree){0};
        s->timer = NO_TIMER;
        s->taken = s == own;
    }
    ledger_ready = false;
    losses = (struct sampling_losses){0};
    thread_count = tree_count = origin_count = 0;
    modules_after_fork();
    trees_after_fork();
    if (!own || !on) return;
    begin_process();
    own->thread = 0;
    start_timer(own);
}

/* Another library's constructor may start threads before this one's has run. */
__attribute__((constructor)) void sampling_begin(void) {
    static bool tried;
    if (__atomic_exchange_n(&tried, true, __ATOMIC_RELAXED)) return;
    const char *wanted = getenv(SAMPLE_VARIABLE);
    if (!CAN_UNWIND || !wanted || *wanted != '1' || !lock()) return;
    bool prepared = process_prepare_for_samples() && pthread_key_create(&exit_key, end_thread) == 0;
    unlock();
    if (!prepared) return;
    int saved_errno = errno;
    begin_process();
    if (signal_claim(on_signal)) {
        STORE(on, true);
        sampling_begin_thread(0);
    } else {
        sampling_give_way();
    }
    errno = saved_errno;
}
