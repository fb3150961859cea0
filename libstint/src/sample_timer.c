/* When a thread is sampled, and how much time each sample stands for.
 *
 * A timer on the thread's CPU clock needs no privilege and never wakes a thread that waits. But it
 * fires only at the kernel's tick, and so always finds a periodic loop at the same place. A perf
 * event fires on time, but never while the thread is in the kernel. So the event samples the
 * program's own code. The time of the samples that it misses is owed to the kernel, and goes to the
 * next stack that a tick finds there. A thread that has no event is sampled by the timer alone. */
#include "sample.h"

#include <linux/perf_event.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum {
    /* A short run needs every sample, and a long one is better served by the lower cost. */
    EARLY_PERIOD = 4 * 1000 * 1000,
    EARLY_SAMPLES = 512,
    LATE_PERIOD = 10 * 1000 * 1000,
    SHORTEST_PERIOD = 50 * 1000,
    NEXT_TICK = 1,
    SAMPLES_A_REVIEW = 16,
    /* An event adds up to 3 microseconds to each wait, so it is for threads that wait no more often than this. */
    LEAST_TIME_A_WAIT = 400 * 1000,
};

/* The thread's CPU time as the ticks count it: all, and that in user mode. linux/posix-timers.h defines them. */
enum { CLOCK_ALL_TICKS = -4, CLOCK_USER_TICKS = -3 };

static uint64_t tick;
static size_t page_size;

void timers_prepare(void) {
    struct timespec resolution = {0};
    sys(clock_getres, CLOCK_MONOTONIC_COARSE, &resolution);
    tick = (uint64_t)resolution.tv_nsec;
    page_size = getauxval(AT_PAGESZ);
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

static uint64_t usual_period(const struct sample_timer *t) { return t->samples < EARLY_SAMPLES ? EARLY_PERIOD : LATE_PERIOD; }

/* A mapping keeps the event alive, so the program has no descriptor of ours to see, close or run out of. */
static void *open_event(uint64_t period) {
    if (sys(prctl, PR_GET_SECCOMP) > 0) return NULL; /* a filter may kill for the attempt */
    struct perf_event_attr event = {
        .size = PERF_ATTR_SIZE_VER0, .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period, .exclude_kernel = 1, .exclude_hv = 1,
    };
    int fd = (int)sys(perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0) return NULL;
    struct f_owner_ex owner = {F_OWNER_TID, (pid_t)sys(gettid)};
    bool signals = sys(fcntl, fd, F_SETOWN_EX, &owner) == 0 && sys(fcntl, fd, F_SETSIG, SAMPLE_SIGNAL) == 0 && sys(fcntl, fd, F_SETFL, O_ASYNC) == 0;
    void *page = signals ? sys_map(NULL, page_size, MAP_SHARED, fd, 0) : NULL;
    sys(close, fd);
    return page;
}

static void close_event(struct sample_timer *t) {
    if (t->event) sys(munmap, t->event, page_size);
    t->event = NULL;
}

/* The period is drawn at random, so that no loop can keep step with it. The first
 * one may end at any moment, so that a thread shorter than a period has its chance of a sample. */
static void renew_event(struct sample_timer *t) {
    close_event(t);
    uint64_t usual = usual_period(t), random = t->last.wall * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    t->period = t->samples ? usual * 3 / 4 + random % (usual / 2) : SHORTEST_PERIOD + random % usual;
    t->event = open_event(t->period);
    t->refused = !t->event;
    t->due = nanoseconds(CLOCK_THREAD_CPUTIME_ID) + t->period;
}

/* The interval matters only if a signal goes astray. */
static void arm(const struct sample_timer *t, uint64_t delay) {
    sys(timer_settime, t->timer, 0, &((struct itimerspec){.it_value.tv_nsec = (long)delay, .it_interval.tv_nsec = 2 * LATE_PERIOD}), NULL);
}

bool timer_start(struct sample_timer *t) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL, .sigev_value.sival_ptr = SAMPLE_COOKIE};
    event._sigev_un._tid = (pid_t)sys(gettid);
    *t = (struct sample_timer){.last = read_clocks()};
    t->reviewed = t->last;
    if (sys(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &t->timer) != 0) return false;
    renew_event(t);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    t->running = true;
    arm(t, t->event ? t->period + EARLY_PERIOD / 4 : NEXT_TICK);
    return true;
}

