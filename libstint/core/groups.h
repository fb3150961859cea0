/* Groups, and the rules that turn their timers on and off. All of these need the lock. */
#ifndef STINT_CORE_GROUPS_H
#define STINT_CORE_GROUPS_H

#include "core/timer.h"
#include "stint.h"

const char *group_or_default(const char *name);
/* Returns the group's lasting name and its id, or null if memory runs out. */
const char *group_intern(const char *name, uint64_t *id);
/* Returns null unless the id is a named group's. */
const char *group_name_of(uint64_t id);
void group_apply_rules(stint_timer *timer);

/* These take effect at registry_apply_rules. A null name stands for all groups, and an empty one for the group with this id. */
void group_add_rule(const char *name, uint64_t id, bool disabled);
void group_switch_bits(uint32_t mask, bool on);
/* While everything is switched off, no rule counts. */
void group_switch_everything(bool on);

#endif
