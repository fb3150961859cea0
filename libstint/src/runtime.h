/* What the files of the core library know of each other. */
#ifndef STINT_RUNTIME_H
#define STINT_RUNTIME_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <limits.h>
#include <stdio.h>

#include "bytes.h"
#include "probe.h"
#include "sys.h"

/* The function that one of ours stands in front of. It is looked up once, into slot. Needs dlfcn.h. */
#define NEXT(slot, name) (LOAD(slot) ? LOAD(slot) : (STORE(slot, (__typeof__(slot))dlsym(RTLD_NEXT, name)), LOAD(slot)))

/* lock.c */

/* lock() fails if this thread has the lock already, which happens when a signal handler or an
 * instrumented malloc calls back in. It also fails if another thread keeps the lock for seconds. */
bool lock(void);
/* Waits for as long as it takes. */
bool lock_patiently(void);
void unlock(void);
/* For the sampler's signal handler, which would rather lose a sample than wait. */
bool lock_briefly(void);
void unlock_briefly(void);
bool holds_lock(void);

/* memory.c: these need no lock. They return null if memory runs out. */

/* The memory is zero. */
void *memory_new(size_t size);
void *memory_grow(void *old, size_t size);
void memory_free(void *memory);
char *memory_text(const char *text, size_t length);
char *memory_string(const char *string);
char *memory_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* descriptors.c */

/* Does work that opens files and closes them again. The work may make only system calls, and must not ask which
 * thread it is. Its name must end in _privately, by which a test knows that the sampler's signal handler may reach it. */
void with_private_descriptors(void (*work)(void *), void *argument);

/* confine.c */

/* The program has installed a seccomp filter, so the runtime makes no more system calls by itself. */
extern bool is_sandboxed;
/* It is also true of a filter that the program has inherited. */
bool is_filtered(void);

/* process.c */

/* Opens the ledger if this is the process's first measurement. Needs the lock. */
bool process_open(void);
/* The first gathers what the second needs to open the ledger in a signal handler. Both need the lock. */
bool process_prepare_for_samples(void);
bool process_open_for_samples(void);
/* Records the end, and writes the profile if no collector will. */
void process_end(uint32_t ending);
void process_resume(void);
/* The C of N.C.T that this process asks for. */
uint32_t process_context(void);
/* These three need the lock, and the first two a ledger. The last is for a forked child that is no further context. */
void process_set_context(uint32_t context);
void process_set_node(int node);
void process_become_node(int node);
double process_seconds_per_tick(void);

/* metadata.c: all need the lock. */

struct attribute {
    struct attribute *next;
    char *value;
    char key[];
};

/* Tells this process and its descendants from an earlier run, even after exec. It is the first attribute. */
#define LINEAGE_KEY "Process Lineage"

extern struct attribute *attributes;
void metadata_set(const char *key, const char *value);
void metadata_describe_process(void);
void metadata_replay(void);
/* These describe a process that is only sampled: the first ahead of time, the second in a signal handler. */
void metadata_prepare_sketch(void);
void metadata_write_sketch(void);
void metadata_record_usage(void);
int rank_from_launcher(void);
void metadata_find_first_rank(void);
bool is_one_of_many_ranks(void);

/* secret.c: both return a copy with passwords and tokens masked, for memory_free, or null. */

/* A NUL in the text ends an argument, and becomes a blank. */
char *secret_mask_text(const char *text, size_t length);
char *secret_mask_value(const char *key, const char *text);

/* settings.c */

enum { FORMAT_PROFILE, FORMAT_SNAPSHOT, FORMAT_MERGED, FORMAT_NONE };
enum { WHOLE_PATHS = MAX_DEPTH + 1 };

extern struct settings {
    int format;
    uint32_t path_length; /* how many timers of a call path TAU's files have */
} settings;

/* Reads them and acts on them, once. Needs the lock and a ledger. */
void settings_apply(void);
/* Returns a variable's value, or null if it has none. */
const char *setting(const char *key);

/* ask.c */

/* Returns the lasting fields of the answer, up to an empty one, or null and a problem. Needs the lock. */
const char *ask(const char *question, const char *file, const char **problem);
const char *next_field(const char *field);

/* selection.c: both need the lock. */

void selection_read(const char *file);
bool selection_allows(const char *timer_name);

/* functions.c */

/* For after dlclose, since another library may take the same addresses. */
void functions_forget_unloaded(void);

