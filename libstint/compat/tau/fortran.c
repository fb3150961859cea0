/* TAU's Fortran calls: external subroutines, whose strings have their lengths after the other arguments.
 * Compilers pass a length as an int or wider, in a register, so an int suits them all. */
#include <string.h>

#include "TAU.h"
#include "compat/tau/api.h"
#include "core/memory.h"

#pragma GCC visibility push(default)

/* A handle is two integers, which need not be aligned as a pointer is. */
typedef void *handle __attribute__((aligned(4)));

static size_t trim(const char **text, int length) {
    size_t left = length > 0 ? strnlen(*text, (size_t)length) : 0;
    while (left > 0 && **text == ' ') ++*text, left--;
    while (left > 0 && (*text)[left - 1] == ' ') left--;
    return left;
}

static __attribute__((noinline)) char *copy(const char *text, int length) {
    size_t size = trim(&text, length);
    return memory_text(text, size);
}

static void release(char **text) { memory_free(*text); }

/* Declares a C string that lasts to the end of the call. */
#define STRING(variable, text, length) char *variable __attribute__((cleanup(release))) = copy(text, length)

static stint_timer *named(const char *name, int length, int kind) {
    size_t size = trim(&name, length);
    return stint_tau_named_timer(name, size, kind);
}

static __attribute__((noinline)) void create(handle *timer, const char *text, int length, int kind) {
    STRING(name, text, length);
    *timer = stint_tau_timer(name, NULL, TAU_DEFAULT, "TAU_DEFAULT", kind, 0);
}

static __attribute__((noinline)) void numbered(void (*call)(const char *, int), const char *text, int length, int kind) {
    STRING(name, text, length);
    call(name, kind);
}

static __attribute__((noinline)) void with_string(void (*call)(const char *), const char *text, int length) {
    STRING(string, text, length);
    if (string) call(string);
}

void tau_profile_init_(void) { stint_tau_init(); }
void tau_register_thread_(void) { stint_tau_init(); }
void tau_profile_set_node_(const int *node) { stint_tau_set_node(*node); }
void tau_profile_set_context_(const int *context) { stint_tau_set_context(*context); }
void tau_profile_exit_(const char *message, int length) { with_string(stint_tau_exit, message, length); }

void tau_metadata_(const char *key_text, const char *value_text, int key_length, int value_length) {
    STRING(key, key_text, key_length);
    STRING(value, value_text, value_length);
    stint_set_metadata(key, value);
}

void tau_profile_timer_(handle *timer, const char *name, int length) {
    if (!*timer) create(timer, name, length, STINT_TAU_TIMER);
}

void tau_phase_create_static_(handle *phase, const char *name, int length) {
    if (!*phase) create(phase, name, length, STINT_TAU_PHASE);
}

void tau_profile_timer_dynamic_(handle *timer, const char *name, int length) { create(timer, name, length, STINT_TAU_TIMER); }
void tau_phase_create_dynamic_(handle *phase, const char *name, int length) { create(phase, name, length, STINT_TAU_PHASE); }
void tau_profile_start_(const handle *timer) { stint_tau_start(*timer); }
void tau_profile_stop_(const handle *timer) { stint_tau_stop(*timer); }
void tau_phase_start_(const handle *phase) { stint_tau_start(*phase); }
void tau_phase_stop_(const handle *phase) { stint_tau_stop(*phase); }

void tau_start_(const char *name, int length) { stint_tau_start(named(name, length, STINT_TAU_TIMER)); }
void tau_stop_(const char *name, int length) { stint_tau_stop(named(name, length, STINT_TAU_TIMER)); }
void tau_static_phase_start_(const char *name, int length) { stint_tau_start(named(name, length, STINT_TAU_PHASE)); }
void tau_static_phase_stop_(const char *name, int length) { stint_tau_stop(named(name, length, STINT_TAU_PHASE)); }

/* TAU ignores the iteration too. */
#define NUMBERED(subroutine, call, kind) \
    void subroutine(const int *iteration, const char *name, int length) { (void)iteration, numbered(call, name, length, kind); }

NUMBERED(tau_dynamic_timer_start_, stint_tau_start_numbered, STINT_TAU_TIMER)
NUMBERED(tau_dynamic_timer_stop_, stint_tau_stop_numbered, STINT_TAU_TIMER)
NUMBERED(tau_dynamic_phase_start_, stint_tau_start_numbered, STINT_TAU_PHASE)
NUMBERED(tau_dynamic_phase_stop_, stint_tau_stop_numbered, STINT_TAU_PHASE)

void tau_profile_param_1l_(const char *text, const int *value, int length) {
    STRING(key, text, length);
    stint_tau_parameter(*value, key);
}

void tau_register_event_(handle *event, const char *name, int length) {
    if (*event) return;
    size_t size = trim(&name, length);
    *event = tau_named_event(name, size);
}

void tau_register_context_event_(handle *event, const char *name, int length) { tau_register_event_(event, name, length); }
void tau_event_(const handle *event, const double *value) { stint_tau_trigger(*event, *value); }
void tau_context_event_(const handle *event, const double *value) { stint_tau_trigger_in_context(*event, *value); }
void tau_track_memory_here_(void) { stint_tau_track_heap(); }
void tau_track_memory_footprint_here_(void) { stint_tau_track_footprint(); }

/* These link, and do nothing, as in C. */
void tau_track_memory_(void) { TAU_TRACK_MEMORY(); }
void tau_track_memory_headroom_(void) { TAU_TRACK_MEMORY_HEADROOM(); }
void tau_track_power_(void) { TAU_TRACK_POWER(); }
void tau_report_statistics_(void) { TAU_REPORT_STATISTICS() }
void tau_report_thread_statistics_(void) { TAU_REPORT_THREAD_STATISTICS() }
void tau_set_interrupt_interval_(const int *seconds) { (void)seconds; }

void tau_enable_instrumentation_(void) { stint_tau_switch(1); }
void tau_disable_instrumentation_(void) { stint_tau_switch(0); }
void tau_enable_all_groups_(void) { stint_enable_all(); }
void tau_disable_all_groups_(void) { stint_disable_all(); }
void tau_enable_group_name_(const char *name, int length) { with_string(stint_enable_group, name, length); }
void tau_disable_group_name_(const char *name, int length) { with_string(stint_disable_group, name, length); }

void tau_profile_snapshot_(const char *name, int length) { with_string(stint_tau_snapshot, name, length); }
void tau_db_dump_(void) { stint_tau_dump(NULL, 0); }
void tau_db_dump_incr_(void) { stint_tau_dump(NULL, 1); }
void tau_db_purge_(void) { stint_tau_purge(); }

void tau_db_dump_prefix_(const char *text, int length) {
    STRING(prefix, text, length);
    stint_tau_dump(prefix, 0);
}

#pragma GCC visibility pop
