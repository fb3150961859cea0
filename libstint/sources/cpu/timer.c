/* When a thread is sampled, and how much time each sample stands for.
 *
 * A timer on the thread's CPU clock needs no privilege and never wakes a thread that waits. But it
 * fires only at the kernel's tick, and so always finds a periodic loop at the same place. A perf
 * event fires on time, but never while the thread is in the kernel. So the event samples the
 * program's own code. The time of the samples that it misses is attributed to the kernel, and goes to the
 * next stack that a tick finds there. A thread that has no event is sampled by the timer alone. */
#include "sources/cpu/timer.h"

#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/descriptors.h"
#include "core/sys.h"
#include "sources/cpu/signals.h"

enum {
    /* A short run needs every sample, and a long one is better served by the lower cost. */
    EARLY_PERIOD = 4 * 1000 * 1000,
    EARLY_SAMPLES = 512,
    LATE_PERIOD = 10 * 1000 * 1000,
    SHORTEST_PERIOD = 50 * 1000,
    SECOND = 1000 * 1000 * 1000,
    /* After so many long periods in user mode without a sample, the signal must have been blocked. */
    LONGEST_GAP = 4,
    COSTS_A_PERIOD = 8, /* at least */
    NEXT_TICK = 1,
    SAMPLES_A_REVIEW = 16,
    /* An event adds up to 3 microseconds to each wait, so it is for threads that wait no more often than this. */
    MIN_TIME_A_WAIT = 400 * 1000,
};

/* The thread's CPU time as the ticks count it: all, and that in user mode. linux/posix-timers.h defines them. */
enum { CLOCK_ALL_TICKS = -4, CLOCK_USER_TICKS = -3 };

#define ALL UINT64_MAX

static uint64_t tick, prepared;
static uint64_t early_period = EARLY_PERIOD, late_period = LATE_PERIOD;
static size_t page_size;
static bool spares_kernel; /* the timer counts only the ticks in user mode, and time in the kernel has no samples */

/* An older kernel raises a CPU timer's signal within the tick, and so may end a call such as poll that has just begun. */
static bool signals_only_on_return(void) {
#if defined(__aarch64__)
    enum { SINCE = 516 };
#else
    enum { SINCE = 510 };
#endif
    struct utsname system = {0};
    sys(uname, &system);
    char *dot;
    long major = strtol(system.release, &dot, 10);
    return 100 * major + atol(dot + 1) >= SINCE;
}

void timers_prepare(void) {
    const char *chosen = getenv("STINT_SAMPLE_RATE");
    long rate = chosen ? atol(chosen) : 0;
    if (rate > 0 && rate <= SECOND / SHORTEST_PERIOD) early_period = late_period = (uint64_t)(SECOND / rate);
    struct timespec resolution = {0};
    sys(clock_getres, CLOCK_MONOTONIC_COARSE, &resolution);
    tick = (uint64_t)resolution.tv_nsec;
    prepared = nanoseconds(CLOCK_MONOTONIC);
    page_size = getauxval(AT_PAGESZ);
    spares_kernel = !signals_only_on_return();
}

static struct clocks read_clocks(void) {
    struct rusage usage = {0};
    sys(getrusage, RUSAGE_THREAD, &usage);
    uint64_t user = nanoseconds(CLOCK_USER_TICKS);
    return (struct clocks){
        .cpu = nanoseconds(CLOCK_THREAD_CPUTIME_ID), .wall = nanoseconds(CLOCK_MONOTONIC), .waits = (uint64_t)usage.ru_nvcsw,
        .user_ticks = user, .kernel_ticks = nanoseconds(CLOCK_ALL_TICKS) - user,
    };
}

/* At a high rate, deep stacks could leave the program no time at all. */
static uint64_t usual_period(const struct sample_timer *t) {
    uint64_t wanted = t->samples < EARLY_SAMPLES ? early_period : late_period, affordable = COSTS_A_PERIOD * t->cost;
    return wanted > affordable ? wanted : affordable;
}

