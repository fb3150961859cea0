/* stint's measurement library for C and C++.
 *
 *     stint_timer *solve = stint_timer_new("solve");
 *     stint_start(solve);
 *     stint_stop(solve);
 *
 * Build with `cc app.c $(stint config --cflags --libs)`. Under `stint run` the
 * measurements go to the run folder. Otherwise the program writes profile.N.C.T
 * into $PROFILEDIR, or the current folder, when it exits.
 *
 * Every function may be called from any thread. None aborts the program or
 * returns a null timer or event, and strings are copied. */
#ifndef STINT_H
#define STINT_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__) && !defined(__clang__) && defined(__x86_64__)
#define STINT_API __attribute__((visibility("default"), noplt))
#elif defined(__GNUC__)
#define STINT_API __attribute__((visibility("default")))
#else
#define STINT_API
#endif

/* Keeps this header's own functions out of a profile made with -finstrument-functions. */
#ifdef __GNUC__
#define STINT_UNTIMED_ __attribute__((no_instrument_function))
#else
#define STINT_UNTIMED_
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Timers. They last as long as the process. Asking again with the same name,
 * type and group gives the same timer; a null or empty name always gives a new one. */

typedef struct stint_timer stint_timer;

STINT_API stint_timer *stint_timer_new(const char *name);
/* The timer is listed as "name type". A null group is TAU_USER. */
STINT_API stint_timer *stint_timer_new_in(const char *name, const char *type, const char *group);
/* A phase is a timer by which a report can be broken down. */
STINT_API stint_timer *stint_phase_new(const char *name);

STINT_API void stint_start(stint_timer *timer);
/* Timers that are still open inside this one stop with it. */
STINT_API void stint_stop(stint_timer *timer);

/* A change also applies to what the timer has measured so far. The strings that are returned stay valid. */
STINT_API void stint_timer_set_name(stint_timer *timer, const char *name);
STINT_API void stint_timer_set_type(stint_timer *timer, const char *type);
/* This also gives the timer that group's id. */
STINT_API void stint_timer_set_group(stint_timer *timer, const char *group);
STINT_API void stint_timer_set_group_id(stint_timer *timer, uint64_t id);
STINT_API const char *stint_timer_name(const stint_timer *timer);
STINT_API const char *stint_timer_type(const stint_timer *timer);
STINT_API const char *stint_timer_group(const stint_timer *timer);
STINT_API uint64_t stint_timer_group_id(const stint_timer *timer);

/* User events keep the count, minimum, maximum, mean and sum of squares of their values, on each thread. */

typedef struct stint_event stint_event;

STINT_API stint_event *stint_event_new(const char *name);
STINT_API void stint_event_set_name(stint_event *event, const char *name);
STINT_API const char *stint_event_name(const stint_event *event);
STINT_API void stint_trigger(stint_event *event, double value);

/* Counters are metrics that the program counts itself, such as floating-point
 * operations. An amount goes to the innermost open timer. A counter may be null. */

typedef struct stint_counter stint_counter;

STINT_API stint_counter *stint_counter_new(const char *name);
STINT_API void stint_count(stint_counter *counter, uint64_t amount);

/* Lanes. Each thread has one. A task that moves between threads can have its own, for one thread at a time. */

typedef struct stint_lane stint_lane;

STINT_API stint_lane *stint_lane_new(void);
STINT_API void stint_lane_start(stint_lane *lane, stint_timer *timer);
STINT_API void stint_lane_stop(stint_lane *lane, stint_timer *timer);
STINT_API void stint_lane_trigger(stint_lane *lane, stint_event *event, double value);
STINT_API void stint_lane_count(stint_lane *lane, stint_counter *counter, uint64_t amount);
/* Stops its open timers, and lets stint_lane_new hand it out again. */
STINT_API void stint_lane_close(stint_lane *lane);

/* Control. A disabled timer does not start, but one that is running still stops.
 * The latest call that matches a timer decides, also for timers made later. */

