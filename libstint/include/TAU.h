/* TAU's macros, measured by stint. docs/tau.md lists them, and says where they differ from TAU's.
 *
 * A macro ends in a semicolon exactly where TAU's does, since programs rely on
 * both kinds. The stint_tau_ functions are for these macros alone. */
#ifndef STINT_TAU_H
#define STINT_TAU_H

/* Programs written for TAU get these from it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned long TauGroup_t;

#define TAU_DEFAULT 0xffffffff
#define TAU_DISABLE 0x0
#define TAU_MESSAGE 0x1
#define TAU_IO 0x10
#define TAU_FIELD 0x20
#define TAU_UTILITY 0x200
#define TAU_USER4 0x08000000
#define TAU_USER3 0x10000000
#define TAU_USER2 0x20000000
#define TAU_USER1 0x40000000
#define TAU_USER 0x80000000

#define TAU_MAX_COUNTERS 25

enum TauFork_t { TAU_INCLUDE_PARENT_DATA, TAU_EXCLUDE_PARENT_DATA };

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum { STINT_TAU_TIMER, STINT_TAU_PHASE };
enum { STINT_TAU_EXCLUSIVE, STINT_TAU_INCLUSIVE };

void stint_tau_init(void);
void stint_tau_set_node(int node);
int stint_tau_node(void);
void stint_tau_set_context(int context);
void stint_tau_register_fork(int node);
void stint_tau_exit(const char *message);
void stint_tau_metadata(const char *key, const char *value);
void stint_tau_context_metadata(const char *key, const char *value, int kind);
void stint_tau_unsupported(const char *macro);

/* A number above 0 is added to the name. */
void *stint_tau_timer(const char *name, const char *type, TauGroup_t group, const char *group_name, int kind, int number);
void stint_tau_start(void *timer);
void stint_tau_stop(void *timer);
void stint_tau_stop_innermost(void);
void stint_tau_start_named(const char *name, int kind);
void stint_tau_stop_named(const char *name, int kind);
void stint_tau_start_numbered(const char *name, int kind);
void stint_tau_stop_numbered(const char *name, int kind);
void stint_tau_parameter(long value, const char *key);
/* Gives a key this timer, unless it is null, and returns the one that the key has. */
void *stint_tau_mapping(TauGroup_t key, void *timer);
void stint_tau_set_name(void *timer, const char *name);
void stint_tau_set_type(void *timer, const char *type);
void stint_tau_set_group_name(void *timer, const char *name);

void *stint_tau_event(const char *name);
void stint_tau_trigger(void *event, double value);
void stint_tau_trigger_in_context(void *event, double value);
void stint_tau_keep_context(void *event, int on);
void stint_tau_set_event_name(void *event, const char *name);
void stint_tau_track_heap(void);
void stint_tau_track_footprint(void);

void stint_tau_switch(int on);
void stint_tau_switch_group(TauGroup_t group, int on);
/* A null name stands for all groups. */
void stint_tau_switch_group_name(const char *name, int on);
TauGroup_t stint_tau_group(const char *name);

void stint_tau_dump(const char *prefix, int timestamp);
void stint_tau_dump_timers(const char **names, int count, int timestamp);
void stint_tau_dump_names(void);
void stint_tau_snapshot(const char *name);
void stint_tau_snapshot_numbered(const char *name, long number);
void stint_tau_purge(void);

void stint_tau_calls(void *timer, long *calls, long *child_calls);
void stint_tau_values(void *timer, int which, double *values);
void stint_tau_counter_names(const char ***names, int *count);
void stint_tau_timer_names(const char ***names, int *count);
void stint_tau_timer_values(const char **names, int count, double ***exclusive, double ***inclusive, int **calls, int **child_calls);
void stint_tau_event_names(const char ***names, int *count);
void stint_tau_event_values(const char **names, int count, int **counts, double **max, double **min, double **mean, double **sum_sqr);

#pragma GCC visibility pop

#ifdef __cplusplus
}

