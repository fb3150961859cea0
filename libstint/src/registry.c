/* Timers and events: their ids and names. Nothing here is ever freed, so that
 * a handle, or a name that was returned, stays good in any thread. */
#include "lookup.h"

/* What a caller gets when memory has run out, or when it calls back in. They record nothing. */
static stint_timer inert_timer = {.id = NO_KEY, .key = NO_KEY, .disabled = true, .excused = true, .name = "", .type = "", .group = "", .listed = ""};
static stint_event inert_event = {.id = NO_KEY, .name = ""};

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

static const char *listed_name(const stint_timer *timer) {
    const char *name = or_unnamed(timer->name);
    char *joined = *timer->type ? memory_format("%s %s", name, timer->type) : NULL;
    if (!joined) return name;
    name = intern(joined);
    memory_free(joined);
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
    list(timer_labels(timer), timer);
    timer->unselected = !selection_allows(timer->name);
    group_apply_rules(timer);
    record_timer(timer);
}

stint_timer *registry_add_timer(const char *name, const char *type, const char *group, bool phase) {
    if (!process_open()) return NULL; /* first, as it may take ids */
    stint_timer wanted = {.id = entry_count, .phase = phase, .name = intern(name), .type = intern(type)};
    if (!(wanted.group = group_intern(group, &wanted.group_id))) return NULL;
    stint_timer *known = find(timer_labels(&wanted)), *timer = known ? known : add_entry(&wanted, sizeof wanted);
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

static void relabel(stint_timer *timer, const char **label, const char *text) {
    if (timer == &inert_timer || !lock()) return;
    uint64_t group_id = timer->group_id;
    text = label == &timer->group ? group_intern(text, &group_id) : intern(text);
    if (text && (text != *label || group_id != timer->group_id) && process_open()) {
        unlist(timer_labels(timer), timer);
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

stint_event *stint_event_new(const char *name) {
    if (!lock()) return &inert_event;
    stint_event *event = process_open() ? registry_add_event(name, 0) : NULL;
    unlock();
    return event ? event : &inert_event;
}

void stint_event_set_name(stint_event *event, const char *name) {
    if (event == &inert_event || !lock()) return;
    if ((name = intern(name)) != event->name && process_open()) {
        unlist(event_labels(event), event);
        PUBLISH(event->name, name);
        publish_event(event);
    }
    unlock();
}

const char *stint_event_name(const stint_event *event) { return OBSERVE(event->name); }
