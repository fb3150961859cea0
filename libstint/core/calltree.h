/* Grows and resets a lane's call tree. */
#ifndef STINT_CORE_CALLTREE_H
#define STINT_CORE_CALLTREE_H

#include "core/lane.h"

/* Makes a root for the next thread number. Needs the lock and a ledger. */
bool lane_open(struct stint_lane *lane, uint32_t kind, uint64_t now);
void lane_discard(struct stint_lane *lane);
void lane_restart_numbers(void);

/* Returns null if there is no such child. */
struct node *lane_known_child(struct stint_lane *lane, const struct node *parent, uint32_t id);

/* The next seven are for opened lanes. This one makes the child if it is new, or returns null. */
struct node *lane_child(struct stint_lane *lane, struct node *parent, uint32_t id, uint32_t kind);
/* It is false at MAX_DEPTH. */
bool lane_can_grow(const struct stint_lane *lane);
/* Makes a further node for a timer under the open one, which only the caller can find. The lane must be able to grow. */
struct node *lane_extra_child(struct stint_lane *lane, uint32_t id);
/* Starts a timer and returns its node, or null. */
struct node *lane_push(struct stint_lane *lane, uint32_t id);
/* Opens a child of the lane's top, and returns it. */
struct node *lane_enter(struct stint_lane *lane, struct node *n);
/* Stops the innermost timer and returns its id. */
uint32_t lane_pop(struct stint_lane *lane, uint64_t now);
/* Stops the open timers, and returns the innermost's id or 0. */
uint32_t lane_stop_all(struct stint_lane *lane, uint64_t now);

/* Zeroes all that it has measured. Open timers go on as if they had just started. */
void lane_purge(struct stint_lane *lane);
void node_purge(struct node *n, uint64_t now);

#endif