STINT_API void stint_enable_group(const char *group);
STINT_API void stint_disable_group(const char *group);
STINT_API void stint_enable_group_id(uint64_t id);
STINT_API void stint_disable_group_id(uint64_t id);
STINT_API void stint_enable_all(void);
STINT_API void stint_disable_all(void);

/* Marks. Each begins a phase of the whole process, and ends the one before. Phases colour the
 * curve of `stint run --live`, and however short they are, each gets its right share of the time. */

STINT_API void stint_mark(const char *label);
/* The colour is 0xRRGGBB. A negative one is left to the viewer. */
STINT_API void stint_mark_rgb(const char *label, int rgb);

/* The process. */

STINT_API void stint_set_metadata(const char *key, const char *value);
/* Sets the N of N.C.T, which is otherwise the MPI rank or 0. */
STINT_API void stint_set_node(int node);

/* Queries count running timers up to now, and leave them running. */

typedef struct stint_timer_data {
    const char *name; /* as it is listed */
    uint64_t calls, child_calls;
    const double *exclusive, *inclusive; /* one value a counter; times are in seconds */
} stint_timer_data;

typedef struct stint_profile {
    size_t timer_count, counter_count;
    const stint_timer_data *timers; /* in order of name, summed over the threads */
    const char *const *counter_names;
} stint_profile;

/* Returns null if memory runs out. */
STINT_API stint_profile *stint_query(void);
/* Returns null if no timer is listed under that name. */
STINT_API const stint_timer_data *stint_profile_find(const stint_profile *profile, const char *name);
STINT_API void stint_profile_free(stint_profile *profile);

typedef struct stint_dump_options {
    const char *prefix;        /* by default "dump", or "sel_dump" with timers */
    int timestamp;             /* put the time in the name, so that dumps form a series */
    const char *const *timers; /* if not null, only the timers listed under these names */
    size_t timer_count;
} stint_dump_options;

/* Writes PREFIX.N.C.T for each thread. Options may be null. Both return 0, or an errno value. */
STINT_API int stint_dump(const stint_dump_options *options);
/* Writes dump_functionnames_n,c,t.N.C.0. */
STINT_API int stint_dump_timer_names(void);

#ifdef __cplusplus
}

namespace stint {

/* Times a scope, however it is left. */
class Scope {
public:
    STINT_UNTIMED_ explicit Scope(stint_timer *timer) noexcept : timer_(timer) { stint_start(timer); }
    STINT_UNTIMED_ ~Scope() { stint_stop(timer_); }
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;

private:
    stint_timer *timer_;
};

} // namespace stint
#endif

/* STINT_SCOPE("solve"); times the rest of the block. The name is looked up once. */
#define STINT_SCOPE(name) STINT_SCOPE_AT_(name, __LINE__)
#define STINT_SCOPE_AT_(name, line) STINT_SCOPE_NAMED_(name, line)

#ifdef __cplusplus
#define STINT_SCOPE_NAMED_(name, line)                                    \
    static stint_timer *const stint_timer_##line = stint_timer_new(name); \
    const ::stint::Scope stint_scope_##line(stint_timer_##line)
#elif defined(__GNUC__)
static __inline__ STINT_UNTIMED_ stint_timer *stint_scope_enter_(stint_timer **cached, const char *name) {
    stint_timer *timer = __atomic_load_n(cached, __ATOMIC_ACQUIRE);
    if (!timer) __atomic_store_n(cached, timer = stint_timer_new(name), __ATOMIC_RELEASE);
    stint_start(timer);
    return timer;
}
static __inline__ STINT_UNTIMED_ void stint_scope_leave_(stint_timer **timer) { stint_stop(*timer); }
#define STINT_SCOPE_NAMED_(name, line)                                                   \
    static stint_timer *stint_timer_##line;                                              \
    stint_timer *stint_scope_##line __attribute__((cleanup(stint_scope_leave_), unused)) \
        = stint_scope_enter_(&stint_timer_##line, name)
#endif

#endif
