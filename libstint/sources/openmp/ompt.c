/* Listens to LLVM's and Intel's runtime through OMPT. The types and numbers are those of the OpenMP 5 standard,
 * since the compiler that builds libstint may lack its header. */
#include <dlfcn.h>
#include <stdlib.h>

#include "core/process.h"
#include "sources/openmp/runtimes.h"
#include "sources/openmp/source.h"
#include "sources/openmp/team.h"

enum { ON_PARALLEL_BEGIN = 3, ON_PARALLEL_END, ON_TASK_SCHEDULE = 6, ON_IMPLICIT_TASK, ON_SYNC_REGION_WAIT = 16, ON_MUTEX_RELEASED, ON_MUTEX_ACQUIRE = 26, ON_MUTEX_ACQUIRED };
enum { ON_NEST_LOCK = 28 };
enum { SCOPE_BEGIN = 1 };
enum { IMPLICIT_TASK = 2, LEAGUE = 0x40000000 };
enum { SYNC_BARRIER_IMPLICIT = 2, SYNC_TASKWAIT = 5, SYNC_TASKGROUP, SYNC_BARRIER_IMPLICIT_PARALLEL = 9 };
enum { MUTEX_LOCK = 1, MUTEX_NEST_LOCK = 3, MUTEX_CRITICAL = 5, MUTEX_ATOMIC, MUTEX_ORDERED };
enum { TASK_COMPLETE = 1, TASK_YIELD, TASK_CANCEL, TASK_DETACH, TASK_SWITCH = 7 };

/* The word that a tool may keep with each region and task. */
union data {
    uint64_t value;
    void *pointer;
};

typedef void any_function(void);
typedef any_function *lookup_function(const char *name);

struct tool {
    int (*initialize)(lookup_function *lookup, int device, union data *own);
    void (*finalize)(union data *own);
    union data own;
};

static int (*max_active_levels)(void), (*active_level)(void);
static struct extent set_lock, set_nest_lock;
static THREAD_LOCAL const void *opening_code; /* of the latest region that this thread has opened */

static void on_parallel_begin(union data *task, const void *frame, union data *region, unsigned threads, int flags, const void *code) {
    (void)task, (void)frame;
    bool is_alone = threads == 1 || flags & LEAGUE || (own_part.team && active_level() >= max_active_levels());
    if ((region->pointer = is_alone ? NULL : team_open(CALLER))) opening_code = code;
}

static void on_parallel_end(union data *region, union data *task, int flags, const void *code) {
    (void)task, (void)flags, (void)code;
    if (region->pointer) team_close(region->pointer);
}

static void on_implicit_task(int endpoint, union data *region, union data *task, unsigned threads, unsigned index, int flags) {
    (void)task, (void)threads;
    if (endpoint == SCOPE_BEGIN && flags & IMPLICIT_TASK && index > 0) team_join(region->pointer);
}

/* Older runtimes tell the barrier at a region's end only by its code. A worker's leaving that is reported
 * without a region, and only when the next one begins. */
static void on_sync_region_wait(int kind, int endpoint, union data *region, union data *task, const void *code) {
    (void)task;
    if (!region || region->pointer != own_part.team) return;
    bool is_last = kind == SYNC_BARRIER_IMPLICIT_PARALLEL || (kind == SYNC_BARRIER_IMPLICIT && (!code || code == opening_code));
    if (endpoint != SCOPE_BEGIN)
        wait_end();
    else if (is_last)
        wait_begin(LAST_BARRIER, FOR_THE_TEAM, (struct caller){0});
    else
        wait_begin(kind == SYNC_TASKWAIT || kind == SYNC_TASKGROUP ? TASKWAIT : BARRIER, FOR_THE_TEAM, unless_in_task(CALLER));
}

/* A task that another has interrupted keeps its wait in its word, with this flag. */
enum { INTERRUPTED = CELL_SIZE / 2 };

static void on_task_schedule(union data *prior, int status, union data *next) {
    if (!own_part.team || !next || (status > TASK_DETACH && status != TASK_SWITCH)) return;
    if (next->value & INTERRUPTED) {
        own_part.tasks -= own_part.tasks > 0;
        wait_resume(next->value & ~(uint64_t)INTERRUPTED);
        next->value = 0;
    } else if (status == TASK_SWITCH || status == TASK_YIELD) {
        own_part.tasks++;
        prior->value = wait_suspend() | INTERRUPTED;
    }
}

