#include "core/calllog.h"

#include "core/clock.h"
#include "core/ledger.h"
#include "core/lock.h"
#include "core/memory.h"
#include "core/pause.h"
#include "core/source.h"

enum {
    /* A thread's room falls as the job grows, so that the whole job's log stays quick to read. */
    RECORDS_A_JOB = 1 << 24, MOST_RECORDS = 8192, FEWEST_RECORDS = 128,
    RECORDS_A_CALL = 256,
    FEWEST_PERIODS = 8, MOST_A_PERIOD = 256,
    SLOT_BITS = 20, /* the shortest period is about a millisecond */
    RUN = 64, CELLS_A_PROCESS = (16 << 20) / CELL_SIZE,
};

/* An array of cells, which takes runs of them from the ledger as it grows. */
struct cell_array {
    uint32_t count;
    struct node *runs[(MOST_RECORDS + RECORDS_A_CALL) / RUN];
};

struct log_cells {
    struct cell_array records, samples;
    uint32_t room, first_unfinished, first_unkeyed;
    uint32_t quota, period_bits; /* the quota is 0 until the log has been full */
    uint32_t period, in_period;
    uint64_t anchor_ticks, anchor_time; /* one moment by both clocks */
    uint32_t sample_bits, samples_seen; /* one sample in so many powers of two is kept */
};

THREAD_LOCAL struct call_log stint_rt_log;
static uint32_t cells_taken;

static void close_log(void) {
    struct log_cells *cells = stint_rt_log.cells;
    STORE(stint_rt_log.cells, NULL);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    stint_rt_log = (struct call_log){.due = UINT64_MAX};
    memory_free(cells);
}

static void after_fork(void) { close_log(), cells_taken = 0; }

static const struct source hooks = {.name = "core", .thread_end = close_log, .after_fork = after_fork};
REGISTER_SOURCE(hooks);

static void *cell_at(const struct cell_array *a, uint32_t i) { return a->runs[i / RUN] + i % RUN; }

static void *append(struct cell_array *a) {
    struct node **run = &a->runs[a->count / RUN];
    if (!*run && LOAD(cells_taken) < CELLS_A_PROCESS && lock_briefly()) {
        *run = ledger_allocate(RUN, &(uint32_t){0});
        STORE(cells_taken, cells_taken + RUN);
        unlock_briefly();
    }
    return *run ? cell_at(a, a->count++) : NULL;
}

/* A reader may see the cell twice, or not at all. */
static void move(struct cell_array *a, uint32_t to, uint32_t from) {
    if (to == from) return;
    typedef uint64_t __attribute__((may_alias)) word;
    word *target = cell_at(a, to), *source = cell_at(a, from);
    STORE(target[0], 0);
    for (size_t i = 1; i < CELL_SIZE / sizeof *target; i++) PUBLISH(target[i], source[i]);
    PUBLISH(target[0], source[0]);
}

static void cut(struct cell_array *a, uint32_t count) {
    while (a->count > count) STORE(((struct node *)cell_at(a, --a->count))->kind, 0);
}

static double ticks_a_nanosecond(void) { return 1e-9 / load_double(&ledger->seconds_per_tick); }

static void anchor(struct log_cells *log) { log->anchor_ticks = ticks(), log->anchor_time = nanoseconds(CLOCK_REALTIME); }

void stint_rt_log_open(void) {
    if (stint_rt_log.cells || !ledger_is_file()) return;
    uint32_t share = RECORDS_A_JOB / (LOAD(ledger->ranks) ?: 1);
    struct log_cells *log = share < FEWEST_RECORDS ? NULL : memory_new(sizeof *log);
    if (!log) return;
    log->room = share < MOST_RECORDS ? share : MOST_RECORDS;
    anchor(log);
    stint_rt_log.due = 0;
    PUBLISH(stint_rt_log.cells, log);
}

/* Counts the records that the quota leaves, and drops the others if asked to. A call's records stay together. */
static uint32_t apply_quota(struct log_cells *log, bool drops) {
    uint32_t kept = 0, in_period = 0, period = 0;
    uint64_t call = 0;
    bool keeps = false;
    for (uint32_t i = 0; i < log->records.count; i++) {
        const struct logged *r = cell_at(&log->records, i);
        if (r->slot >> log->period_bits != period) period = r->slot >> log->period_bits, in_period = 0;
        if (r->begin != call) call = r->begin, keeps = in_period < log->quota;
        if (keeps && drops) move(&log->records, kept, i);
        kept += keeps, in_period += keeps;
    }
    if (drops) cut(&log->records, kept), log->period = period, log->in_period = in_period;
    return kept;
}

