#include "core/groups.h"

#include <string.h>

#include "core/clock.h"
#include "core/memory.h"
#include "core/source.h"

/* Above the ids that programs choose, which are 32-bit masks. */
#define FIRST_GROUP_ID (UINT64_C(1) << 32)

struct rule {
    uint64_t age; /* the latest rule that matches a timer decides; 0 for none */
    bool disabled;
};

/* A group has a name and an id, or is only an id that some rule mentions. */
struct group {
    struct group *next;
    struct rule by_name, by_id;
    uint64_t id;
    char name[];
};

static struct group *groups;
static struct rule for_all, by_bit[32];
static bool switched_off; /* whatever the rules say */
static uint64_t rule_count, next_id = FIRST_GROUP_ID;

static struct group *find_or_add(const char *name, uint64_t id) {
    struct group *group = groups;
    while (group && (*name ? strcmp(group->name, name) != 0 : group->id != id)) group = group->next;
    if (!group && (group = memory_new(sizeof *group + strlen(name) + 1))) {
        strcpy(group->name, name);
        group->id = *name ? next_id++ : id;
        group->next = groups;
        groups = group;
    }
    return group;
}

const char *group_or_default(const char *name) { return name && *name ? name : "TAU_USER"; }

const char *group_intern(const char *name, uint64_t *id) {
    struct group *group = find_or_add(group_or_default(name), 0);
    if (!group) return NULL;
    *id = group->id;
    return group->name;
}

const char *group_name_of(uint64_t id) {
    for (const struct group *group = groups; group; group = group->next)
        if (group->id == id && *group->name) return group->name;
    return NULL;
}

static struct rule later(struct rule a, struct rule b) { return a.age > b.age ? a : b; }

/* A timer with a mask runs while any of its bits is on. */
static bool has_no_bit_on(uint32_t mask, struct rule otherwise) {
    for (; mask; mask &= mask - 1)
        if (!later(by_bit[__builtin_ctz(mask)], otherwise).disabled) return false;
    return true;
}

void group_apply_rules(stint_timer *timer) {
    struct rule latest = for_all;
    for (struct group *group = groups; group; group = group->next) {
        if (group->name == timer->group) latest = later(latest, group->by_name);
        if (group->id == timer->group_id) latest = later(latest, group->by_id);
    }
    if (timer->has_mask) latest.disabled = has_no_bit_on(timer->mask, latest);
    latest.disabled |= switched_off || timer->unselected;
    if (latest.disabled) STORE(timer->allows_stray_stop, true);
    STORE(timer->disabled, latest.disabled);
    STORE(timer->key, latest.disabled || LOAD(sources_are_counting) || is_tracing() || !clock_is_counter ? NO_KEY : timer->id);
}

void group_add_rule(const char *name, uint64_t id, bool disabled) {
    struct rule rule = {++rule_count, disabled};
    struct group *group = name ? find_or_add(name, id) : NULL;
    if (!name) for_all = rule;
    if (group) *(*name ? &group->by_name : &group->by_id) = rule;
}

void group_switch_bits(uint32_t mask, bool on) {
    for (rule_count++; mask; mask &= mask - 1) by_bit[__builtin_ctz(mask)] = (struct rule){rule_count, !on};
}

void group_switch_everything(bool on) { switched_off = !on; }
