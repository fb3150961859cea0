/* Timers and events: their ids and names. Nothing here is ever freed, so that
 * a handle, or a name that was returned, stays good in any thread. */
#include "core/registry.h"

#include <string.h>

#include "core/groups.h"
#include "core/ledger.h"
#include "core/lock.h"
#include "core/lookup.h"
#include "core/memory.h"
#include "core/selection.h"
#include "core/source.h"
#include "core/warning.h"

static struct named {
    stint_timer *timer;
    stint_event *event;
} *entries;
static uint32_t entry_count = 1, entry_capacity; /* id 0 is a lane's root */
static uint32_t last_counter;
static struct lookup by_labels, strings;

uint32_t registry_size(void) { return entry_count; }
stint_timer *registry_timer(uint32_t id) { return id ? entries[id].timer : NULL; }
stint_event *registry_event(uint32_t id) { return id ? entries[id].event : NULL; }

static const char *intern(const char *text) {
    if (!text) text = "";
    const struct entry *entry = lookup_add(&strings, text, strlen(text) + 1, NULL);
    return entry ? entry->key : "";
}

/* What tells one timer or event from another. The strings are interned, and an event has no group. */
struct labels {
    const char *name, *type, *group;
    uintptr_t kind;
};

static struct labels timer_labels(const stint_timer *timer) { return (struct labels){timer->name, timer->type, timer->group, timer->phase}; }
static struct labels event_labels(const stint_event *event) { return (struct labels){.name = event->name, .kind = event->counter_kind}; }

static void *find(struct labels labels) {
    const struct entry *entry = lookup_find(&by_labels, &labels, sizeof labels);
    return entry ? entry->value : NULL;
}

/* Two objects may come to share their labels, and then only the earlier is found. One without a name never is. */
static void list(struct labels labels, void *object) {
    struct entry *entry = *labels.name ? lookup_add(&by_labels, &labels, sizeof labels, object) : NULL;
    if (entry && !entry->value) entry->value = object;
}

static void unlist(struct labels labels, const void *object) {
    struct entry *entry = lookup_find(&by_labels, &labels, sizeof labels);
    if (entry && entry->value == object) entry->value = NULL;
}

/* Returns a copy of the object, under the next id. */
static void *add_entry(const void *object, size_t size) {
    if (entry_count >= entry_capacity) {
        uint32_t capacity = 2 * entry_capacity + 64;
        struct named *grown = memory_grow(entries, capacity * sizeof *grown);
        if (!grown) return NULL;
        entries = grown;
        entry_capacity = capacity;
    }
    void *copy = memory_new(size);
    if (!copy) return NULL;
    entries[entry_count++] = (struct named){0};
    return memcpy(copy, object, size);
}

static const char *full_name(const stint_timer *timer) {
    const char *name = or_unnamed(timer->name);
    char *joined = *timer->type ? memory_format("%s %s", name, timer->type) : NULL;
    if (!joined) return name;
    name = intern(joined);
    memory_free(joined);
    return name;
}

static void record_timer(const stint_timer *timer) {
    ledger_write_text(KIND_TIMER, timer->id, timer->phase ? TIMER_IS_PHASE : 0, timer->full_name, timer->group);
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
    timer->full_name = full_name(timer);
    list(timer_labels(timer), timer);
    timer->unselected = !selection_allows(timer->name);
    group_apply_rules(timer);
    record_timer(timer);
}

stint_timer *registry_add_timer(const char *name, const char *type, const char *group, bool phase) {
    stint_timer wanted = {.id = entry_count, .phase = phase, .name = intern(name), .type = intern(type)};
    if (!(wanted.group = group_intern(group, &wanted.group_id))) return NULL;
    stint_timer *known = find(timer_labels(&wanted)), *timer = known ? known : add_entry(&wanted, sizeof wanted);
    if (timer && !known) publish_timer(entries[timer->id].timer = timer);
    return timer;
}

void registry_relabel_timer(stint_timer *timer, const char **label, const char *text) {
    uint64_t group_id = timer->group_id;
    text = label == &timer->group ? group_intern(text, &group_id) : intern(text);
    if (!text || (text == *label && group_id == timer->group_id)) return;
    unlist(timer_labels(timer), timer);
    PUBLISH(*label, text);
    STORE(timer->group_id, group_id);
    publish_timer(timer);
}

void registry_apply_rules(void) {
    for (uint32_t id = 1; id < entry_count; id++)
        if (entries[id].timer) group_apply_rules(entries[id].timer);
}

void registry_begin_counting(void) {
    STORE(sources_are_counting, true);
    registry_apply_rules();
}

void warn_about_timer(bool *once, uint32_t id, const char *problem) {
    if (LOAD(*once) || !lock()) return;
    if (is_first_warning(once)) warning_write("timer \"%.200s\" %s", registry_timer(id)->full_name, problem);
    unlock();
}

static void publish_event(stint_event *event) {
    list(event_labels(event), event);
    record_event(event);
}

stint_event *registry_add_event(const char *name, uint32_t counter_kind) {
    stint_event wanted = {.id = entry_count, .counter_kind = counter_kind, .name = intern(name)};
    stint_event *known = find(event_labels(&wanted)), *event = known ? known : add_entry(&wanted, sizeof wanted);
    if (event && !known) publish_event(entries[event->id].event = event);
    if (event && counter_kind && event->id > last_counter) last_counter = event->id;
    return event;
}

const stint_event *registry_counter_after(uint32_t id) {
    while (++id <= last_counter)
        if (entries[id].event && entries[id].event->counter_kind) return entries[id].event;
    return NULL;
}

void registry_rename_event(stint_event *event, const char *name) {
    if ((name = intern(name)) == event->name) return;
    unlist(event_labels(event), event);
    PUBLISH(event->name, name);
    publish_event(event);
}
