/* A source is one kind of thing to observe. It registers a descriptor, and core knows it by nothing else.
 * Other code that needs a hook registers one too.
 *
 * While a thread is inside a source, the activities that the source hides are not recorded on that
 * thread. So a library's calls of itself and of the C library count once, as the outermost call. */
#ifndef STINT_CORE_SOURCE_H
#define STINT_CORE_SOURCE_H

#include "core/lane.h"

enum activity {
    COMPUTING = 1 << 0,     /* running on a CPU */
    COMMUNICATING = 1 << 1, /* with other ranks */
    COORDINATING = 1 << 2,  /* sharing work among threads */
    WAITING = 1 << 3,
    FILE_ACCESS = 1 << 4,
    ALLOCATING = 1 << 5,
};

#define EVERYTHING UINT32_MAX

struct sigaction;

/* Any hook may be null. The sources are called in no promised order. */
struct source {
    const char *name;  /* of its folder */
    uint32_t observes; /* an activity: the source records nothing while that is hidden */
    uint32_t hides;    /* while a thread is inside it */

    /* When it starts. load runs once in each program, before main and before the first new thread. The C library
     * may be called earlier still, so wrappers pass calls on until then. open runs at the first measurement,
     * with the lock and a ledger, and again in each forked child that measures. */
    void (*load)(void);
    void (*open)(void);
    /* Offers a value for a variable that the environment lacks, or null. It has the lock and a ledger. */
    const char *(*setting)(const char *variable);

    /* These run in the thread concerned. thread_begin needs threads_follow, and is skipped where the source is hidden.
     * lane_open runs at the thread's first measurement, with the lock. thread_end may run twice, or with neither before it. */
    void (*thread_begin)(uint32_t number, size_t stack_size);
    void (*lane_open)(void);
    void (*thread_end)(void);
    /* A timer has started on a call path for the first time. */
    void (*new_path)(const struct node *node);
    /* The program discards what the thread has measured so far. */
    void (*purge)(void);

    /* The thread has slept for so many nanoseconds, until a deadline on some clock. */
    void (*after_sleep)(uint64_t deadline, uint64_t length);
    /* The thread is about to call longjmp, perhaps from a signal handler. */
    void (*before_jump)(void);
    /* The thread is about to install a seccomp filter: this struct sock_fprog, or with null the strict mode. */
    void (*before_sandbox)(const void *filter);

    /* Runs in the child, which has the lock and no ledger. */
    void (*after_fork)(void);
    /* These three must be safe after vfork. The first two precede exec and posix_spawn, and the last follows if
     * that returns. With search, the file is looked for in PATH. */
    void (*before_program)(const char *file, bool search);
    void (*before_exec)(void);
    void (*after_exec)(void);
    /* Another library may now take the addresses of the one that was closed. */
    void (*after_dlclose)(void);
    /* The process exits or calls exec. This has the lock and a ledger. */
    void (*end)(void);

    /* These run only while samples are taken, and may do so in a signal handler. The first follows each change to a signal's action. It
     * also runs for every signal at the start, and just before a sandbox closes. The second may correct what the program is told. */
    void (*action_set)(int number);
    void (*action_shown)(int number, struct sigaction *action);

    /* A stack has been added to the thread's tree, for so many nanoseconds. It runs in a signal handler. */
    void (*on_sample)(struct frame *end, uint64_t ready);

    /* An allocator has taken a block, or is about to give one back, without malloc. The frame is that of the function which tells of it. */
    void (*on_allocate)(void *block, size_t size, const void *frame);
    void (*on_release)(void *block);

    /* These run only if sources_are_counting. charge gives the counts since the last call to the thread's innermost timer.
     * The other two enclose stint's own work, which counts for no timer. A signal handler calls them, so they call no other library. */
    void (*charge)(void);
    void (*begin_overhead)(void);
    void (*end_overhead)(void);
};

/* The linker gathers the descriptors, so they are known before any constructor has run. */
#define REGISTER_SOURCE(descriptor) \
    static const struct source *const registered_##descriptor __attribute__((used, section("stint_sources"))) = &descriptor

extern const struct source *const __start_stint_sources[] __attribute__((visibility("hidden")));
extern const struct source *const __stop_stint_sources[] __attribute__((visibility("hidden")));

#define FOR_EACH_SOURCE(s) for (const struct source *const *s = __start_stint_sources; s < __stop_stint_sources; s++)
#define CALL_SOURCES(hook, ...)                                    \
    do {                                                           \
        FOR_EACH_SOURCE(each_)                                     \
            if ((*each_)->hook) (*each_)->hook(__VA_ARGS__);       \
    } while (0)

static inline bool source_is_hidden(const struct source *source) { return stint_rt_lane.hidden & source->observes; }

/* Hides activities on this thread, and returns what unhide needs. The fences are for signal handlers. */
static inline uint32_t hide(uint32_t activities) {
    uint32_t outer = stint_rt_lane.hidden;
    stint_rt_lane.hidden = outer | activities;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return outer;
}

static inline void unhide(uint32_t outer) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    stint_rt_lane.hidden = outer;
}

/* For the load hook of an optional source, by its name in `stint run --without`. It is true only where samples are wanted too. */
bool source_is_wanted(const char *name);

/* Returns the first value that a source offers for the variable, or null. Needs the lock and a ledger. */
const char *sources_setting(const char *variable);

/* Some source reads counters at every start and stop. registry_begin_counting sets this. */
extern bool sources_are_counting;

/* Every start and stop goes into a trace, as trace.h explains. */
RUNTIME_API extern bool stint_rt_tracing;
static inline bool is_tracing(void) { return !LIKELY(!LOAD(stint_rt_tracing)); }

/* Does nothing unless the lane is the calling thread's. */
static inline void sources_charge(const struct stint_lane *lane) {
    if (LOAD(sources_are_counting) && lane == &stint_rt_lane) CALL_SOURCES(charge);
}

void sources_begin_overhead(void);
void sources_end_overhead(void);

#endif