static bool lies_in(struct extent function, const char *code) { return (uintptr_t)code - (uintptr_t)function.start < function.size; }

/* Older runtimes report omp_test_lock like omp_set_lock, but never its failure. So only the latter's own code is believed. */
static void on_mutex_acquire(int kind, unsigned hint, unsigned implementation, uint64_t lock, const void *code) {
    (void)hint, (void)implementation, (void)code;
    const char *reporter = __builtin_return_address(0);
    bool sets = (kind == MUTEX_LOCK && lies_in(set_lock, reporter)) || (kind == MUTEX_NEST_LOCK && lies_in(set_nest_lock, reporter));
    enum wait_kind wait = sets ? LOCK : kind == MUTEX_CRITICAL ? CRITICAL : kind == MUTEX_ATOMIC ? ATOMIC : kind == MUTEX_ORDERED ? ORDERED : NOT_WAITING;
    if (wait) wait_begin(wait, wait == ORDERED ? FOR_THE_TEAM : lock, unless_in_task(CALLER));
}

static void end_lock_wait(void) {
    if (own_part.waits >= CRITICAL) wait_end();
}

static void on_mutex_acquired(int kind, uint64_t lock, const void *code) {
    (void)kind, (void)code;
    end_lock_wait();
    lock_taken(lock);
}

static void on_mutex_released(int kind, uint64_t lock, const void *code) {
    (void)kind, (void)code;
    lock_released(lock);
}

static int initialize(lookup_function *lookup, int device, union data *own) {
    (void)device, (void)own;
    const void *runtime = (const void *)lookup;
    int (*set)(int event, any_function *callback) = (int (*)(int, any_function *))lookup("ompt_set_callback");
    max_active_levels = (int (*)(void))function_beside(runtime, "omp_get_max_active_levels").start;
    active_level = (int (*)(void))function_beside(runtime, "omp_get_active_level").start;
    set_lock = function_beside(runtime, "__kmpc_set_lock");
    set_nest_lock = function_beside(runtime, "__kmpc_set_nest_lock");
    if (!set || !max_active_levels || !active_level) return 0;
    set(ON_PARALLEL_BEGIN, (any_function *)on_parallel_begin);
    set(ON_PARALLEL_END, (any_function *)on_parallel_end);
    set(ON_IMPLICIT_TASK, (any_function *)on_implicit_task);
    set(ON_SYNC_REGION_WAIT, (any_function *)on_sync_region_wait);
    set(ON_TASK_SCHEDULE, (any_function *)on_task_schedule);
    set(ON_MUTEX_ACQUIRE, (any_function *)on_mutex_acquire);
    set(ON_MUTEX_ACQUIRED, (any_function *)on_mutex_acquired);
    set(ON_MUTEX_RELEASED, (any_function *)on_mutex_released);
    set(ON_NEST_LOCK, end_lock_wait); /* its owner has set it again */
    return 1;
}

static void finalize(union data *own) { (void)own; }

typedef struct tool *start_function(unsigned version, const char *runtime);

extern void __tsan_init(void) __attribute__((weak));

/* A runtime takes one tool, so stint gives way to the user's, and to ThreadSanitizer's. It serves only the first runtime that asks. */
RUNTIME_API start_function ompt_start_tool;
struct tool *ompt_start_tool(unsigned version, const char *runtime) {
    static struct tool ours = {initialize, finalize, {0}};
    static bool taken;
    process_load();
    start_function *next = (start_function *)dlsym(RTLD_NEXT, "ompt_start_tool");
    if (!next) dlerror();
    struct tool *other = next ? next(version, runtime) : NULL;
    const char *listed = getenv("OMP_TOOL_LIBRARIES");
    if (other || (listed && *listed) || __tsan_init || !LOAD(openmp_is_on)) return other;
    return __atomic_exchange_n(&taken, true, __ATOMIC_RELAXED) ? NULL : &ours;
}