/* Some programs include this header inside extern "C". */
extern "C++" {
#include <cxxabi.h>

#include <string>
#include <typeinfo>

using std::string;

#define STINT_TAU_UNTIMED_ __attribute__((no_instrument_function))

namespace stint_tau {

STINT_TAU_UNTIMED_ inline const char *text(const char *plain) { return plain; }
STINT_TAU_UNTIMED_ inline const char *text(const std::string &owned) { return owned.c_str(); }

STINT_TAU_UNTIMED_ inline std::string type_name(const std::type_info &type) {
    char *readable = abi::__cxa_demangle(type.name(), NULL, NULL, NULL);
    std::string name(readable ? readable : type.name());
    free(readable);
    return name;
}

class Scope {
public:
    STINT_TAU_UNTIMED_ explicit Scope(void *timer) : timer_(timer) { stint_tau_start(timer); }
    STINT_TAU_UNTIMED_ ~Scope() { stint_tau_stop(timer_); }

private:
    Scope(const Scope &);
    void operator=(const Scope &);
    void *timer_;
};

} /* namespace stint_tau */
}

#define STINT_TAU_TEXT_(string) ::stint_tau::text(string)

#define TAU_CT(object) ::stint_tau::type_name(typeid(object))
#ifndef CT
#define CT(object) TAU_CT(object)
#endif
#define TAU_TYPE_STRING(variable, value) static std::string variable(value);

