/* The life of the measured process: its start, its first measurement, forks and its end. */
#include "core/process.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/clock.h"
#include "core/descriptors.h"
#include "core/launcher.h"
#include "core/ledger.h"
#include "core/lock.h"
#include "core/memory.h"
#include "core/metadata.h"
#include "core/registry.h"
#include "core/source.h"
#include "core/sys.h"
#include "core/thread.h"
#include "core/warning.h"

static THREAD_LOCAL bool locked_for_fork;
static struct instant started;
static pid_t pid;
static int node;
static bool forked, failed;
static bool measuring;    /* process_open has run, and not only process_open_in_handler */
static char *handler_dir; /* where that may open the ledger */
static uint32_t context, *contexts_taken; /* the count is shared with every descendant */

static void before_fork(void) {
    locked_for_fork = lock_patiently();
    if (!contexts_taken) contexts_taken = sys_map(NULL, sizeof *contexts_taken, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static void after_fork(void) {
    if (locked_for_fork) unlock();
}

/* The child opens a ledger of its own if it ever measures. Most just call exec. */
static void after_fork_in_child(void) {
    pid = getpid();
    started = clock_instant();
    forked = true;
    measuring = false;
    thread_after_fork();
    ledger_disown();
    CALL_SOURCES(after_fork);
    after_fork();
    if (!holds_lock()) unhide(0); /* the child has no timer open that could take the hidden time */
}

/* Another library's constructor may measure before this one's has run. */
static void initialize(void) {
    if (pid) return;
    pid = getpid();
    clock_choose();
    filters_examine();
    started = clock_instant();
    launcher_find_first_rank();
    node = stint_rt_first_rank + launcher_rank();
    thread_prepare();
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

__attribute__((constructor)) void process_load(void) {
    static bool loaded;
    if (LOAD(loaded) || __atomic_exchange_n(&loaded, true, __ATOMIC_RELAXED)) return;
    int saved_errno = errno;
    uint32_t outer = hide(EVERYTHING);
    initialize();
    CALL_SOURCES(load);
    unhide(outer);
    errno = saved_errno;
}

pid_t process_id(void) { return pid; }
bool process_is_own(void) { return sys(getpid) == pid; }

static void write_header(uint32_t flags) {
    ledger->clock = clock_is_counter ? TICKS_COUNTER : TICKS_MONOTONIC;
    ledger->pid = (uint32_t)pid;
    ledger->node = node;
    ledger->flags = flags | (forked ? FLAG_FORKED : 0);
    ledger->started = started.ticks;
    ledger->started_unix = started.unix_time;
    ledger->seconds_per_tick = clock_seconds_per_tick(started);
    PUBLISH(ledger->magic, LEDGER_MAGIC);
}

static bool open_ledger(void) {
    static bool warned_of_file;
    initialize();
    const char *dir = getenv(LEDGER_DIR_VARIABLE);
    int error = dir && *dir ? ledger_open(dir) : 0;
    if (error && is_first_warning(&warned_of_file)) warning_write("cannot keep a ledger in %s: %s; the profile will be written at exit instead", dir, strerror(error));
    if (!ledger && (error = ledger_open(NULL))) {
        failed = true;
        warning_write("nothing will be measured: %s", strerror(error));
        return false;
    }
    write_header(0);
    thread_open_main(started.ticks);
    return true;
}

bool process_prepare_for_handler(void) {
    const char *dir = getenv(LEDGER_DIR_VARIABLE);
    if (!dir || !*dir || !(handler_dir = memory_string(dir))) return false;
    metadata_prepare();
    return true;
}

bool process_open_in_handler(void) {
    int error = !ledger && handler_dir ? ledger_open(handler_dir) : -1;
    if (error == 0) {
        write_header(FLAG_SAMPLES);
        thread_open_main(started.ticks);
        metadata_write_prepared();
    }
    if (!ledger && !is_lack_of_descriptors(error)) handler_dir = NULL; /* it would fail again at every signal */
    return ledger && ledger_is_file();
}

bool process_open(void) {
    if (measuring || failed) return !failed;
    if (!ledger && !open_ledger()) return false;
    measuring = true;
    registry_replay();
    metadata_replay();
    metadata_describe_process();
    CALL_SOURCES(open);
    if (forked) {
        context = contexts_taken ? __atomic_add_fetch(contexts_taken, 1, __ATOMIC_RELAXED) : (uint32_t)pid;
        if (context == 1) warning_write("the program forked; each child is measured apart, as a further context that starts with no timer open");
    }
    return true;
}

bool process_lock(void) {
    if (!lock()) return false;
    if (process_open()) return true;
    unlock();
    return false;
}

uint32_t process_context(void) { return context; }
void process_set_context(uint32_t number) { context = number; }
void process_set_node(int number) { STORE(ledger->node, node = number); }

void process_become_node(int number) {
    forked = false;
    context = 0;
    if (process_open()) process_set_node(number);
}

static void record_ending(uint32_t ending, int code) {
    store_double(&ledger->seconds_per_tick, clock_seconds_per_tick(started));
    STORE(ledger->ended, ticks());
    STORE(ledger->ending_code, code);
    metadata_record_usage();
    PUBLISH(ledger->ending, ending);
}

bool process_lock_if_open(void) {
    if (!process_is_own() || !lock_patiently()) return false;
    if (!ledger) unlock();
    return ledger != NULL;
}

void process_end(uint32_t ending) {
    static bool warned_of_exec;
    if (LOAD(is_sandboxed) && !measuring) return; /* the collector sees the end */
    if (process_is_own()) sources_charge(&stint_rt_lane);
    if (!process_lock_if_open()) return;
    if (ending == ENDING_EXEC && measuring) stint_rt_warn(&warned_of_exec, "the program called exec; its profile ends there, and the next program is measured apart");
    if (ledger->ending != ENDING_ABORT && ledger->ending != ENDING_GLOBAL_EXIT) record_ending(ending, 0);
    CALL_SOURCES(end);
    unlock();
}

void process_resume(void) {
    if (!process_lock_if_open()) return;
    STORE(ledger->ending, 0);
    STORE(ledger->ended, 0);
    unlock();
}

__attribute__((destructor)) static void at_exit(void) { process_end(ENDING_EXIT); }

double process_seconds_per_tick(void) { return clock_seconds_per_tick(started); }

void stint_set_node(int number) {
    if (!process_lock()) return;
    process_set_node(stint_rt_first_rank + number);
    unlock();
}

void stint_set_metadata(const char *key, const char *value) {
    if (!key || !process_lock()) return;
    metadata_set(key, value ? value : "");
    unlock();
}

void stint_rt_abort(uint32_t ending, int code) {
    if (!process_lock_if_open()) return;
    record_ending(ending, code);
    unlock();
}

void stint_rt_warn(bool *once, const char *format, ...) {
    if (!is_first_warning(once)) return;
    int saved_errno = errno;
    char message[MAX_WARNING];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);

    bool locked_here = lock_patiently(); /* the caller may have the lock */
    if (locked_here) process_open();
    warning_write("%s", message);
    if (locked_here) unlock();
    errno = saved_errno;
}
