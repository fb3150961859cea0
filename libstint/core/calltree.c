/* A lane's call tree: new call paths, and very deep nesting.
 *
 * Past MAX_DEPTH the tree stops growing. Each further timer becomes a sibling of
 * the deepest, and they take turns to be open, so calls and exclusive times stay
 * exact. The lane's top is then the empty node, and deep is the real stack. */
#include "core/calltree.h"

#include "core/clock.h"
#include "core/ledger.h"
#include "core/lock.h"
#include "core/memory.h"
#include "core/registry.h"
#include "core/source.h"
#include "core/trace.h"

enum {
    FIRST_TABLE = 16,
    /* A lane takes cells in runs that grow with it, so that threads share no cache lines. */
    FIRST_RUN = 4,
    LONGEST_RUN = 64,
    MAX_OPEN = 1 << 24, /* for a program that starts timers and never stops them */
};

static uint32_t thread_count;

/* Returns the slot that holds this child, or the empty one where it belongs. */
static struct node **probe(struct stint_lane *lane, const struct node *parent, uint32_t id) {
    /* Siblings fill runs of slots, which a step of 1 would have to walk. */
    for (uint32_t i = slot(parent, id), step = id * 0x9e3779b1 | 1;; i += step) {
        struct node **place = lane_slot(lane, i);
        if (*place == &empty_node || ((*place)->up == parent && (*place)->id == id)) return place;
    }
}

/* The old table is not freed, as this may be a signal handler that has interrupted a search in it. */
static bool grow_table(struct stint_lane *lane) {
    struct node **old = lane->table;
    uint32_t old_size = lane->mask + 1, size = old == empty_table ? FIRST_TABLE : 2 * old_size;
    struct node **table = memory_new(size * sizeof *table);
    if (!table) return false;
    for (uint32_t i = 0; i < size; i++) table[i] = &empty_node;
    lane->table = table;
    __atomic_signal_fence(__ATOMIC_RELEASE);
    lane->mask = size - 1;
    for (uint32_t i = 0; i < old_size; i++)
        if (old[i] != &empty_node) *probe(lane, old[i]->up, old[i]->id) = old[i];
    return true;
}

static struct node *new_cell(struct stint_lane *lane) {
    if (lane->free_count == 0) {
        uint32_t run = lane->entries < FIRST_RUN ? FIRST_RUN : lane->entries < LONGEST_RUN ? lane->entries : LONGEST_RUN;
        if (!(lane->free_cells = ledger_allocate(run, &lane->free_number))) return NULL;
        lane->free_count = run;
    }
    lane->free_count--;
    lane->free_cells->self = lane->free_number++;
    return lane->free_cells++;
}

static struct node *new_child(struct stint_lane *lane, struct node *parent, uint32_t id, uint32_t kind) {
    struct node *n = new_cell(lane);
    if (!n) return NULL;
    n->id = id;
    n->parent = parent->self;
    n->up = parent;
    PUBLISH(n->kind, kind);
    return n;
}

struct node *lane_known_child(struct stint_lane *lane, const struct node *parent, uint32_t id) {
    struct node *n = *probe(lane, parent, id);
    return n == &empty_node ? NULL : n;
}

struct node *lane_child(struct stint_lane *lane, struct node *parent, uint32_t id, uint32_t kind) {
    struct node *n = lane_known_child(lane, parent, id);
    if (n || !lock()) return n;
    /* A quarter full at most, so that most nodes lie in the slot that the hot path tries. */
    n = (lane->entries + 1) * 4 <= lane->mask + 1 || grow_table(lane) ? new_child(lane, parent, id, kind) : NULL;
    if (n) {
        *probe(lane, parent, id) = n;
        lane->entries++;
    }
    unlock();
    return n;
}

bool lane_open(struct stint_lane *lane, uint32_t kind, uint64_t now) {
    struct node *root = new_cell(lane);
    if (!root) return false;
    root->parent = thread_count++;
    if (kind == KIND_THREAD)
        node_begin(root, now);
    else
        root->calls = 1;
    PUBLISH(root->kind, kind);
    lane->root = lane->top = root;
    return true;
}

void lane_restart_numbers(void) { thread_count = 0; }

