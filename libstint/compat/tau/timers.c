/* TAU's timers, phases and groups. */
#include <string.h>

#include "TAU.h"
#include "compat/tau/api.h"
#include "core/groups.h"
#include "core/lock.h"
#include "core/lookup.h"
#include "core/memory.h"
#include "core/probe.h"
#include "core/process.h"
#include "core/registry.h"

/* Turns "TAU_USER1 | TAU_IO" into a list of groups. */
static const char *spell_group(char *name, size_t size, const char *spelled) {
    if (!spelled) return NULL;
    if (strcmp(spelled, "TAU_MESSAGE") == 0) return "MPI";
    size_t length = 0;
    for (; *spelled && length + 1 < size; spelled++)
        if (!strchr(" ()", *spelled)) name[length++] = *spelled;
    name[length] = '\0';
    return name;
}

void *stint_tau_timer(const char *name, const char *type, TauGroup_t group, const char *group_name, int kind, int number) {
    if (!process_lock()) return NULL;
    char spelled[256], *numbered = number > 0 ? memory_format("%s [%d]", name ? name : "", number) : NULL;
    const char *own_group = group_name_of(group); /* one from TAU_GET_PROFILE_GROUP */
    if (type) type += strspn(type, " ");
    stint_timer *timer = registry_add_timer(numbered ? numbered : name, type, own_group ? own_group : spell_group(spelled, sizeof spelled, group_name), kind == STINT_TAU_PHASE);
    if (timer && !own_group) {
        timer->has_mask = true;
        timer->mask = (uint32_t)group;
        group_apply_rules(timer);
    }
    memory_free(numbered);
    unlock();
    return timer;
}

void stint_tau_start(void *timer) {
    if (LIKELY(timer)) lane_start(&stint_rt_lane, timer);
}

void stint_tau_stop(void *timer) {
    if (LIKELY(timer)) lane_stop(&stint_rt_lane, timer);
}

void stint_tau_set_name(void *timer, const char *name) {
    if (timer) stint_timer_set_name(timer, name);
}

void stint_tau_set_type(void *timer, const char *type) {
    if (timer) stint_timer_set_type(timer, type);
}

void stint_tau_set_group_name(void *timer, const char *name) {
    if (timer) stint_timer_set_group(timer, name);
}

stint_timer *tau_innermost(int kind) {
    const struct stint_lane *lane = &stint_rt_lane;
    for (const struct node *n = lane->root ? lane_innermost(lane) : NULL; n != lane->root; n = n->up) {
        stint_timer *timer = registry_timer(n->id);
        if (!timer->ends_with_caller && (timer->phase || kind != STINT_TAU_PHASE)) return timer;
    }
    return NULL;
}

void stint_tau_stop_innermost(void) {
    if (!lock()) return;
    stint_timer *timer = tau_innermost(STINT_TAU_TIMER);
    unlock();
    stint_tau_stop(timer);
}

stint_timer *stint_tau_named_timer(const char *name, size_t length, int kind) {
    static struct lookup timers, phases;
    struct lookup *named = kind == STINT_TAU_PHASE ? &phases : &timers;
    const struct entry *entry = lookup_find(named, name, length);
    if (LIKELY(entry)) return entry->value;
    char *whole = memory_text(name, length);
    stint_timer *timer = whole ? stint_tau_timer(whole, NULL, TAU_USER, "TAU_USER", kind, 0) : NULL;
    memory_free(whole);
    if (!timer || !lock()) return timer;
    entry = lookup_add(named, name, length, timer);
    unlock();
    return entry ? entry->value : timer;
}

void stint_tau_start_named(const char *name, int kind) {
    if (name) stint_tau_start(stint_tau_named_timer(name, strlen(name), kind));
}

void stint_tau_stop_named(const char *name, int kind) {
    if (name) stint_tau_stop(stint_tau_named_timer(name, strlen(name), kind));
}

void *stint_tau_mapping(TauGroup_t key, void *timer) {
    static struct lookup mapped;
    struct entry *entry = lookup_find(&mapped, &key, sizeof key);
    if (!timer) return entry ? OBSERVE(entry->value) : NULL;
    if (!lock()) return timer;
    if ((entry = lookup_add(&mapped, &key, sizeof key, timer))) PUBLISH(entry->value, timer);
    unlock();
    return timer;
}

/* A series is one thread's timers name[0], name[1] and so on. Recursion stays in one. */
struct series {
    unsigned long next, depth;
    stint_timer *timer;
};

static struct series *own_series(const char *name, int kind) {
    static struct lookup all;
    if (!name || !(stint_rt_lane.root || thread_attach(&stint_rt_lane)) || !lock()) return NULL;
    char *key = memory_format("%p %d %s", (void *)stint_rt_lane.root, kind, name);
    struct entry *entry = key ? lookup_add(&all, key, strlen(key), NULL) : NULL;
    if (entry && !entry->value) entry->value = memory_new(sizeof(struct series));
    memory_free(key);
    unlock();
    return entry ? entry->value : NULL;
}

void stint_tau_start_numbered(const char *name, int kind) {
    struct series *series = own_series(name, kind);
    if (!series) return;
    if (series->depth++ == 0) {
        char *numbered = memory_format("%s[%lu]", name, series->next++);
        series->timer = numbered ? stint_tau_timer(numbered, NULL, TAU_USER, "TAU_USER", kind, 0) : NULL;
        memory_free(numbered);
    }
    stint_tau_start(series->timer);
}

void stint_tau_stop_numbered(const char *name, int kind) {
    struct series *series = own_series(name, kind);
    if (!series || series->depth == 0) return stint_tau_stop_named(name, kind); /* which warns */
    series->depth--;
    stint_tau_stop(series->timer);
}

/* The rest of the call is a child of its timer, so that no time is counted twice. Readers
 * take a name in TAU's spelling for a row that repeats its timer's time, and leave it out of sums. */
void stint_tau_parameter(long value, const char *key) {
    if (!key || !lock()) return;
    const stint_timer *caller = tau_innermost(STINT_TAU_TIMER);
    char *name = caller ? memory_format("%s [%s = %ld]", caller->full_name, key, value) : NULL;
    stint_timer *timer = name ? registry_add_timer(name, NULL, caller->group, false) : NULL;
    if (timer) timer->ends_with_caller = true;
    memory_free(name);
    unlock();
    if (timer && !lane_has_open(&stint_rt_lane, timer->id)) stint_tau_start(timer);
}

TauGroup_t stint_tau_group(const char *name) {
    uint64_t id = TAU_USER;
    if (!lock()) return id;
    group_intern(name, &id);
    unlock();
    return id;
}

void stint_tau_switch(int on) {
    if (!lock()) return;
    group_switch_everything(on);
    registry_apply_rules();
    unlock();
}

void stint_tau_switch_group_name(const char *name, int on) {
    if (name)
        (on ? stint_enable_group : stint_disable_group)(name);
    else
        (on ? stint_enable_all : stint_disable_all)();
}

void stint_tau_switch_group(TauGroup_t group, int on) {
    if (group != (uint32_t)group) return (on ? stint_enable_group_id : stint_disable_group_id)(group);
    if (!lock()) return;
    group_switch_bits((uint32_t)group, on);
    registry_apply_rules();
    unlock();
    if (group & TAU_MESSAGE) stint_tau_switch_group_name("MPI", on);
}