/* handler.c: frames are those of the program's instrumented functions. */

extern THREAD_LOCAL uintptr_t handler_frame; /* 0 outside a handler */
/* Reports whether the kernel has called the function for a signal, and if so notes it. */
bool handler_begins(const void *function, const void *frame, const void *caller);
bool handler_encloses(const void *frame);
/* The same for a function that returns, which may be the handler. */
bool handler_encloses_return(const void *function, const void *frame);

/* clock.c */

struct instant {
    uint64_t ticks, monotonic;
    int64_t unix_time;
};

extern bool clock_is_counter;
uint64_t nanoseconds(clockid_t clock);
/* The sampler's signal handler may call all of these but ticks. */
uint64_t ticks(void);
void clock_choose(void);
struct instant clock_instant(void);
double clock_seconds_per_tick(struct instant since);

/* ledger.c: all need the lock. */

extern struct header *ledger; /* null until opened */
/* Opens a ledger in a new file in dir, or in plain memory if dir is null. Returns 0 or an errno value. */
int ledger_open(const char *dir);
bool ledger_is_file(void);
/* Grows the ledger until its last segment has so many bytes. */
void ledger_reserve(size_t size);
/* Hands out adjacent cells and the number of the first, or null if the ledger cannot grow. */
struct node *ledger_allocate(uint32_t count, uint32_t *number);
bool ledger_write_text(uint32_t kind, uint32_t id, uint32_t flags, const char *first, const char *second);
/* Copies every lane's cells, and leaves the other cells zero. The caller frees the copy. */
struct node *ledger_copy(uint32_t *count);
/* Leaves the ledger to the parent process. */
void ledger_disown(void);

/* registry.c: all need the lock. */

/* Timers and events by id; an id is one or the other. */
uint32_t registry_size(void);
stint_timer *registry_timer(uint32_t id);
stint_event *registry_event(uint32_t id);
void registry_replay(void);
/* Returns the timer with these labels, making it if it is new, or null. */
stint_timer *registry_add_timer(const char *name, const char *type, const char *group, bool phase);
/* Returns the event or counter with this name and kind, making it if it is new, or null. */
stint_event *registry_add_event(const char *name, uint32_t counter_kind);
/* Returns the first counter with a higher id, or null. */
const stint_event *registry_counter_after(uint32_t id);

static inline const char *or_unnamed(const char *name) { return *name ? name : "(unnamed)"; }

/* groups.c: all need the lock. */

/* Returns the group's lasting name and its id, or null if memory runs out. */
const char *group_intern(const char *name, uint64_t *id);
/* Returns null unless the id is a named group's. */
const char *group_name_of(uint64_t id);
void group_apply_rules(stint_timer *timer);
/* TAU's switches, which take the lock themselves. */
void group_switch_bits(uint32_t mask, bool on);
void group_switch_everything(bool on);

/* counters.c */

extern uint32_t machine_counter_count;
/* Chooses the counters that the environment asks for, once. Needs the lock and a ledger. */
void counters_find(void);

/* meter.c: all concern the calling thread. */

/* These two need the lock. */
void meter_open(void);
void meter_close(void);
/* Gives the counts since the last reading to the lane's innermost timer, if the lane is the thread's own. */
void meter_charge(struct stint_lane *lane);
/* A signal handler may call these. The first keeps the counts for the next charge, and the second gives them to none. */
void meter_keep(void);
void meter_skip(void);

/* lane.c */

extern struct node vacant;
extern struct node *no_table[1];
#define UNOPENED_LANE {.top = &vacant, .table = no_table}

/* Makes a root for the next thread number. Needs the lock. */
bool lane_open(struct stint_lane *lane, uint32_t kind, uint64_t now);
/* Stops the open timers, and returns the innermost's id or 0. */
uint32_t lane_stop_all(struct stint_lane *lane, uint64_t now);
/* Returns the innermost open timer of an opened lane, or its root. */
struct node *lane_innermost(const struct stint_lane *lane);
/* Zeroes all that it has measured. Open timers go on as if they had just started. */
void lane_purge(struct stint_lane *lane);
bool lane_has_open(const struct stint_lane *lane, uint32_t id);
/* On a paused lane no timer starts and no event is triggered, but open timers still stop. */
void lane_pause(struct stint_lane *lane);
void lane_resume(struct stint_lane *lane);
static inline bool lane_is_paused(const struct stint_lane *lane) { return lane->paused_table != NULL; }
/* Adds to a counter in the innermost timer. */
void lane_count(struct stint_lane *lane, const stint_event *counter, double amount);
void lane_discard(struct stint_lane *lane);
void lane_restart_numbers(void);

