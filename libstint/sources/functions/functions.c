/* The source functions, for -finstrument-functions: a timer for each function that the compiler reports. */
#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/ask.h"
#include "core/lock.h"
#include "core/lookup.h"
#include "core/memory.h"
#include "core/probe.h"
#include "core/process.h"
#include "core/registry.h"
#include "core/selection.h"
#include "core/source.h"
#include "sources/functions/handler.h"

/* internal/record/ledger knows these timers by their group, and shows no sampled row beside them. */
#define GROUP "FUNCTION"

struct symbol {
    uintptr_t address; /* in the file */
    const char *name;
};

/* A function that has been called. It may have no symbol. */
struct called {
    struct called *next;
    struct entry *entry;
};

/* A file is an executable or library that has instrumented functions. Its symbols outlast dlclose. */
struct file {
    struct file *next;
    const void *base; /* null while it is not loaded */
    struct symbol *symbols; /* by address */
    size_t count;
    struct called *called; /* since it was loaded */
    char path[];
};

static struct file *files;
static struct lookup timers; /* by address; a function that is not selected has a null one */

static void read_symbols(struct file *file, const char *shown) {
    static bool warned;
    const char *problem, *answer = ask("functions", file->path, &problem);
    if (!answer) return stint_rt_warn(&warned, "the functions of %s are named by their offsets: %s", shown, problem);
    size_t count = 0;
    for (const char *field = answer; *field; field = next_field(field)) count++;
    if (!(file->symbols = memory_new((count + 1) * sizeof *file->symbols))) return;
    for (const char *field = answer; *field; field = next_field(field)) {
        char *space;
        uintptr_t address = (uintptr_t)strtoull(field, &space, 16);
        file->symbols[file->count++] = (struct symbol){address, space + 1};
    }
}

static struct file *file_of(const struct link_map *map, const Dl_info *info) {
    char program[32];
    snprintf(program, sizeof program, "/proc/%d/exe", (int)getpid());
    const char *path = *map->l_name ? map->l_name : program;
    struct file *file = files;
    while (file && file->base != info->dli_fbase && (file->base || strcmp(file->path, path) != 0)) file = file->next;
    if (!file && (file = memory_new(sizeof *file + strlen(path) + 1))) {
        strcpy(file->path, path);
        read_symbols(file, info->dli_fname);
        file->next = files;
        PUBLISH(files, file);
    }
    if (file) STORE(file->base, info->dli_fbase);
    return file;
}

static int compare_addresses(const void *first, const void *second) {
    const struct symbol *a = first, *b = second;
    return (a->address > b->address) - (a->address < b->address);
}

static __attribute__((noinline, cold)) struct entry *add_function(const void *function) {
    Dl_info info = {.dli_fname = "[generated code]"};
    struct link_map *map = NULL;
    if (holds_lock()) return NULL;
    /* Before our lock, which a constructor that has the loader's may be waiting for. */
    if (!dladdr1(function, &info, (void **)&map, RTLD_DL_LINKMAP)) map = NULL;
    if (!process_lock()) return NULL;
    struct file *file = map ? file_of(map, &info) : NULL;
    struct symbol wanted = {.address = (uintptr_t)function - (map ? map->l_addr : 0)};
    struct symbol *symbol = file && file->count ? bsearch(&wanted, file->symbols, file->count, sizeof wanted, compare_addresses) : NULL;
    char by_offset[NAME_MAX + 32];
    snprintf(by_offset, sizeof by_offset, "%.*s+%#" PRIxPTR, NAME_MAX, basename(info.dli_fname), wanted.address);
    const char *name = symbol ? symbol->name : by_offset;
    stint_timer *timer = selection_allows(name) ? registry_add_timer(name, NULL, GROUP, false) : NULL;
    struct entry *entry = lookup_add(&timers, &function, sizeof function, timer);
    struct called *called = file && entry ? memory_new(sizeof *called) : NULL;
    if (called) *called = (struct called){file->called, entry}, file->called = called;
    unlock();
    return entry;
}

