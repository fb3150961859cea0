/* What the calling thread does in a team, whichever runtime tells of it. */
#ifndef STINT_OPENMP_TEAM_H
#define STINT_OPENMP_TEAM_H

#include "unwind/callers.h"

struct runtime;

/* The parallel regions that one thread opens on one call path. All their threads read it at each
 * start, so it is written only when it changes: a cache line that moves would cost more than all the rest. */
struct team {
    void *first_word; /* of the data, which GOMP_parallel_reductions reads */
    void (*body)(void *);
    void *data;
    const struct runtime *runtime;
    const void *opener;       /* that thread's own_part */
    stint_timer *member;      /* the workers' timer, which is named after the opener's node; null if the region is not timed */
    const struct team *outer; /* the one that its opener is in, or null */
    const struct team *outermost;
    uint32_t bodies_noted;
};

/* Threads wait for each other in the first three, and may run tasks meanwhile. They wait for a lock in the rest. */
enum wait_kind { NOT_WAITING, LAST_BARRIER, BARRIER, TASKWAIT, CRITICAL, ATOMIC, ORDERED, LOCK, WAIT_KINDS };

enum { FOR_THE_TEAM = 1, MAX_HELD = 4 };

/* What other threads' signal handlers see of a thread. These are reused but never freed. */
struct presence {
    struct presence *next;
    bool taken;
    const struct team *outermost;
    uintptr_t awaited; /* 0 while it works, FOR_THE_TEAM, or a lock */
    char own_cache_line[40];
};

struct part {
    const struct team *team; /* the innermost, or null */
    struct presence *presence;
    struct node *work; /* a worker's node for its latest region */
    enum wait_kind waits;
    struct timing wait;
    uint32_t tasks;           /* how many it is inside of */
    uintptr_t held[MAX_HELD]; /* some of its locks, and zeros */
};

extern THREAD_LOCAL struct part own_part;
extern struct presence *presences;

/* The opener calls these two around the whole region. The first returns null if it is not timed, and then the second is left out. */
struct team *team_open(struct caller caller);
void team_close(const struct team *team);
/* The function that opens a region may have left the stack, by jumping to the runtime. Its body still tells which it was. */
void team_note_body(struct team *team, const void *body);
/* A worker is in a team, which may be null, until it joins the next: no runtime says in time that a region has ended. */
void team_join(const struct team *team);

/* Reports whether the wait is timed. Without a frame in the caller, it hangs from the open timer. */
bool wait_begin(enum wait_kind kind, uintptr_t awaited, struct caller caller);
/* Ends the thread's wait, if it has one. */
void wait_end(void);
/* A task is work, wherever it runs. The first returns what the second needs to go on with the wait, or 0. */
uintptr_t wait_suspend(void);
void wait_resume(uintptr_t suspended);

/* Recursive tasks have ever new stacks, which would be too many to keep. */
static inline struct caller unless_in_task(struct caller caller) { return own_part.tasks ? (struct caller){0} : caller; }

void lock_taken(uintptr_t lock);
void lock_released(uintptr_t lock);

void teams_end_thread(void);
void teams_after_fork(void);

#endif