void lane_discard(struct stint_lane *lane) {
    lane_resume(lane);
    struct stint_lane old = *lane;
    lane_replace(lane, (struct stint_lane)UNOPENED_LANE);
    if (old.table != empty_table) memory_free(old.table);
    memory_free(old.deep);
}

bool lane_can_grow(const struct stint_lane *lane) {
    if (lane->top == &empty_node) return false;
    uint32_t depth = 0;
    for (const struct node *n = lane->top; n != lane->root; n = n->up) depth++;
    return depth < MAX_DEPTH;
}

struct node *lane_extra_child(struct stint_lane *lane, uint32_t id) {
    if (!lock()) return NULL;
    struct node *n = new_child(lane, lane->top, id, KIND_NODE);
    unlock();
    return n;
}

static bool reserve_deep(struct stint_lane *lane) {
    if (lane->deep_count + 2 <= lane->deep_capacity) return true;
    uint32_t capacity = lane->deep_capacity ? 2 * lane->deep_capacity : MAX_DEPTH;
    if (capacity > MAX_OPEN || !lock()) return false;
    struct node **deep = memory_grow(lane->deep, capacity * sizeof *deep);
    unlock();
    if (!deep) return false;
    lane->deep = deep;
    lane->deep_capacity = capacity;
    return true;
}

static struct node *start_deep(struct stint_lane *lane, uint32_t id) {
    static bool warned;
    warn_about_timer(&warned, id, "is nested more than 1024 deep; deeper calls are counted as if made at that depth");
    struct node *caller = lane_innermost(lane), *n = reserve_deep(lane) ? lane_child(lane, caller->up, id, KIND_NODE) : NULL;
    if (!n) return NULL;
    if (lane->top != &empty_node) lane->deep[lane->deep_count++] = caller;
    lane->deep[lane->deep_count++] = n;
    lane->top = &empty_node;
    uint64_t now = ticks();
    node_end(caller, now);
    node_begin(n, now);
    trace_step(lane, n, now);
    return n;
}

struct node *lane_push(struct stint_lane *lane, uint32_t id) {
    if (lane->top == &empty_node) return start_deep(lane, id);
    struct node *n = *probe(lane, lane->top, id);
    if (n == &empty_node) {
        if (!lane_can_grow(lane)) return start_deep(lane, id);
        if (!(n = lane_child(lane, lane->top, id, KIND_NODE))) return NULL;
        if (lane == &stint_rt_lane) CALL_SOURCES(new_path, n);
    }
    return lane_enter(lane, n);
}

struct node *lane_enter(struct stint_lane *lane, struct node *n) {
    uint64_t now = ticks();
    lane->top = n;
    node_begin(n, now);
    trace_step(lane, n, now);
    return n;
}

uint32_t lane_pop(struct stint_lane *lane, uint64_t now) {
    struct node *n = lane_innermost(lane);
    node_end(n, now);
    if (lane->top != &empty_node) {
        trace_step(lane, lane->top = n->up, now);
        return n->id;
    }
    struct node *caller = lane->deep[--lane->deep_count - 1];
    node_resume(caller, now);
    trace_step(lane, caller, now);
    if (lane->deep_count == 1) {
        lane->deep_count = 0;
        lane->top = caller;
    }
    return n->id;
}

uint32_t lane_stop_all(struct stint_lane *lane, uint64_t now) {
    uint32_t id = lane_innermost(lane)->id;
    while (lane->top != lane->root) lane_pop(lane, now);
    return id;
}

void node_purge(struct node *n, uint64_t now) {
    bool is_open = n->kind != KIND_SAMPLES && n->span & 1;
    STORE(n->calls, is_open);
    STORE(n->span, is_open ? 1 - 2 * now : 0);
    STORE(n->started, is_open ? now : 0);
    STORE(n->sent, 0);
    STORE(n->received, 0);
}

void lane_purge(struct stint_lane *lane) {
    if (!lane->root || lane_is_paused(lane)) return;
    sources_charge(lane);
    uint64_t now = ticks();
    node_purge(lane->root, now);
    for (uint32_t i = 0; i <= lane->mask; i++)
        if (lane->table[i] != &empty_node) node_purge(lane->table[i], now);
    for (uint32_t i = 0; i < lane->deep_count; i++) STORE(lane->deep[i]->calls, 1);
    CALL_SOURCES(purge);
}
