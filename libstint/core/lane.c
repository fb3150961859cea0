#include "core/lane.h"

struct node empty_node;
struct node *empty_table[1] = {&empty_node};
THREAD_LOCAL struct stint_lane stint_rt_lane = UNOPENED_LANE;

struct node *lane_innermost(const struct stint_lane *lane) {
    return lane->top == &empty_node ? lane->deep[lane->deep_count - 1] : lane->top;
}

bool lane_has_open(const struct stint_lane *lane, uint32_t id) {
    if (!lane->root) return false;
    for (uint32_t i = lane->deep_count; i > 0; i--)
        if (lane->deep[i - 1]->id == id) return true;
    for (const struct node *n = lane_innermost(lane); n != lane->root; n = n->up)
        if (n->id == id) return true;
    return false;
}

void lane_replace(struct stint_lane *lane, struct stint_lane other) {
    other.hidden = lane->hidden;
    *lane = other;
}

void lane_pause(struct stint_lane *lane) {
    if (lane_is_paused(lane)) return;
    lane->paused_mask = lane->mask;
    lane->paused_table = lane->table;
    lane->mask = 0;
    lane->table = empty_table;
}

void lane_resume(struct stint_lane *lane) {
    if (!lane_is_paused(lane)) return;
    lane->table = lane->paused_table;
    lane->mask = lane->paused_mask;
    lane->paused_table = NULL;
}