void timer_stop(struct sample_timer *t) {
    if (!t->running) return;
    t->running = false;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    sys(timer_delete, t->timer);
    close_event(t);
}

/* Chooses between the event and the timer alone, and draws a new period whenever the samples have doubled. */
static void review(struct sample_timer *t) {
    uint64_t waits = t->last.waits - t->reviewed.waits;
    bool affordable = waits * LEAST_TIME_A_WAIT <= t->last.wall - t->reviewed.wall, doubled = (t->samples & (t->samples - 1)) == 0;
    t->reviewed = t->last;
    if (!affordable)
        close_event(t);
    else if (doubled || (!t->event && !t->refused))
        renew_event(t);
    if (t->refused && affordable && waits >= SAMPLES_A_REVIEW / 2) t->doubtful += SAMPLES_A_REVIEW;
}

static struct weight take(struct weight *from) {
    struct weight all = *from;
    *from = (struct weight){0};
    return all;
}

static void owe_to_kernel(struct sample_timer *t, uint64_t cpu) {
    if (cpu > t->user.cpu) cpu = t->user.cpu;
    uint64_t ready = cpu ? (uint64_t)((double)t->user.ready * ((double)cpu / (double)t->user.cpu)) : 0;
    t->user = (struct weight){t->user.cpu - cpu, t->user.ready - ready};
    t->kernel = (struct weight){t->kernel.cpu + cpu, t->kernel.ready + ready};
}

static struct weight weigh(struct sample_timer *t, bool by_event, struct clocks before, struct clocks now) {
    if (!t->event || (by_event && t->samples == 0)) {
        owe_to_kernel(t, UINT64_MAX);
        /* A short thread is seldom sampled, so one that is must stand for the others. */
        uint64_t least = t->samples ? 0 : by_event ? EARLY_PERIOD : tick;
        if (t->kernel.cpu < least) t->kernel = (struct weight){least, t->kernel.ready + least - t->kernel.cpu};
        return take(&t->kernel);
    }
    if (by_event) {
        owe_to_kernel(t, now.cpu > t->due ? (now.cpu - t->due + t->period / 2) / t->period * t->period : 0);
        t->due = now.cpu + t->period;
        return take(&t->user);
    }
    uint64_t overdue = t->due + t->period / 8, missed = now.cpu > overdue ? ((now.cpu - overdue) / t->period + 1) * t->period : 0;
    owe_to_kernel(t, missed);
    t->due += missed;
    bool in_kernel = now.kernel_ticks - before.kernel_ticks > now.user_ticks - before.user_ticks;
    return in_kernel ? take(&t->kernel) : (struct weight){0};
}

struct weight timer_fired(struct sample_timer *t, bool by_event) {
    if (!t->running) return (struct weight){0};
    struct clocks before = t->last, now = t->last = read_clocks();
    /* A thread that never waited was ready to run all along, even while others had its core. */
    t->user.cpu += now.cpu - before.cpu;
    t->user.ready += now.waits == before.waits ? now.wall - before.wall : now.cpu - before.cpu;
    struct weight weight = weigh(t, by_event, before, now);
    t->samples += weight.cpu != 0;
    if (weight.cpu && t->samples == 1 && t->event) renew_event(t);
    if (weight.cpu && t->samples % SAMPLES_A_REVIEW == 0) review(t);
    if (!t->event)
        arm(t, usual_period(t) > tick ? usual_period(t) - tick / 2 : NEXT_TICK);
    else
        arm(t, t->kernel.cpu || t->due + t->period / 4 <= now.cpu ? NEXT_TICK : t->due + t->period / 4 - now.cpu);
    return weight;
}
