/* stint.h's functions that make, name and switch timers, events and counters. */
#include <stdio.h>
#include <string.h>

#include "core/groups.h"
#include "core/layout.h"
#include "core/lock.h"
#include "core/process.h"
#include "core/registry.h"

/* What a caller gets when memory has run out, or when it calls back in. They record nothing. */
static stint_timer null_timer = {.id = NO_KEY, .key = NO_KEY, .disabled = true, .allows_stray_stop = true, .name = "", .type = "", .group = "", .full_name = ""};
static stint_event null_event = {.id = NO_KEY, .name = ""};

static stint_timer *new_timer(const char *name, const char *type, const char *group, bool phase) {
    if (!process_lock()) return &null_timer;
    stint_timer *timer = registry_add_timer(name, type, group, phase);
    unlock();
    return timer ? timer : &null_timer;
}

stint_timer *stint_timer_new(const char *name) { return new_timer(name, NULL, NULL, false); }
stint_timer *stint_timer_new_in(const char *name, const char *type, const char *group) { return new_timer(name, type, group, false); }
stint_timer *stint_phase_new(const char *name) { return new_timer(name, NULL, NULL, true); }

static void relabel(stint_timer *timer, const char **label, const char *text) {
    if (timer == &null_timer || !process_lock()) return;
    registry_relabel_timer(timer, label, text);
    unlock();
}

void stint_timer_set_name(stint_timer *timer, const char *name) { relabel(timer, &timer->name, name); }
void stint_timer_set_type(stint_timer *timer, const char *type) { relabel(timer, &timer->type, type); }
void stint_timer_set_group(stint_timer *timer, const char *group) { relabel(timer, &timer->group, group); }

void stint_timer_set_group_id(stint_timer *timer, uint64_t id) {
    if (timer == &null_timer || !lock()) return;
    STORE(timer->group_id, id);
    group_apply_rules(timer);
    unlock();
}

const char *stint_timer_name(const stint_timer *timer) { return OBSERVE(timer->name); }
const char *stint_timer_type(const stint_timer *timer) { return OBSERVE(timer->type); }
const char *stint_timer_group(const stint_timer *timer) { return OBSERVE(timer->group); }
uint64_t stint_timer_group_id(const stint_timer *timer) { return LOAD(timer->group_id); }

stint_event *stint_event_new(const char *name) {
    if (!process_lock()) return &null_event;
    stint_event *event = registry_add_event(name, 0);
    unlock();
    return event ? event : &null_event;
}

void stint_event_set_name(stint_event *event, const char *name) {
    if (event == &null_event || !process_lock()) return;
    registry_rename_event(event, name);
    unlock();
}

const char *stint_event_name(const stint_event *event) { return OBSERVE(event->name); }

static bool is_machine_metric(const char *name) {
    for (const stint_event *c = registry_counter_after(0); c; c = registry_counter_after(c->id))
        if (c->counter_kind != OWN_COUNT && strcmp(c->name, name) == 0) return true;
    return strcmp(name, "TIME") == 0;
}

stint_counter *stint_counter_new(const char *name) {
    if (!process_lock()) return NULL;
    char own[256];
    name = or_unnamed(name ? name : "");
    snprintf(own, sizeof own, "%s (own)", name);
    stint_event *counter = registry_add_event(is_machine_metric(name) ? own : name, OWN_COUNT);
    unlock();
    return (stint_counter *)counter;
}

static void add_rule(const char *name, uint64_t id, bool disabled) {
    if (!lock()) return;
    group_add_rule(name, id, disabled);
    registry_apply_rules();
    unlock();
}

void stint_enable_group(const char *group) { add_rule(group_or_default(group), 0, false); }
void stint_disable_group(const char *group) { add_rule(group_or_default(group), 0, true); }
void stint_enable_group_id(uint64_t id) { add_rule("", id, false); }
void stint_disable_group_id(uint64_t id) { add_rule("", id, true); }
void stint_enable_all(void) { add_rule(NULL, 0, false); }
void stint_disable_all(void) { add_rule(NULL, 0, true); }
