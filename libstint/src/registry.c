/* Timers and events: their ids and names. Nothing here is ever freed, so that
 * a handle, or a name that was returned, stays good in any thread. */
#include "runtime.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* What a caller gets when memory has run out, or when it calls back in. They record nothing. */
static stint_timer inert_timer = {.id = NO_KEY, .key = NO_KEY, .disabled = true, .excused = true, .name = "", .type = "", .group = "", .listed = ""};
static stint_event inert_event = {.id = NO_KEY, .name = ""};

static struct named {
    stint_timer *timer;
    stint_event *event;
} *entries;
static uint32_t entry_count = 1, entry_capacity; /* id 0 is a lane's root */
static uint32_t last_counter;
static void *timers_by_name, *events_by_name, *strings;

uint32_t registry_size(void) { return entry_count; }
stint_timer *registry_timer(uint32_t id) { return id ? entries[id].timer : NULL; }
stint_event *registry_event(uint32_t id) { return id ? entries[id].event : NULL; }

static int compare_strings(const void *a, const void *b) { return strcmp(a, b); }

static const char *intern(const char *text) {
    text = text ? text : "";
    char **known = tfind(text, &strings, compare_strings), *copy;
    if (known) return *known;
    if ((copy = strdup(text)) && tsearch(copy, &strings, compare_strings)) return copy;
    free(copy);
    return "";
}

static int compare_timers(const void *first, const void *second) {
    const stint_timer *a = first, *b = second;
    int order = strcmp(a->name, b->name);
    if (!order) order = strcmp(a->type, b->type);
    if (!order) order = strcmp(a->group, b->group);
    return order ? order : a->phase - b->phase;
}

static int compare_events(const void *first, const void *second) {
    const stint_event *a = first, *b = second;
    return a->counter_kind == b->counter_kind ? strcmp(a->name, b->name) : (int)a->counter_kind - (int)b->counter_kind;
}

/* Returns a copy of the object, under the next id. */
static void *add_entry(const void *object, size_t size) {
    if (entry_count >= entry_capacity) {
        uint32_t capacity = 2 * entry_capacity + 64;
        struct named *grown = realloc(entries, capacity * sizeof *grown);
        if (!grown) return NULL;
        entries = grown;
        entry_capacity = capacity;
    }
    void *copy = malloc(size);
    if (!copy) return NULL;
    entries[entry_count++] = (struct named){0};
    return memcpy(copy, object, size);
}

static const char *listed_name(const stint_timer *timer) {
    char *joined;
    const char *name = or_unnamed(timer->name);
    if (!*timer->type || asprintf(&joined, "%s %s", name, timer->type) < 0) return name;
    name = intern(joined);
    free(joined);
    return name;
}

static void record_timer(const stint_timer *timer) {
    ledger_write_text(KIND_TIMER, timer->id, timer->phase ? TIMER_IS_PHASE : 0, timer->listed, timer->group);
}

static void record_event(const stint_event *event) {
    ledger_write_text(KIND_EVENT, event->id, event->counter_kind, or_unnamed(event->name), NULL);
}

void registry_replay(void) {
    for (uint32_t id = 1; id < entry_count; id++) {
        if (entries[id].timer) record_timer(entries[id].timer);
        if (entries[id].event) record_event(entries[id].event);
    }
}

static void publish_timer(stint_timer *timer) {
    timer->listed = listed_name(timer);
    if (*timer->name) tsearch(timer, &timers_by_name, compare_timers);
    timer->unselected = !selection_allows(timer->name);
    group_apply_rules(timer);
    record_timer(timer);
}

stint_timer *registry_add_timer(const char *name, const char *type, const char *group, bool phase) {
    if (!process_open()) return NULL; /* first, as it may take ids */
    stint_timer wanted = {.id = entry_count, .phase = phase, .name = intern(name), .type = intern(type)};
    if (!(wanted.group = group_intern(group, &wanted.group_id))) return NULL;
    stint_timer **known = tfind(&wanted, &timers_by_name, compare_timers), *timer = known ? *known : add_entry(&wanted, sizeof wanted);
    if (timer && !known) publish_timer(entries[timer->id].timer = timer);
    return timer;
}