/* Opening the ledger takes long, and says nothing of the next samples. */
void timer_note_cost(struct sample_timer *t, uint64_t cpu) {
    enum { LONGEST = EARLY_PERIOD / COSTS_A_PERIOD };
    t->cost = (7 * t->cost + (cpu < LONGEST ? cpu : LONGEST)) / 8;
}

/* A tick may be as long as LATE_PERIOD, however many samples the user wants. */
static uint64_t long_period(void) { return late_period > LATE_PERIOD ? late_period : LATE_PERIOD; }

struct event_request {
    pid_t thread;
    uint64_t period;
    void *page;
};

/* A mapping keeps the event alive, so the program has no descriptor of ours to see, close or run out of. */
static void open_event_privately(void *request) {
    struct event_request *r = request;
    struct perf_event_attr event = {
        .size = PERF_ATTR_SIZE_VER0, .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = r->period, .exclude_kernel = 1, .exclude_hv = 1,
    };
    int fd = (int)sys(perf_event_open, &event, r->thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0) return;
    struct f_owner_ex owner = {F_OWNER_TID, r->thread};
    bool signals = sys(fcntl, fd, F_SETOWN_EX, &owner) == 0 && sys(fcntl, fd, F_SETSIG, SAMPLE_SIGNAL) == 0 && sys(fcntl, fd, F_SETFL, O_ASYNC) == 0;
    if (signals) r->page = sys_map(NULL, page_size, MAP_SHARED, fd, 0);
    sys(close, fd);
}

static void *open_event(uint64_t period) {
    struct event_request request = {.thread = (pid_t)sys(gettid), .period = period};
    if (!filter_may_kill()) with_private_descriptors(open_event_privately, &request);
    return request.page;
}

static void close_event(struct sample_timer *t) {
    void *page = __atomic_exchange_n(&t->event, NULL, __ATOMIC_RELAXED);
    if (page) sys(munmap, page, page_size);
}

/* By chance a period may be nearly a multiple of a loop's work between two waits, and then finds it
 * at one place for long. The nearest that divides that work by the golden ratio covers it most evenly. */
static uint64_t against_loop(uint64_t period, uint64_t work) {
    if (!work || work > 2 * period) return period;
    uint64_t rest = period % work, golden = work * (rest < work / 2 ? 382 : 618) / 1000;
    return period - rest + golden;
}

/* The period is drawn at random, so that no loop can keep step with it. The first
 * one may end at any moment, so that a thread shorter than a period has its chance of a sample. */
static void renew_event(struct sample_timer *t) {
    close_event(t);
    uint64_t usual = usual_period(t), random = t->last.wall * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    t->period = t->fresh ? SHORTEST_PERIOD + random % usual : against_loop(usual * 3 / 4 + random % (usual / 2), t->burst);
    t->event = open_event(t->period);
    t->refused = !t->event;
    struct clocks now = read_clocks();
    t->due = now.cpu + t->period;
    t->last.waits = now.waits; /* waiting for the event is not the program's doing */
}

static struct timespec as_timespec(uint64_t time) { return (struct timespec){(time_t)(time / SECOND), (long)(time % SECOND)}; }

/* The interval matters only if a signal goes astray. */
static void arm(const struct sample_timer *t, uint64_t delay) {
    sys(timer_settime, t->timer, 0, &((struct itimerspec){.it_value = as_timespec(delay), .it_interval = as_timespec(2 * long_period())}), NULL);
}

/* An event adds some 80 microseconds to the start of a thread. Threads that come too quickly for that get theirs at their first review. */
static bool can_afford_first_event(uint64_t now) {
    enum { ALLOWANCE = 1000, MIN_TIME_A_THREAD = 8 * 1000 * 1000 };
    static uint64_t opened;
    if (LOAD(opened) > ALLOWANCE + (now - prepared) / MIN_TIME_A_THREAD) return false;
    __atomic_add_fetch(&opened, 1, __ATOMIC_RELAXED);
    return true;
}