static void thin(struct log_cells *log) {
    log->quota = log->room / FEWEST_PERIODS < MOST_A_PERIOD ? log->room / FEWEST_PERIODS : MOST_A_PERIOD;
    while (log->period_bits < 31 && apply_quota(log, false) > log->room * 3 / 4) log->period_bits++;
    apply_quota(log, true);
}

static uint32_t slot_of(const struct log_cells *log, uint64_t moment) {
    return (uint32_t)((log->anchor_time + (uint64_t)(int64_t)((double)(int64_t)(moment - log->anchor_ticks) / ticks_a_nanosecond())) >> SLOT_BITS);
}

static void rest_until_next_period(struct log_cells *log) {
    anchor(log);
    uint64_t length = UINT64_C(1) << (SLOT_BITS + log->period_bits);
    stint_rt_log.due = log->anchor_ticks + (uint64_t)((double)(length - log->anchor_time % length) * ticks_a_nanosecond());
    if (log->records.count) ((struct logged *)cell_at(&log->records, log->records.count - 1))->flags |= LOGGED_LAST;
}

/* Reports whether a call that ends then is within the quota. */
static bool admits(struct log_cells *log, uint64_t end) {
    if (log->records.count >= log->room) thin(log);
    uint32_t period = slot_of(log, end) >> log->period_bits;
    if (period != log->period) log->period = period, log->in_period = 0;
    if (log->records.count < log->room && (!log->quota || log->in_period < log->quota)) return true;
    rest_until_next_period(log);
    return false;
}

struct logged *stint_rt_log_add(const struct node *call, uint64_t end, bool is_last) {
    if (stint_rt_log.due != UINT64_MAX) stint_rt_log_open();
    struct log_cells *log = stint_rt_log.cells;
    if (!log) return stint_rt_log.due = UINT64_MAX, NULL;
    uint32_t in_call = log->records.count - log->first_unfinished;
    if (!end) end = ticks();
    bool admitted = is_last ? log->records.count < log->room + RECORDS_A_CALL
                    : in_call ? in_call < RECORDS_A_CALL - 1
                              : end >= stint_rt_log.due && !LOAD(recording_is_paused) && admits(log, end);
    if (!in_call) log->first_unfinished = log->records.count;
    struct logged *r = admitted ? append(&log->records) : NULL;
    if (!r) return NULL;
    r->node = call->self, r->slot = slot_of(log, end), r->after = stint_rt_log.after, r->begin = call->started;
    r->operation = 0, r->flags = 0;
    log->in_period++;
    stint_rt_log.unfinished = true;
    return r;
}

void stint_rt_log_finish(const struct node *call, uint64_t now) {
    struct log_cells *log = stint_rt_log.cells;
    for (; log->first_unfinished < log->records.count; log->first_unfinished++) {
        struct logged *r = cell_at(&log->records, log->first_unfinished);
        r->end = now;
        PUBLISH(r->kind, KIND_LOGGED);
    }
    for (; log->first_unkeyed < log->samples.count; log->first_unkeyed++) {
        struct gap_sample *s = cell_at(&log->samples, log->first_unkeyed);
        s->gap = call->started - (stint_rt_log.after ?: LOAD(ledger->parallel_began));
        STORE(s->before, call->self);
    }
    stint_rt_log.unfinished = false;
}

void log_sample(const struct frame *end, uint64_t ready) {
    struct log_cells *log = LOAD(stint_rt_log.cells);
    if (!log || LOAD(recording_is_paused) || log->samples_seen++ % (UINT32_C(1) << log->sample_bits) != 0) return;
    if (log->samples.count == log->room / 8 * 2) {
        for (uint32_t i = 0; i < log->samples.count / 2; i++) move(&log->samples, i, 2 * i);
        cut(&log->samples, log->samples.count / 2);
        log->first_unkeyed = (log->first_unkeyed + 1) / 2;
        log->sample_bits += log->sample_bits < 31;
    }
    struct gap_sample *s = append(&log->samples);
    if (!s) return;
    s->frame = end->self, s->before = 0, s->ready = ready;
    PUBLISH(s->kind, KIND_GAP_SAMPLE);
    stint_rt_log.unfinished = true;
}
