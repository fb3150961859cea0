/* Timers and events by id; an id is one or the other. All but the last two functions need the lock. */
#ifndef STINT_CORE_REGISTRY_H
#define STINT_CORE_REGISTRY_H

#include "core/timer.h"
#include "stint.h"

uint32_t registry_size(void);
stint_timer *registry_timer(uint32_t id);
stint_event *registry_event(uint32_t id);
/* Returns the first counter with a higher id, or null. */
const stint_event *registry_counter_after(uint32_t id);
/* Turns every timer on or off by the rules of groups.h. */
void registry_apply_rules(void);
/* Sends every start and stop through the slow path, which calls the sources' charge. */
void registry_begin_counting(void);

/* These need a ledger too. The first writes all names into a new one. */
void registry_replay(void);
/* Returns the timer with these labels, making it if it is new, or null. */
stint_timer *registry_add_timer(const char *name, const char *type, const char *group, bool phase);
/* Returns the event or counter with this name and kind, making it if it is new, or null. */
stint_event *registry_add_event(const char *name, uint32_t counter_kind);
/* The label is the timer's name, type or group. */
void registry_relabel_timer(stint_timer *timer, const char **label, const char *text);
void registry_rename_event(stint_event *event, const char *name);

void warn_about_timer(bool *once, uint32_t id, const char *problem);
static inline const char *or_unnamed(const char *name) { return *name ? name : "(unnamed)"; }

#endif
