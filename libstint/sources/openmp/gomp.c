/* Stands in front of GCC's runtime, which has no interface for tools. versions.map says who gets here. */
#include "sources/openmp/runtimes.h"
#include "sources/openmp/source.h"
#include "sources/openmp/tasks.h"
#include "sources/openmp/team.h"

#define WRAPPER(type, name, version, parameters)                        \
    RUNTIME_API type wrapped_##name parameters;                         \
    __asm__(".symver wrapped_" #name ", " #name "@" version);           \
    type wrapped_##name parameters
#define REAL(runtime, name) ((__typeof__(&wrapped_##name))(runtime)->name)
#define ASK(runtime, name) ((int (*)(void))(runtime)->name)()
#define CALLERS_RUNTIME runtime_of(__builtin_return_address(0))
#define SPREAD(...) __VA_ARGS__
#define LOOP long from, long to, long step

/* A region of one thread is ordinary code. */
static inline bool is_timed(const struct runtime *runtime, unsigned threads) {
    if (!LOAD(openmp_is_on) || runtime->has_ompt || threads == 1 || !runtime->omp_get_nested) return false;
    return (threads || ASK(runtime, omp_get_max_threads) > 1) && (!own_part.team || ASK(runtime, omp_get_nested));
}

/* Every thread of a team runs this in place of the body. */
static void run_body(void *argument) {
    const struct team *team = argument;
    bool is_opener = team->opener == &own_part;
    if (!is_opener) team_join(team);
    latest_runtime = team->runtime;
    team->body(team->data);
    if (team->member) wait_begin(LAST_BARRIER, FOR_THE_TEAM, (struct caller){0});
}

/* A region that cannot be timed gets the spare, so that its workers still stop waiting. */
static inline struct team *open_region(struct team *spare, const struct runtime *runtime, outlined *body, void *data, struct caller caller) {
    struct team *team = team_open(caller);
    if (!LIKELY(team)) *(team = spare) = (struct team){.opener = &own_part};
    if (LIKELY(team->body == body && team->data == data && team->runtime == runtime)) return team;
    if (team->body != body && team->member && team->bodies_noted < 2) team_note_body(team, (const void *)body);
    team->body = body, team->data = data, team->runtime = runtime;
    return team;
}

/* The body tells whose call it is, since the caller's own function may have left the stack. */
#define REGION(name, version, parameters, arguments)                                                          \
    WRAPPER(void, name, version, (outlined * body, void *data, unsigned threads SPREAD parameters)) {         \
        const struct runtime *runtime = runtime_of((const void *)body);                                       \
        if (!is_timed(runtime, threads)) return REAL(runtime, name)(body, data, threads SPREAD arguments);    \
        struct team spare, *team = open_region(&spare, runtime, body, data, CALLER);                          \
        REAL(runtime, name)(run_body, team, threads SPREAD arguments);                                        \
        team_close(team);                                                                                     \
    }

WRAPPER(unsigned, GOMP_parallel_reductions, "GOMP_5.0", (outlined * body, void *data, unsigned threads, unsigned flags)) {
    const struct runtime *runtime = runtime_of((const void *)body);
    if (!is_timed(runtime, threads)) return REAL(runtime, GOMP_parallel_reductions)(body, data, threads, flags);
    struct team spare, *team = open_region(&spare, runtime, body, data, CALLER);
    team->first_word = *(void **)data;
    unsigned size = REAL(runtime, GOMP_parallel_reductions)(run_body, team, threads, flags);
    team_close(team);
    return size;
}

/* The regions that this thread has started and not ended: a bit for each, which is set if it is timed. */
static THREAD_LOCAL uint64_t started;

static inline struct team *start_region(const struct runtime *runtime, outlined *body, void *data, unsigned threads, struct caller caller) {
    struct team spare, *team = is_timed(runtime, threads) ? open_region(&spare, runtime, body, data, caller) : &spare;
    started = started << 1 | (team != &spare);
    return team == &spare ? NULL : team;
}

#define REGION_START(name, version, parameters, arguments)                                                    \
    WRAPPER(void, name, version, (outlined * body, void *data, unsigned threads SPREAD parameters)) {         \
        const struct runtime *runtime = runtime_of((const void *)body);                                       \
        struct team *team = start_region(runtime, body, data, threads, CALLER);                               \
        REAL(runtime, name)(team ? run_body : body, team ? team : data, threads SPREAD arguments);            \
    }

WRAPPER(void, GOMP_parallel_end, "GOMP_1.0", (void)) {
    const struct team *team = started & 1 ? own_part.team : NULL;
    started >>= 1;
    if (team) wait_begin(LAST_BARRIER, FOR_THE_TEAM, (struct caller){0});
    REAL(team ? team->runtime : CALLERS_RUNTIME, GOMP_parallel_end)();
    if (team) team_close(team);
}

static inline bool is_watched(const struct runtime *runtime) { return own_part.team && !runtime->has_ompt; }

/* Each passes on a whole register as its result, which serves those that have none or a narrower one too. */
#define WAIT(name, version, kind, parameters, arguments)                                                      \
    WRAPPER(void *, name, version, parameters) {                                                              \
        const struct runtime *runtime = CALLERS_RUNTIME;                                                      \
        if (!is_watched(runtime) || !wait_begin(kind, FOR_THE_TEAM, unless_in_task(CALLER))) return REAL(runtime, name) arguments; \
        void *result = REAL(runtime, name) arguments;                                                         \
        wait_end();                                                                                           \
        return result;                                                                                        \
    }

/* Older compilers pass fewer arguments, and the flags say which are there. */
WRAPPER(void, GOMP_task, "GOMP_2.0",
        (outlined * task, void *data, void *copy, long size, long alignment, bool deferred, unsigned flags, void **depend, int priority, void *detach)) {
    const struct runtime *runtime = runtime_of((const void *)task);
    REAL(runtime, GOMP_task)(is_watched(runtime) ? task_stand_in(task) : task, data, copy, size, alignment, deferred, flags, depend, priority, detach);
}

/* It makes its tasks and waits for them in one call. */
#define TASKLOOP(name)                                                                                        \
    WRAPPER(void, name, "GOMP_4.5", (outlined * task, void *data, void *copy, long size, long alignment, unsigned flags, unsigned long count, int priority, LOOP)) { \
        const struct runtime *runtime = runtime_of((const void *)task);                                       \
        bool waits = is_watched(runtime) && wait_begin(TASKWAIT, FOR_THE_TEAM, unless_in_task(CALLER));       \
        REAL(runtime, name)(waits ? task_stand_in(task) : task, data, copy, size, alignment, flags, count, priority, from, to, step); \
        if (waits) wait_end();                                                                                \
    }

#define ACQUIRE(runtime, kind, lock, call)                                                                    \
    do {                                                                                                      \
        bool waits = is_watched(runtime) && wait_begin(kind, (uintptr_t)(lock), unless_in_task(CALLER));      \
        call;                                                                                                 \
        if (waits) wait_end(), lock_taken((uintptr_t)(lock));                                                 \
    } while (0)

/* Each runtime has its own lock for the unnamed critical section, and the caller of the end may have left the stack. */
enum { MAX_NESTED_RUNTIMES = 4 };
static THREAD_LOCAL const struct runtime *in_critical[MAX_NESTED_RUNTIMES];
static THREAD_LOCAL unsigned critical_depth;

WRAPPER(void, GOMP_critical_start, "GOMP_1.0", (void)) {
    const struct runtime *runtime = in_critical[critical_depth++ % MAX_NESTED_RUNTIMES] = CALLERS_RUNTIME;
    ACQUIRE(runtime, CRITICAL, runtime->GOMP_critical_start, REAL(runtime, GOMP_critical_start)());
}

WRAPPER(void, GOMP_critical_end, "GOMP_1.0", (void)) {
    const struct runtime *runtime = critical_depth ? in_critical[--critical_depth % MAX_NESTED_RUNTIMES] : CALLERS_RUNTIME;
    REAL(runtime, GOMP_critical_end)();
    lock_released((uintptr_t)runtime->GOMP_critical_start);
}

WRAPPER(void, GOMP_critical_name_start, "GOMP_1.0", (void **name)) {
    const struct runtime *runtime = CALLERS_RUNTIME;
    ACQUIRE(runtime, CRITICAL, name, REAL(runtime, GOMP_critical_name_start)(name));
}

WRAPPER(void, GOMP_critical_name_end, "GOMP_1.0", (void **name)) {
    REAL(CALLERS_RUNTIME, GOMP_critical_name_end)(name);
    lock_released((uintptr_t)name);
}

WRAPPER(void, GOMP_atomic_start, "GOMP_1.0", (void)) {
    const struct runtime *runtime = latest_runtime = CALLERS_RUNTIME;
    ACQUIRE(runtime, ATOMIC, runtime->GOMP_atomic_start, REAL(runtime, GOMP_atomic_start)());
}

WRAPPER(void, GOMP_atomic_end, "GOMP_1.0", (void)) {
    const struct runtime *runtime = latest_runtime ? latest_runtime : CALLERS_RUNTIME;
    REAL(runtime, GOMP_atomic_end)();
    lock_released((uintptr_t)runtime->GOMP_atomic_start);
}

/* Only a lock that is not free is timed. */
#define LOCK_FUNCTIONS(set, test, unset)                                                                      \
    WRAPPER(void, set, "OMP_3.0", (void *lock)) {                                                             \
        const struct runtime *runtime = CALLERS_RUNTIME;                                                      \
        if (is_watched(runtime) && ((int (*)(void *))runtime->test)(lock)) return lock_taken((uintptr_t)lock); \
        ACQUIRE(runtime, LOCK, lock, REAL(runtime, set)(lock));                                               \
    }                                                                                                         \
    WRAPPER(void, unset, "OMP_3.0", (void *lock)) {                                                           \
        REAL(CALLERS_RUNTIME, unset)(lock);                                                                   \
        lock_released((uintptr_t)lock);                                                                       \
    }

#define BY_HAND(name)
#include "sources/openmp/gomp.def"
