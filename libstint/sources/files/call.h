/* Times one call on a descriptor: as file I/O by file and size or, on a pipe, a socket or a device, as waiting. */
#ifndef STINT_FILES_CALL_H
#define STINT_FILES_CALL_H

#include "interpose/next.h"
#include "sources/files/table.h"
#include "unwind/leaf.h"

/* The headers rename some of these functions and define others, so a wrapper has the name only as its symbol. */
#define DECLARED(type, function, parameters) RUNTIME_API type wrap_##function parameters __asm__(#function)
#define WRAPPER(type, function, parameters) \
    DECLARED(type, function, parameters);   \
    EARLY type wrap_##function parameters
#define REAL(function) NEXT_NAMED(wrap_##function, #function)

static const struct source files_source = {.observes = FILE_ACCESS};

/* Whether calls on files, and the others, are timed. */
extern bool files_are_wanted __attribute__((visibility("hidden"))), blocking_is_wanted __attribute__((visibility("hidden")));

/* So many calls pass untimed, unless the process gets a ledger before. */
extern uint32_t calls_to_spare __attribute__((visibility("hidden")));

/* A function's timers, by what the descriptor is. */
#define TIMERS(function)                                                                                                      \
    static struct leaf_timer function##_timers[] = {                                                                          \
        {.name = #function "() (pipe)", .group = WAIT_GROUP}, {.name = #function "() (socket)", .group = WAIT_GROUP},         \
        {.name = #function "() (device)", .group = WAIT_GROUP}, {.name = #function "()", .group = "IO"},                      \
    }

static ALWAYS_INLINE bool is_watched(void) { return (LOAD(files_are_wanted) || LOAD(blocking_is_wanted)) && !source_is_hidden(&files_source) && own_tree; }

/* Returns null if calls on the descriptor are not timed. */
static ALWAYS_INLINE struct leaf_timer *timer_for(struct leaf_timer *timers, int fd) {
    if (!is_watched()) return NULL;
    unsigned what = descriptor_known(fd);
    if (!LIKELY(what != UNKNOWN)) what = descriptor_examine(fd);
    if (what >= UNNAMED) return LOAD(files_are_wanted) ? &timers[UNNAMED - PIPE] : NULL;
    return what >= PIPE && LOAD(blocking_is_wanted) ? &timers[what - PIPE] : NULL;
}

/* The rest is not inlined, since a hundred copies would take longer to compile than the whole runtime. */

/* As leaf_begin. The timer may be null. */
struct node *call_begin(struct leaf_timer *timer, struct caller caller);
/* As leaf_count. */
void call_count(struct leaf_timer *timer, struct caller caller);
/* These take what call_begin has returned. The first also takes the bytes that went to and from the kernel, where a failure is below 0. */
void call_end(struct node *call, int fd, int64_t written, int64_t read);
/* It ends a call that has returned this descriptor, or -1, for a path. */
void call_end_open(struct node *call, int fd, const char *path);
/* The first forgets a descriptor that is about to be closed, and returns the name that the second takes. */
unsigned call_prepare_close(struct node *call, int fd);
void call_end_close(struct node *call, unsigned name, int64_t written);

void calls_after_fork(void);

#endif