/* thread.c */

void thread_prepare(void);
/* Gives an unopened lane its tree. */
bool thread_attach(struct stint_lane *lane);
/* These two need the lock. */
void thread_open_main(uint64_t started);
void thread_after_fork(void);

/* sample.c */

/* Records the stack from which this thread has first started a call path's timer. */
void sample_note_origin(const struct node *n);
/* Forgets this thread's samples so far. */
void sample_purge(void);
void sample_after_fork(void);

/* marks.c */

void marks_after_fork(void);

/* warning.c */

void warn_about_timer(bool *once, uint32_t id, const char *problem);

/* snapshot.c */

/* A snapshot is the ledger as if the process ended now. A path's span is its
 * inclusive value of one metric, and an event's samples hang from the lane's root. */
struct snapshot {
    uint32_t count;
    struct node *cells;
    struct family *families; /* beside cells */
    const stint_event *counter; /* the metric; null for time */
    bool is_time;
    double scale; /* from a span to seconds, or to a count */
};

struct family {
    uint32_t first_child, next_sibling; /* 0 for none */
    uint64_t child_span, child_calls;
};

struct totals {
    uint64_t calls, child_calls, exclusive, inclusive;
    uint32_t open; /* scratch: how often the timer is on the path being visited */
};

/* Needs the lock. */
bool snapshot_take(struct snapshot *snapshot);
/* Turns from time to the first counter, and so on. Returns false after the last. */
bool snapshot_next_metric(struct snapshot *snapshot);
void snapshot_free(struct snapshot *snapshot);
/* Takes one for each metric, time first. Returns null if memory runs out. */
struct snapshot *snapshot_take_all(size_t *count);
void snapshot_free_all(struct snapshot *all, size_t count);
bool snapshot_is_root(const struct snapshot *snapshot, uint32_t cell);
/* Adds a lane's flat profile to totals, which is indexed by timer id; 0 is the root. */
void snapshot_flatten(const struct snapshot *snapshot, uint32_t root, struct totals *totals);

/* tau_rows.c */

/* A row is the paths that end in the same timers. */
struct tau_row {
    uint32_t cell;   /* of the earliest */
    uint32_t length; /* how many timers name it */
    struct totals values;
};

/* Returns a lane's rows, the root's first, or null and a count of 0. The caller frees them. */
struct tau_row *rows_of(const struct snapshot *snapshot, uint32_t root, uint32_t longest, size_t *count);

/* tau.c and tau_xml.c: all need the lock. */

/* Writes one lane as a TAU profile: all of it, or the flat rows of the timers that options name. */
bool tau_write_lane(FILE *out, const struct snapshot *snapshot, uint32_t root, const stint_dump_options *options);
void tau_write_names(FILE *out);
/* Writes one lane as a block of XML, from a snapshot for each metric. */
bool tau_write_block(FILE *out, const struct snapshot *metrics, size_t count, uint32_t root, uint32_t context, const char *name);
void tau_put_xml(FILE *out, const char *text);
void tau_put_metadata(FILE *out);
/* From a span to TAU's value: times are in microseconds. */
static inline double tau_scale(const struct snapshot *snapshot) { return snapshot->scale * (snapshot->is_time ? 1e6 : 1); }
enum { MAX_METRIC_NAME = 200 };
/* Names the snapshot's metric as TAU needs: in one word, which has TIME in it only if it is a time. */
const char *tau_metric_name(const struct snapshot *snapshot, char name[MAX_METRIC_NAME]);

/* dump.c */

/* Writes profile.N.C.T, or what TAU_PROFILE_FORMAT chooses. Needs the lock. */
void dump_final_profile(void);
const char *dump_dir(void);
uint32_t dump_context(void);
char *dump_name_file(char path[PATH_MAX], const char *metric, const char *prefix, uint32_t context, uint32_t thread);
int dump_replace_file(char *path, const char *content, size_t size);

/* series.c: both need the lock. */

/* Adds a snapshot of the lane at this cell, or with 0 of every lane. Returns 0 or an errno value. */
int series_write(const char *name, uint32_t root, bool merged);
bool series_is_begun(void);

#endif
