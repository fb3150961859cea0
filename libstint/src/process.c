/* The life of the measured process: its start, its first measurement, forks and its end. */
#include "runtime.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static THREAD_LOCAL bool locked_for_fork;
static struct instant birth;
static pid_t pid;
static int node;
static bool forked, failed;
static bool measuring;   /* the ledger is open for more than samples */
static char *sample_dir; /* where samples may open it */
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
    birth = clock_instant();
    forked = true;
    measuring = false;
    thread_after_fork();
    ledger_disown();
    sample_after_fork();
    marks_after_fork();
    after_fork();
}

/* Another library's constructor may measure before this one's has run. */
__attribute__((constructor)) static void be_born(void) {
    if (pid) return;
    int saved_errno = errno;
    pid = getpid();
    clock_choose();
    birth = clock_instant();
    metadata_find_first_rank();
    node = stint_rt_first_rank + rank_from_launcher();
    thread_prepare();
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
    errno = saved_errno;
}

static void write_header(uint32_t flags) {
    ledger->clock = clock_is_counter ? TICKS_COUNTER : TICKS_MONOTONIC;
    ledger->pid = (uint32_t)pid;
    ledger->node = node;
    ledger->flags = flags | (forked ? FLAG_FORKED : 0);
    ledger->started = birth.ticks;
    ledger->started_unix = birth.unix_time;
    ledger->seconds_per_tick = clock_seconds_per_tick(birth);
    PUBLISH(ledger->magic, LEDGER_MAGIC);
}

static bool open_ledger(void) {
    static bool warned_of_file, warned_of_memory;
    be_born();
    const char *dir = getenv(LEDGER_DIR_VARIABLE);
    int error = dir && *dir ? ledger_open(dir) : 0;
    if (error) stint_rt_warn(&warned_of_file, "cannot keep a ledger in %s: %s; the profile will be written at exit instead", dir, strerror(error));
    if (!ledger && (error = ledger_open(NULL))) {
        failed = true;
        stint_rt_warn(&warned_of_memory, "nothing will be measured: %s", strerror(error));
        return false;
    }
    write_header(0);
    thread_open_main(birth.ticks);
    return true;
}

bool process_prepare_for_samples(void) {
    be_born();
    const char *dir = getenv(LEDGER_DIR_VARIABLE);
    if (!dir || !*dir || !(sample_dir = memory_string(dir))) return false;
    metadata_prepare_sketch();
    return true;
}

bool process_open_for_samples(void) {
    if (!ledger && sample_dir && ledger_open(sample_dir) == 0) {
        write_header(FLAG_SAMPLES);
        thread_open_main(birth.ticks);
        metadata_write_sketch();
    }
    if (!ledger) sample_dir = NULL; /* it would fail again at every sample */
    return ledger && ledger_is_file();
}

bool process_open(void) {
    if (measuring || failed) return !failed;
    if (!ledger && !open_ledger()) return false;
    measuring = true;
    registry_replay();
    metadata_replay();
    metadata_describe_process();
    settings_apply();
    counters_find();
    if (forked) {
        context = contexts_taken ? __atomic_add_fetch(contexts_taken, 1, __ATOMIC_RELAXED) : (uint32_t)pid;
        bool warned_by_a_sibling = context > 1;
        stint_rt_warn(&warned_by_a_sibling, "the program forked; each child is measured apart, as a further context that starts with no timer open");
    }
    return true;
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
    store_double(&ledger->seconds_per_tick, clock_seconds_per_tick(birth));
    STORE(ledger->ended, ticks());
    STORE(ledger->ending_code, code);
    metadata_record_usage();
    PUBLISH(ledger->ending, ending);
}

/* After vfork, the memory is still the parent's. */
static bool lock_own_ledger(void) {
    if (getpid() != pid || !lock_patiently()) return false;
    if (!ledger) unlock();
    return ledger != NULL;
}

void process_end(uint32_t ending) {
    static bool warned_of_exec;
    if (LOAD(is_sandboxed) && !measuring) return; /* the collector sees the end */
    if (getpid() == pid) meter_charge(&stint_rt_lane);
    if (!lock_own_ledger()) return;
    if (ending == ENDING_EXEC && measuring) stint_rt_warn(&warned_of_exec, "the program called exec; its profile ends there, and the next program is measured apart");
    if (ledger->ending != ENDING_ABORT && ledger->ending != ENDING_GLOBAL_EXIT) record_ending(ending, 0);
    if (!ledger_is_file()) dump_final_profile();
    unlock();
}

void process_resume(void) {
    if (!lock_own_ledger()) return;
    STORE(ledger->ending, 0);
    STORE(ledger->ended, 0);
    unlock();
}

__attribute__((destructor)) static void at_exit(void) { process_end(ENDING_EXIT); }

double process_seconds_per_tick(void) { return clock_seconds_per_tick(birth); }

void stint_set_node(int number) {
    if (!lock()) return;
    if (process_open()) process_set_node(stint_rt_first_rank + number);
    unlock();
}

void stint_rt_mpi_began(int rank, int ranks) {
    stint_set_node(rank);
    if (!lock_own_ledger()) return;
    STORE(ledger->ranks, (uint32_t)(stint_rt_first_rank + ranks));
    if (!ledger->mpi_began) STORE(ledger->mpi_began, ticks());
    STORE(ledger->mpi_ended, 0); /* a session may follow another */
    unlock();
}

void stint_rt_mpi_ended(void) {
    if (!lock_own_ledger()) return;
    STORE(ledger->mpi_ended, ticks());
    unlock();
}

void stint_rt_abort(uint32_t ending, int code) {
    if (!lock_own_ledger()) return;
    record_ending(ending, code);
    unlock();
}