bool timer_start(struct sample_timer *t) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL, .sigev_value.sival_ptr = SAMPLE_COOKIE};
    event._sigev_un._tid = (pid_t)sys(gettid);
    *t = (struct sample_timer){.last = read_clocks(), .fresh = true};
    t->reviewed = t->last;
    if (sys(timer_create, spares_kernel ? CLOCK_USER_TICKS : CLOCK_THREAD_CPUTIME_ID, &event, &t->timer) != 0) return false;
    if (can_afford_first_event(t->last.wall)) renew_event(t);
    PUBLISH(t->running, true);
    arm(t, NEXT_TICK);
    return true;
}

void timer_stop(struct sample_timer *t) {
    if (!__atomic_exchange_n(&t->running, false, __ATOMIC_SEQ_CST)) return;
    sys(timer_delete, t->timer);
    close_event(t);
}

/* Chooses between the event and the timer alone, and draws a new period whenever the samples have doubled or their cost has changed much. */
static void review(struct sample_timer *t) {
    uint64_t waits = t->last.waits - t->reviewed.waits;
    bool affordable = waits * MIN_TIME_A_WAIT <= t->last.wall - t->reviewed.wall, doubled = (t->samples & (t->samples - 1)) == 0;
    bool unfit = t->event && (2 * t->period < usual_period(t) || t->period > 2 * usual_period(t));
    t->burst = waits >= SAMPLES_A_REVIEW / 4 ? (t->last.cpu - t->reviewed.cpu) / waits : 0;
    t->reviewed = t->last;
    t->fresh = false;
    if (!affordable)
        close_event(t);
    else if (doubled || unfit || (!t->event && !t->refused))
        renew_event(t);
    t->in_bursts = t->refused && affordable && waits > 0;
    if (t->in_bursts && waits >= t->safe_waits + SAMPLES_A_REVIEW / 2) t->doubtful += SAMPLES_A_REVIEW;
    t->safe_waits = 0;
}

static bool is_real_time(void) {
    long policy = sys(sched_getscheduler, 0) & ~SCHED_RESET_ON_FORK;
    return policy != SCHED_OTHER && policy != SCHED_BATCH && policy != SCHED_IDLE;
}

void timer_after_sleep(struct sample_timer *t, uint64_t deadline, uint64_t length) {
    if (!t->refused || !LOAD(t->running)) return;
    bool keeps_step = phase_after_sleep(&t->phase, tick, deadline, length, nanoseconds(CLOCK_THREAD_CPUTIME_ID));
    bool is_moved = t->phase.delay && !is_real_time();
    if (is_moved) sys(nanosleep, &(struct timespec){.tv_nsec = (long)t->phase.delay}, NULL);
    __atomic_add_fetch(&t->safe_waits, is_moved ? 2 : !keeps_step, __ATOMIC_RELAXED); /* the delay is a wait too */
}

/* Takes so much CPU time, or all that there is, with its share of the wait for a core. */
static struct weight take(struct weight *from, uint64_t cpu) {
    struct weight part = cpu < from->cpu ? (struct weight){cpu, (uint64_t)((double)from->ready * ((double)cpu / (double)from->cpu))} : *from;
    *from = (struct weight){from->cpu - part.cpu, from->ready - part.ready};
    return part;
}

static struct weight sum(struct weight a, struct weight b) { return (struct weight){a.cpu + b.cpu, a.ready + b.ready}; }

static struct weight at_least(struct weight weight, uint64_t cpu) {
    return weight.cpu < cpu ? (struct weight){cpu, weight.ready + cpu - weight.cpu} : weight;
}

static void attribute_to_kernel(struct sample_timer *t, uint64_t cpu) {
    struct weight missed = take(&t->user, cpu);
    if (spares_kernel) return;
    t->kernel = sum(t->kernel, missed);
    t->advance -= take(&t->kernel, t->advance).cpu;
}

/* A thread that works in bursts has used more CPU time since its last sample where a tick comes late in a burst. So
 * that time would favour the burst's end. Instead each tick weighs the same, and the difference is made up gradually. */