/* Timers of the enclosing scope. */
#define TAU_PROFILE(name, type, group)                                       \
    static void *tauFI;                                                      \
    STINT_TAU_ONCE_(tauFI, STINT_TAU_NEW_(name, type, group, #group, 0, 0)) \
    const ::stint_tau::Scope stint_tau_scope(STINT_TAU_HELD_(tauFI));
#define TAU_PHASE(name, type, group)                                                                 \
    static void *stint_tau_phase;                                                                    \
    STINT_TAU_ONCE_(stint_tau_phase, STINT_TAU_NEW_(name, type, group, #group, STINT_TAU_PHASE, 0)) \
    const ::stint_tau::Scope stint_tau_phase_scope(STINT_TAU_HELD_(stint_tau_phase));
#define TAU_DYNAMIC_PROFILE(name, type, group)                          \
    STINT_TAU_NUMBERED_(stint_tau_pass, name, type, group, #group, 0) \
    const ::stint_tau::Scope stint_tau_pass_scope(stint_tau_pass);
#define TAU_DYNAMIC_PHASE(name, type, group)                                          \
    STINT_TAU_NUMBERED_(stint_tau_pass, name, type, group, #group, STINT_TAU_PHASE) \
    const ::stint_tau::Scope stint_tau_pass_scope(stint_tau_pass);
#define TAU_MAPPING_PROFILE(timer) const ::stint_tau::Scope timer##_tau_scope(timer);
#define TAU_MAPPING(statement, key)                                                         \
    {                                                                                       \
        const ::stint_tau::Scope stint_tau_mapped(STINT_TAU_MAP_(#statement, "", key, #key)); \
        statement;                                                                          \
    }
#define TAU_PROFILE_SET_GROUP_NAME(name) stint_tau_set_group_name(tauFI, STINT_TAU_TEXT_(name));

/* This form may stand outside a function too. */
#define TAU_REGISTER_EVENT(event, name) static void *event = stint_tau_event(STINT_TAU_TEXT_(name));

#else

#define STINT_TAU_TEXT_(string) (string)

#define TAU_REGISTER_EVENT(event, name) \
    static void *event;                 \
    STINT_TAU_ONCE_(event, stint_tau_event(name))

/* In C these last to the end of the block too. */
static __inline__ __attribute__((no_instrument_function)) void stint_tau_leave_(void **timer) { stint_tau_stop(*timer); }
#define TAU_PROFILE(name, type, group)                                                                 \
    static void *tauFI;                                                                                \
    STINT_TAU_ONCE_(tauFI, STINT_TAU_NEW_(name, type, group, #group, 0, 0))                           \
    void *stint_tau_scope __attribute__((cleanup(stint_tau_leave_), unused)) = STINT_TAU_HELD_(tauFI); \
    stint_tau_start(stint_tau_scope);

#endif

/* Threads may pass a static handle's first use together. A group is spelled by the outermost macro, before it expands. */
#define STINT_TAU_HELD_(handle) __atomic_load_n(&(handle), __ATOMIC_ACQUIRE)
#define STINT_TAU_ONCE_(handle, make) \
    { if (!STINT_TAU_HELD_(handle)) __atomic_store_n(&(handle), make, __ATOMIC_RELEASE); }
#define STINT_TAU_NEW_(name, type, group, spelled, kind, number) stint_tau_timer(STINT_TAU_TEXT_(name), STINT_TAU_TEXT_(type), group, spelled, kind, number)
#define STINT_TAU_NUMBERED_(handle, name, type, group, spelled, kind) \
    static int handle##_passes;                                       \
    void *handle = STINT_TAU_NEW_(name, type, group, spelled, kind, __atomic_add_fetch(&handle##_passes, 1, __ATOMIC_RELAXED));

/* The process. */
#define TAU_PROFILE_INIT(argc, argv) ((void)(argc), (void)(argv), stint_tau_init());
#define TAU_INIT(argc, argv) TAU_PROFILE_INIT(argc, argv)
#define TAU_PROFILE_SET_NODE(node) stint_tau_set_node(node);
#define TAU_PROFILE_GET_NODE() stint_tau_node();
#define TAU_PROFILE_SET_CONTEXT(context) stint_tau_set_context(context);
#define TAU_PROFILE_SET_THREAD(thread) ((void)(thread), stint_tau_unsupported("TAU_PROFILE_SET_THREAD"));
#define TAU_REGISTER_THREAD() stint_tau_init();
#define TAU_REGISTER_FORK(node, data) ((void)(data), stint_tau_register_fork(node));
#define TAU_PROFILE_EXIT(message) stint_tau_exit(STINT_TAU_TEXT_(message));
#define TAU_PROFILE_STMT(statement) statement;
#define TAU_METADATA(key, value) stint_tau_metadata(STINT_TAU_TEXT_(key), STINT_TAU_TEXT_(value));
#define TAU_CONTEXT_METADATA(key, value) stint_tau_context_metadata(STINT_TAU_TEXT_(key), STINT_TAU_TEXT_(value), STINT_TAU_TIMER);
#define TAU_PHASE_METADATA(key, value) stint_tau_context_metadata(STINT_TAU_TEXT_(key), STINT_TAU_TEXT_(value), STINT_TAU_PHASE);

/* Timers by handle. */
#define TAU_PROFILE_DECLARE_TIMER(timer) static void *timer;
#define TAU_PROFILE_CREATE_TIMER(timer, name, type, group) STINT_TAU_ONCE_(timer, STINT_TAU_NEW_(name, type, group, #group, 0, 0))
#define TAU_PROFILE_TIMER(timer, name, type, group) \
    static void *timer;                             \
    STINT_TAU_ONCE_(timer, STINT_TAU_NEW_(name, type, group, #group, 0, 0))
#define TAU_PROFILE_TIMER_DYNAMIC(timer, name, type, group) void *timer = STINT_TAU_NEW_(name, type, group, #group, 0, 0);
#define TAU_PROFILE_CREATE_DYNAMIC_AUTO(timer, name, type, group) STINT_TAU_NUMBERED_(timer, name, type, group, #group, 0)
#define TAU_PROFILE_START(timer) stint_tau_start(STINT_TAU_HELD_(timer));
#define TAU_PROFILE_STOP(timer) stint_tau_stop(STINT_TAU_HELD_(timer));
#define TAU_PROFILE_TIMER_SET_NAME(timer, name) stint_tau_set_name(timer, STINT_TAU_TEXT_(name));
#define TAU_PROFILE_TIMER_SET_TYPE(timer, type) stint_tau_set_type(timer, STINT_TAU_TEXT_(type));
#define TAU_PROFILE_TIMER_SET_GROUP_NAME(timer, name) stint_tau_set_group_name(timer, STINT_TAU_TEXT_(name));
#define TAU_PROFILE_PARAM1L(value, key) stint_tau_parameter(value, STINT_TAU_TEXT_(key))

#define TAU_PROFILER_CREATE(timer, name, type, group) (timer) = STINT_TAU_NEW_(name, type, group, #group, 0, 0);
#define TAU_PROFILER_START(timer) stint_tau_start(timer);
#define TAU_PROFILER_STOP(timer) stint_tau_stop(timer);
#define TAU_PROFILER_GET_CALLS(timer, calls) stint_tau_calls(timer, calls, NULL)
#define TAU_PROFILER_GET_CHILD_CALLS(timer, calls) stint_tau_calls(timer, NULL, calls);
#define TAU_PROFILER_GET_INCLUSIVE_VALUES(timer, values) stint_tau_values(timer, STINT_TAU_INCLUSIVE, (double *)(values));
#define TAU_PROFILER_GET_EXCLUSIVE_VALUES(timer, values) stint_tau_values(timer, STINT_TAU_EXCLUSIVE, (double *)(values));
#define TAU_PROFILER_GET_COUNTER_INFO(names, count) stint_tau_counter_names((const char ***)(names), count);

/* Timers that other files can use. */
#define STINT_TAU_GLOBAL_(function, make) \
    void *function(void) {                \
        static void *handle;              \
        STINT_TAU_ONCE_(handle, make)     \
        return STINT_TAU_HELD_(handle);   \
    }
#define TAU_GLOBAL_TIMER(timer, name, type, group) STINT_TAU_GLOBAL_(stint_tau_timer_of_##timer, STINT_TAU_NEW_(name, type, group, #group, 0, 0))
#define TAU_GLOBAL_TIMER_EXTERNAL(timer) extern void *stint_tau_timer_of_##timer(void);
#define TAU_GLOBAL_TIMER_START(timer) stint_tau_start(stint_tau_timer_of_##timer());
#define TAU_GLOBAL_TIMER_STOP() stint_tau_stop_innermost();
#define TAU_GLOBAL_PHASE(phase, name, type, group) STINT_TAU_GLOBAL_(stint_tau_phase_of_##phase, STINT_TAU_NEW_(name, type, group, #group, STINT_TAU_PHASE, 0))
#define TAU_GLOBAL_PHASE_EXTERNAL(phase) extern void *stint_tau_phase_of_##phase(void)
#define TAU_GLOBAL_PHASE_START(phase) stint_tau_start(stint_tau_phase_of_##phase());
#define TAU_GLOBAL_PHASE_STOP(phase) stint_tau_stop(stint_tau_phase_of_##phase());

/* Timers by a key, such as an object's address. */
#define STINT_TAU_MAP_(name, type, key, spelled) stint_tau_mapping((TauGroup_t)(key), STINT_TAU_NEW_(name, type, TAU_DEFAULT, spelled, 0, 0))
#define TAU_MAPPING_CREATE(name, type, key, group_name, thread) STINT_TAU_MAP_(name, type, key, STINT_TAU_TEXT_(group_name));
#define TAU_MAPPING_OBJECT(timer) void *timer;
#define TAU_MAPPING_LINK(timer, key) (timer) = stint_tau_mapping((TauGroup_t)(key), NULL);
#define TAU_MAPPING_PROFILE_TIMER(timer, mapped, thread) void *timer = (mapped);
#define TAU_MAPPING_PROFILE_START(timer, thread) stint_tau_start(timer);
#define TAU_MAPPING_PROFILE_STOP(thread) stint_tau_stop_innermost();

/* Timers and phases by name. */
#define TAU_START(name) stint_tau_start_named(STINT_TAU_TEXT_(name), STINT_TAU_TIMER)
#define TAU_STOP(name) stint_tau_stop_named(STINT_TAU_TEXT_(name), STINT_TAU_TIMER)
#define TAU_STATIC_TIMER_START(name) TAU_START(name)
#define TAU_STATIC_TIMER_STOP(name) TAU_STOP(name)
#define TAU_STATIC_PHASE_START(name) stint_tau_start_named(STINT_TAU_TEXT_(name), STINT_TAU_PHASE)
#define TAU_STATIC_PHASE_STOP(name) stint_tau_stop_named(STINT_TAU_TEXT_(name), STINT_TAU_PHASE)
#define TAU_DYNAMIC_TIMER_START(name) stint_tau_start_numbered(STINT_TAU_TEXT_(name), STINT_TAU_TIMER);
#define TAU_DYNAMIC_TIMER_STOP(name) stint_tau_stop_numbered(STINT_TAU_TEXT_(name), STINT_TAU_TIMER);
#define TAU_DYNAMIC_PHASE_START(name) stint_tau_start_numbered(STINT_TAU_TEXT_(name), STINT_TAU_PHASE);
#define TAU_DYNAMIC_PHASE_STOP(name) stint_tau_stop_numbered(STINT_TAU_TEXT_(name), STINT_TAU_PHASE);

/* Phases by handle. One may share its variable's name with a timer. */
#define TAU_PHASE_CREATE_STATIC(phase, name, type, group) \
    static void *phase##_tau_phase;                       \
    STINT_TAU_ONCE_(phase##_tau_phase, STINT_TAU_NEW_(name, type, group, #group, STINT_TAU_PHASE, 0))
#define TAU_PHASE_CREATE_DYNAMIC(phase, name, type, group) void *phase##_tau_phase = STINT_TAU_NEW_(name, type, group, #group, STINT_TAU_PHASE, 0);
#define TAU_PHASE_CREATE_DYNAMIC_AUTO(phase, name, type, group) STINT_TAU_NUMBERED_(phase##_tau_phase, name, type, group, #group, STINT_TAU_PHASE)
#define TAU_PHASE_START(phase) stint_tau_start(STINT_TAU_HELD_(phase##_tau_phase));
#define TAU_PHASE_STOP(phase) stint_tau_stop(STINT_TAU_HELD_(phase##_tau_phase));

/* User events. Every statistic is always kept. */
#define TAU_EVENT(event, value) stint_tau_trigger(STINT_TAU_HELD_(event), value);
#define TAU_TRIGGER_EVENT(name, value) stint_tau_trigger(stint_tau_event(STINT_TAU_TEXT_(name)), value)
#define TAU_REGISTER_CONTEXT_EVENT(event, name) TAU_REGISTER_EVENT(event, name)
#define TAU_CONTEXT_EVENT(event, value) stint_tau_trigger_in_context(STINT_TAU_HELD_(event), value);
#define TAU_TRIGGER_CONTEXT_EVENT(name, value) stint_tau_trigger_in_context(stint_tau_event(STINT_TAU_TEXT_(name)), value)
#define TAU_ENABLE_CONTEXT_EVENT(event) stint_tau_keep_context(event, 1);
#define TAU_DISABLE_CONTEXT_EVENT(event) stint_tau_keep_context(event, 0);
#define TAU_EVENT_SET_NAME(event, name) stint_tau_set_event_name(event, STINT_TAU_TEXT_(name));
#define TAU_EVENT_DISABLE_MIN(event) (void)(event);
#define TAU_EVENT_DISABLE_MAX(event) (void)(event);
#define TAU_EVENT_DISABLE_MEAN(event) (void)(event);
#define TAU_EVENT_DISABLE_STDDEV(event) (void)(event);
#define TAU_TRACK_MEMORY_HERE() stint_tau_track_heap()
#define TAU_TRACK_MEMORY_FOOTPRINT_HERE() stint_tau_track_footprint()

/* Control. */
#define TAU_ENABLE_INSTRUMENTATION() stint_tau_switch(1);
#define TAU_DISABLE_INSTRUMENTATION() stint_tau_switch(0);
#define TAU_ENABLE_GROUP(group) stint_tau_switch_group(group, 1);
#define TAU_DISABLE_GROUP(group) stint_tau_switch_group(group, 0);
#define TAU_ENABLE_GROUP_NAME(name) stint_tau_switch_group_name(STINT_TAU_TEXT_(name), 1)
#define TAU_DISABLE_GROUP_NAME(name) stint_tau_switch_group_name(STINT_TAU_TEXT_(name), 0)
#define TAU_ENABLE_ALL_GROUPS() stint_tau_switch_group_name(NULL, 1)
#define TAU_DISABLE_ALL_GROUPS() stint_tau_switch_group_name(NULL, 0)
#define TAU_GET_PROFILE_GROUP(name) stint_tau_group(STINT_TAU_TEXT_(name))

/* The profile so far. */
#define TAU_DB_DUMP() stint_tau_dump(NULL, 0);
#define TAU_DB_DUMP_PREFIX(prefix) stint_tau_dump(STINT_TAU_TEXT_(prefix), 0);
#define TAU_DB_DUMP_INCR() stint_tau_dump(NULL, 1);
#define TAU_DB_PURGE() stint_tau_purge();
#define TAU_PROFILE_SNAPSHOT(name) stint_tau_snapshot(STINT_TAU_TEXT_(name));
#define TAU_PROFILE_SNAPSHOT_1L(name, number) stint_tau_snapshot_numbered(STINT_TAU_TEXT_(name), number);
#define TAU_DUMP_FUNC_NAMES() stint_tau_dump_names();
#define TAU_DUMP_FUNC_VALS(names, count) stint_tau_dump_timers(names, count, 0);
#define TAU_DUMP_FUNC_VALS_INCR(names, count) stint_tau_dump_timers(names, count, 1);
#define TAU_GET_FUNC_NAMES(names, count) stint_tau_timer_names(&(names), &(count));
#define TAU_GET_COUNTER_NAMES(names, count) stint_tau_counter_names(&(names), &(count));
#define TAU_GET_FUNC_VALS(names, count, exclusive, inclusive, calls, child_calls, counters, counter_count) \
    (stint_tau_timer_values(names, count, &(exclusive), &(inclusive), &(calls), &(child_calls)), stint_tau_counter_names(&(counters), &(counter_count)));
#define TAU_GET_EVENT_NAMES(names, count) stint_tau_event_names(&(names), &(count));
#define TAU_GET_EVENT_VALS(names, count, counts, max, min, mean, sum_sqr) stint_tau_event_values(names, count, &(counts), &(max), &(min), &(mean), &(sum_sqr));

/* These build, and say once that they do nothing. */
#define TAU_TRACK_MEMORY() stint_tau_unsupported("TAU_TRACK_MEMORY")
#define TAU_TRACK_MEMORY_FOOTPRINT() stint_tau_unsupported("TAU_TRACK_MEMORY_FOOTPRINT")
#define TAU_TRACK_MEMORY_HEADROOM() stint_tau_unsupported("TAU_TRACK_MEMORY_HEADROOM")
#define TAU_TRACK_MEMORY_HEADROOM_HERE() stint_tau_unsupported("TAU_TRACK_MEMORY_HEADROOM_HERE")
#define TAU_TRACK_POWER() stint_tau_unsupported("TAU_TRACK_POWER")
#define TAU_REPORT_STATISTICS() stint_tau_unsupported("TAU_REPORT_STATISTICS");
#define TAU_REPORT_THREAD_STATISTICS() stint_tau_unsupported("TAU_REPORT_THREAD_STATISTICS");

/* These only adjust those. */
#define TAU_ENABLE_TRACKING_MEMORY() ((void)0)
#define TAU_DISABLE_TRACKING_MEMORY() ((void)0)
#define TAU_ENABLE_TRACKING_MEMORY_HEADROOM() ((void)0)
#define TAU_DISABLE_TRACKING_MEMORY_HEADROOM() ((void)0)
#define TAU_SET_INTERRUPT_INTERVAL(seconds) ((void)(seconds))

#endif