static stint_timer *new_timer(const char *name, const char *type, const char *group, bool phase) {
    if (!lock()) return &inert_timer;
    stint_timer *timer = registry_add_timer(name, type, group, phase);
    unlock();
    return timer ? timer : &inert_timer;
}

stint_timer *stint_timer_new(const char *name) { return new_timer(name, NULL, NULL, false); }
stint_timer *stint_timer_new_in(const char *name, const char *type, const char *group) { return new_timer(name, type, group, false); }
stint_timer *stint_phase_new(const char *name) { return new_timer(name, NULL, NULL, true); }

/* Two objects may have come to share a name, and only one of them is in the tree. */
static void unlist(const void *object, void **tree, int (*compare)(const void *, const void *)) {
    void **found = tfind(object, tree, compare);
    if (found && *found == object) tdelete(object, tree, compare);
}

static void relabel(stint_timer *timer, const char **label, const char *text) {
    if (timer == &inert_timer || !lock()) return;
    uint64_t group_id = timer->group_id;
    text = label == &timer->group ? group_intern(text, &group_id) : intern(text);
    if (text && (text != *label || group_id != timer->group_id) && process_open()) {
        unlist(timer, &timers_by_name, compare_timers);
        PUBLISH(*label, text);
        STORE(timer->group_id, group_id);
        publish_timer(timer);
    }
    unlock();
}

void stint_timer_set_name(stint_timer *timer, const char *name) { relabel(timer, &timer->name, name); }
void stint_timer_set_type(stint_timer *timer, const char *type) { relabel(timer, &timer->type, type); }
void stint_timer_set_group(stint_timer *timer, const char *group) { relabel(timer, &timer->group, group); }

void stint_timer_set_group_id(stint_timer *timer, uint64_t id) {
    if (timer == &inert_timer || !lock()) return;
    STORE(timer->group_id, id);
    group_apply_rules(timer);
    unlock();
}

const char *stint_timer_name(const stint_timer *timer) { return OBSERVE(timer->name); }
const char *stint_timer_type(const stint_timer *timer) { return OBSERVE(timer->type); }
const char *stint_timer_group(const stint_timer *timer) { return OBSERVE(timer->group); }
uint64_t stint_timer_group_id(const stint_timer *timer) { return LOAD(timer->group_id); }

static void publish_event(stint_event *event) {
    if (*event->name) tsearch(event, &events_by_name, compare_events);
    record_event(event);
}

stint_event *registry_add_event(const char *name, uint32_t counter_kind) {
    stint_event wanted = {.id = entry_count, .counter_kind = counter_kind, .name = intern(name)};
    stint_event **known = tfind(&wanted, &events_by_name, compare_events), *event = known ? *known : add_entry(&wanted, sizeof wanted);
    if (event && !known) publish_event(entries[event->id].event = event);
    if (event && counter_kind && event->id > last_counter) last_counter = event->id;
    return event;
}

const stint_event *registry_counter_after(uint32_t id) {
    while (++id <= last_counter)
        if (entries[id].event && entries[id].event->counter_kind) return entries[id].event;
    return NULL;
}

stint_event *stint_event_new(const char *name) {
    if (!lock()) return &inert_event;
    stint_event *event = process_open() ? registry_add_event(name, 0) : NULL;
    unlock();
    return event ? event : &inert_event;
}

void stint_event_set_name(stint_event *event, const char *name) {
    if (event == &inert_event || !lock()) return;
    if ((name = intern(name)) != event->name && process_open()) {
        unlist(event, &events_by_name, compare_events);
        PUBLISH(event->name, name);
        publish_event(event);
    }
    unlock();
}

const char *stint_event_name(const stint_event *event) { return OBSERVE(event->name); }