static struct weight weigh_ticks(struct sample_timer *t) {
    enum { SAMPLES_TO_MAKE_UP = 8 };
    if (t->ticks + tick / 2 < usual_period(t)) return (struct weight){0};
    t->advance -= take(&t->user, t->advance).cpu;
    int64_t ticks = (int64_t)t->ticks, wanted = ticks + ((int64_t)t->user.cpu - (int64_t)t->advance - ticks) / SAMPLES_TO_MAKE_UP;
    if (wanted < ticks / SAMPLES_TO_MAKE_UP) wanted = ticks / SAMPLES_TO_MAKE_UP;
    struct weight pending = take(&t->user, (uint64_t)wanted);
    t->advance += (uint64_t)wanted - pending.cpu;
    return at_least(pending, (uint64_t)wanted);
}

/* A short thread is seldom sampled, so its first sample must stand for the others that were not. */
static struct weight weigh_without_event(struct sample_timer *t, struct clocks before, struct clocks now) {
    uint64_t in_kernel = now.kernel_ticks - before.kernel_ticks, in_user = now.user_ticks - before.user_ticks;
    t->user = sum(t->user, take(&t->kernel, ALL));
    t->ticks += in_user + (spares_kernel ? 0 : in_kernel);
    /* On a crowded core the ticks miss much of a thread's time, so only their ratio is of use. */
    if (spares_kernel && in_kernel) take(&t->user, (uint64_t)((double)(now.cpu - before.cpu) * (double)in_kernel / (double)(in_kernel + in_user)));
    struct weight weight = t->in_bursts ? weigh_ticks(t) : at_least(take(&t->user, ALL), t->samples ? 0 : tick);
    if (weight.cpu) t->ticks = 0;
    return weight;
}

static struct weight weigh_event(struct sample_timer *t, struct clocks now) {
    uint64_t missed = now.cpu > t->due ? (now.cpu - t->due + t->period / 2) / t->period * t->period : 0;
    attribute_to_kernel(t, missed);
    t->due = now.cpu + t->period;
    return at_least(take(&t->user, ALL), t->fresh && !missed && !t->kernel.cpu ? early_period : 0);
}

/* A short thread may end before the event has missed anything, so at first each tick in the kernel counts. */
static bool has_few_samples(const struct sample_timer *t) { return t->samples < SAMPLES_A_REVIEW; }

static struct weight weigh_tick(struct sample_timer *t, struct clocks before, struct clocks now) {
    uint64_t overdue = t->due + t->period / 8, missed = now.cpu > overdue ? ((now.cpu - overdue) / t->period + 1) * t->period : 0;
    attribute_to_kernel(t, missed);
    t->due += missed;
    if (spares_kernel || now.kernel_ticks - before.kernel_ticks <= now.user_ticks - before.user_ticks) return (struct weight){0};
    struct weight pending = take(&t->kernel, ALL), weight = at_least(pending, has_few_samples(t) ? tick : 0);
    t->advance += weight.cpu - pending.cpu;
    return weight;
}

static uint64_t next_delay(const struct sample_timer *t) {
    if (!t->event) return usual_period(t) > tick && !t->in_bursts ? usual_period(t) - tick / 2 : NEXT_TICK;
    uint64_t overdue = t->due + t->period / 4;
    return has_few_samples(t) || t->kernel.cpu || overdue <= t->last.cpu ? NEXT_TICK : overdue - t->last.cpu;
}

struct weight timer_fired(struct sample_timer *t, bool by_event) {
    if (!LOAD(t->running)) return (struct weight){0};
    struct clocks before = t->last, now = t->last = read_clocks();
    /* A thread that never waited was ready to run all along, even while others had its core. */
    t->user = sum(t->user, (struct weight){now.cpu - before.cpu, now.waits == before.waits ? now.wall - before.wall : now.cpu - before.cpu});
    if (now.user_ticks - before.user_ticks > LONGEST_GAP * long_period()) {
        t->lost += (uint32_t)(take(&t->user, now.user_ticks - before.user_ticks).cpu / usual_period(t));
        t->due = now.cpu;
    }
    struct weight weight = !t->event ? weigh_without_event(t, before, now) : by_event ? weigh_event(t, now) : weigh_tick(t, before, now);
    t->samples += weight.cpu != 0;
    if (t->fresh && t->event && by_event) t->fresh = false, renew_event(t);
    if (weight.cpu && t->samples % SAMPLES_A_REVIEW == 0) review(t);
    arm(t, next_delay(t));
    return weight;
}
