/* TAU's user events, with those that it derives from the open timers and from memory. */
#include <malloc.h>
#include <stdio.h>
#include <string.h>

#include "TAU.h"
#include "compat/tau/api.h"
#include "core/lock.h"
#include "core/lookup.h"
#include "core/memory.h"
#include "core/probe.h"
#include "core/process.h"
#include "core/registry.h"

stint_event *tau_named_event(const char *name, size_t length) {
    static struct lookup named;
    const struct entry *entry = lookup_find(&named, name, length);
    if (LIKELY(entry)) return entry->value;
    if (!lock()) return NULL;
    char *whole = memory_text(name, length);
    stint_event *event = whole && process_open() ? registry_add_event(whole, 0) : NULL;
    if (event) lookup_add(&named, name, length, event);
    memory_free(whole);
    unlock();
    return event;
}

void *stint_tau_event(const char *name) { return name ? tau_named_event(name, strlen(name)) : NULL; }

void stint_tau_trigger(void *event, double value) {
    if (LIKELY(event)) lane_trigger(&stint_rt_lane, event, value);
}

void stint_tau_set_event_name(void *event, const char *name) {
    if (event) stint_event_set_name(event, name);
}

void stint_tau_keep_context(void *event, int on) {
    if (event) STORE(((stint_event *)event)->without_context, !on);
}

/* Returns "event : outer => inner". */
static char *name_in_context(const stint_event *event, const struct node *n) {
    char *outer = n->up->id ? name_in_context(event, n->up) : memory_string(event->name);
    char *name = outer ? memory_format("%s %s %s", outer, n->up->id ? "=>" : ":", registry_timer(n->id)->full_name) : NULL;
    memory_free(outer);
    return name;
}

struct context {
    const stint_event *event;
    const struct node *path;
};

static stint_event *in_context(struct context context) {
    static struct lookup known;
    const struct entry *entry = lookup_find(&known, &context, sizeof context);
    if (LIKELY(entry)) return entry->value;
    if (!lock()) return NULL;
    char *name = name_in_context(context.event, context.path);
    stint_event *event = name ? registry_add_event(name, 0) : NULL;
    if (event) lookup_add(&known, &context, sizeof context, event);
    memory_free(name);
    unlock();
    return event;
}

void stint_tau_trigger_in_context(void *handle, double value) {
    const stint_event *event = handle;
    const struct stint_lane *lane = &stint_rt_lane;
    stint_tau_trigger(handle, value);
    if (event && !LOAD(event->without_context) && lane->root && lane->top != lane->root)
        stint_tau_trigger(in_context((struct context){event, lane_innermost(lane)}), value);
}

void stint_tau_track_heap(void) {
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
    struct mallinfo2 heap = mallinfo2();
    double bytes = (double)heap.uordblks + (double)heap.hblkhd;
#else
    struct mallinfo heap = mallinfo();
    double bytes = (double)(unsigned)heap.uordblks + (double)(unsigned)heap.hblkhd;
#endif
    TAU_TRIGGER_CONTEXT_EVENT("Heap Memory Used (KB)", bytes / 1024);
}

void stint_tau_track_footprint(void) {
    FILE *status = fopen("/proc/self/status", "re");
    if (!status) return;
    long size;
    for (char line[256]; fgets(line, sizeof line, status);) {
        if (sscanf(line, "VmRSS: %ld", &size) == 1) TAU_TRIGGER_CONTEXT_EVENT("Memory Footprint (VmRSS) (KB)", (double)size);
        if (sscanf(line, "VmHWM: %ld", &size) == 1) TAU_TRIGGER_CONTEXT_EVENT("Peak Memory Usage Resident Set Size (VmHWM) (KB)", (double)size);
    }
    fclose(status);
}