/* longjmp leaves functions without reporting it, and so does an exception in Clang's code.
 * Their timers would nest without end, so each thread keeps where on the stack its open functions are. */
struct activation {
    const void *frame;
    const void *caller; /* an inlined function has its host's, and its frame too */
    const void *site;   /* that reported it */
    stint_timer *timer;
    const struct node *node;
};

static __attribute__((noinline, cold)) void abandon_from(uint32_t first) {
    static bool warned;
    while (calls.count > first) {
        const struct activation a = calls.open[--calls.count];
        if (!(a.node->span & 1)) continue;
        if (first == calls.count)
            warn_about_timer(&warned, a.timer->id, "was left by longjmp or an exception, which the compiler does not report; some later calls may be shown under it");
        lane_stop(&stint_rt_lane, a.timer);
    }
}

/* Only equal frames prove anything, since a signal handler or a coroutine may have a stack of its own. */
static void abandon_overwritten(const struct activation *next) {
    const struct activation *open = calls.open;
    for (uint32_t i = calls.count; i > 0 && open[i - 1].frame <= next->frame; i--)
        if (open[i - 1].frame == next->frame && (open[i - 1].caller != next->caller || open[i - 1].site == next->site)) return abandon_from(i - 1);
}

static __attribute__((noinline, cold)) bool reserve_activations(void) {
    if (!lock()) return false;
    calls.open = memory_new(MAX_DEPTH * sizeof *calls.open);
    unlock();
    return calls.open != NULL;
}

RUNTIME_API void __cyg_profile_func_enter(void *function, void *caller) {
    const void *frame = __builtin_dwarf_cfa();
    if (!LIKELY(!calls.handler_frame) && handler_encloses(frame)) return;
    const struct entry *entry = lookup_find(&timers, &function, sizeof function);
    /* A handler is never added, and so is noticed each time. */
    if (!LIKELY(entry) && !handler_begins(function, frame, caller)) entry = add_function(function);
    if (!entry || !entry->value) return;
    struct stint_lane *lane = &stint_rt_lane;
    struct activation next = {frame, caller, __builtin_return_address(0), entry->value, NULL};
    abandon_overwritten(&next);
    next.node = lane_start(lane, next.timer);
    if (next.node == lane->top && calls.count < MAX_DEPTH && (LIKELY(calls.open) || reserve_activations()))
        calls.open[calls.count++] = next;
}

RUNTIME_API void __cyg_profile_func_exit(void *function, void *caller) {
    (void)caller;
    if (!LIKELY(!calls.handler_frame) && handler_encloses_return(function, __builtin_dwarf_cfa())) return;
    const struct entry *entry = lookup_find(&timers, &function, sizeof function);
    if (!LIKELY(entry) || !entry->value) return;
    struct stint_lane *lane = &stint_rt_lane;
    uint32_t own = lane->top == &empty_node ? 0 : calls.count; /* the deepest calls are not kept */
    while (own > 0 && calls.open[own - 1].timer != entry->value) own--;
    if (own > 0 && own < calls.count) abandon_from(own);
    if (own > 0) calls.count--;
    lane_stop(lane, entry->value);
}

static void forget_unloaded(void) {
    for (struct file *file = OBSERVE(files); file; file = file->next) {
        Dl_info info;
        const void *base = LOAD(file->base);
        if (!base || (dladdr(base, &info) && info.dli_fbase == base) || !lock()) continue;
        for (struct called *called; (called = file->called); memory_free(called)) {
            STORE(called->entry->size, RETIRED);
            file->called = called->next;
        }
        STORE(file->base, NULL);
        unlock();
    }
}

static void forget_activations(void) {
    struct activation *open = calls.open;
    calls.count = 0;
    calls.open = NULL;
    memory_free(open);
}

static const struct source functions = {
    .name = "functions",
    .thread_end = forget_activations,
    .after_fork = forget_activations,
    .after_dlclose = forget_unloaded,
};
REGISTER_SOURCE(functions);
