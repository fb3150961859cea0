/* Times one call on a descriptor: as file I/O by file and size or, on a pipe, a socket or a device, as waiting. */
#ifndef STINT_FILES_CALL_H
#define STINT_FILES_CALL_H

#include "interpose/next.h"
#include "sources/files/table.h"
#include "unwind/leaf.h"

/* The headers rename some of these functions and define others, so a wrapper has the name only as its symbol. */
#define WRAPPER(type, function, parameters)                             \
    RUNTIME_API type wrap_##function parameters __asm__(#function);     \
    EARLY type wrap_##function parameters
#define REAL(function) NEXT_NAMED(wrap_##function, #function)

static const struct source files_source = {.observes = FILE_ACCESS};

/* Whether calls on files, and the others, are timed. */
extern bool files_are_wanted __attribute__((visibility("hidden"))), blocking_is_wanted __attribute__((visibility("hidden")));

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

#define BEGIN(timer) leaf_begin(&files_source, timer, CALLER)

static ALWAYS_INLINE bool is_open(const struct node *call) { return call && LIKELY(LOAD(open_leaf.node) == call); }

/* The slow path of the next. It returns null if the descriptor turns out to be no file. */
struct node *use_find(struct node *call, int fd, unsigned name, uint32_t class);

/* Class n has the sizes up to the nth power of 8 that no lower class has, as for messages. */
static ALWAYS_INLINE uint32_t class_of(uint64_t bytes) { return bytes <= 8 ? bytes > 0 : (uint32_t)(66 - __builtin_clzll(bytes - 1)) / 3; }

/* Ends an open call on a file. The descriptor is -1 if the name is certain. */
static ALWAYS_INLINE void end_on_file(struct node *call, int fd, unsigned name, uint64_t written, uint64_t read) {
    uint32_t class = class_of(written + read);
    struct node *use = lane_find(&own_tree->leaves, call, name << CLASS_BITS | class);
    if (!LIKELY(use) && !(use = use_find(call, fd, name, class))) return (void)leaf_end(call);
    STORE(use->calls, use->calls + 1);
    node_add_bytes(use, written, read);
    uint64_t length = leaf_end(call);
    STORE(use->span, use->span + 2 * length);
}

/* Takes what BEGIN has returned, and the bytes that went to and from the kernel. A count below 0 is a failure. */
static ALWAYS_INLINE void end_call(struct node *call, int fd, int64_t written, int64_t read) {
    unsigned name = descriptor_known(fd);
    if (!is_open(call) || name < UNNAMED) return (void)leaf_end(call);
    if (!LIKELY(name != UNNAMED)) name = descriptor_name(fd, NULL);
    end_on_file(call, fd, name, written > 0 ? (uint64_t)written : 0, read > 0 ? (uint64_t)read : 0);
}

/* Ends a call that has returned this descriptor, or -1, for a path. */
void end_open(struct node *call, int fd, const char *path);
/* Forgets a descriptor that is about to be closed, and returns its name for end_on_file. */
unsigned begin_close(struct node *call, int fd);

#endif
