/* The slow paths of a lane: new call paths, very deep nesting, and timers stopped out of order.
 *
 * Past MAX_DEPTH the tree stops growing. Each further timer becomes a sibling of
 * the deepest, and they take turns to be open, so calls and exclusive times stay
 * exact. The lane's top is then the vacant node, and deep is the real stack. */
#include "runtime.h"

enum {
    FIRST_TABLE = 16,
    /* A lane takes cells in runs that grow with it, so that threads share no cache lines. */
    FIRST_RUN = 4,
    LONGEST_RUN = 64,
    MAX_OPEN = 1 << 24, /* for a program that starts timers and never stops them */
};

struct node vacant;
struct node *no_table[1] = {&vacant};
static uint32_t thread_count;

/* Returns the slot that holds this child, or the empty one where it belongs. */
static struct node **probe(struct stint_lane *lane, const struct node *parent, uint32_t id) {
    /* Siblings fill runs of slots, which a step of 1 would have to walk. */
    for (uint32_t i = slot(parent, id), step = id * 0x9e3779b1 | 1;; i += step) {
        struct node **place = lane_slot(lane, i);
        if (*place == &vacant || ((*place)->up == parent && (*place)->id == id)) return place;
    }
}

/* The old table is not freed, as this may be a signal handler that has interrupted a search in it. */
static bool grow_table(struct stint_lane *lane) {
    struct node **old = lane->table;
    uint32_t old_size = lane->mask + 1, size = old == no_table ? FIRST_TABLE : 2 * old_size;
    struct node **table = memory_new(size * sizeof *table);
    if (!table) return false;
    for (uint32_t i = 0; i < size; i++) table[i] = &vacant;
    lane->table = table;
    __atomic_signal_fence(__ATOMIC_RELEASE);
    lane->mask = size - 1;
    for (uint32_t i = 0; i < old_size; i++)
        if (old[i] != &vacant) *probe(lane, old[i]->up, old[i]->id) = old[i];
    return true;
}

static struct node *new_cell(struct stint_lane *lane) {
    if (lane->spare_count == 0) {
        uint32_t run = lane->entries < FIRST_RUN ? FIRST_RUN : lane->entries < LONGEST_RUN ? lane->entries : LONGEST_RUN;
        if (!(lane->spare = ledger_allocate(run, &lane->spare_number))) return NULL;
        lane->spare_count = run;
    }
    lane->spare_count--;
    lane->spare->self = lane->spare_number++;
    return lane->spare++;
}

static struct node *child(struct stint_lane *lane, struct node *parent, uint32_t id, uint32_t kind) {
    struct node *n = *probe(lane, parent, id);
    if (n != &vacant) return n;
    if (!lock()) return NULL;
    /* A quarter full at most, so that most nodes lie in the slot that the hot path tries. */
    n = (lane->entries + 1) * 4 <= lane->mask + 1 || grow_table(lane) ? new_cell(lane) : NULL;
    if (n) {
        n->id = id;
        n->parent = parent->self;
        n->up = parent;
        PUBLISH(n->kind, kind);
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

void lane_pause(struct stint_lane *lane) {
    if (lane_is_paused(lane)) return;
    lane->paused_mask = lane->mask;
    lane->paused_table = lane->table;
    lane->mask = 0;
    lane->table = no_table;
}

void lane_resume(struct stint_lane *lane) {
    if (!lane_is_paused(lane)) return;
    lane->table = lane->paused_table;
    lane->mask = lane->paused_mask;
    lane->paused_table = NULL;
}

void lane_discard(struct stint_lane *lane) {
    lane_resume(lane);
    struct stint_lane old = *lane;
    *lane = (struct stint_lane)UNOPENED_LANE;
    if (old.table != no_table) memory_free(old.table);
    memory_free(old.deep);
    memory_free(old.activations);
}

struct node *lane_innermost(const struct stint_lane *lane) {
    return lane->top == &vacant ? lane->deep[lane->deep_count - 1] : lane->top;
}

static bool at_max_depth(const struct stint_lane *lane) {
    uint32_t depth = 0;
    for (const struct node *n = lane->top; n != lane->root; n = n->up) depth++;
    return depth == MAX_DEPTH;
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
    struct node *caller = lane_innermost(lane), *n = reserve_deep(lane) ? child(lane, caller->up, id, KIND_NODE) : NULL;
    if (!n) return NULL;
    if (lane->top != &vacant) lane->deep[lane->deep_count++] = caller;
    lane->deep[lane->deep_count++] = n;
    lane->top = &vacant;
    uint64_t now = ticks();
    node_end(caller, now);
    node_begin(n, now);
    return n;
}

static struct node *start(struct stint_lane *lane, uint32_t id) {
    if (lane->top == &vacant) return start_deep(lane, id);
    struct node *n = *probe(lane, lane->top, id);
    if (n == &vacant) {
        if (at_max_depth(lane)) return start_deep(lane, id);
        if (!(n = child(lane, lane->top, id, KIND_NODE))) return NULL;
        if (lane == &stint_rt_lane) sample_note_origin(n);
    }
    lane->top = n;
    node_begin(n, ticks());
    return n;
}

struct node *stint_rt_start(struct stint_lane *lane, stint_timer *timer) {
    if (LOAD(timer->disabled)) return NULL;
    meter_charge(lane);
    uint32_t size = lane->entries;
    struct node *n = !lane_is_paused(lane) && (lane->root || thread_attach(lane)) ? start(lane, timer->id) : NULL;
    if (!n) STORE(timer->excused, true);
    if (lane->entries != size && lane == &stint_rt_lane) meter_skip(); /* making cells is not the program's work */
    return n;
}

struct node *stint_rt_samples(struct stint_lane *lane, const stint_event *event) {
    if (event->id == NO_KEY || lane_is_paused(lane) || !(lane->root || thread_attach(lane))) return NULL;
    return child(lane, lane->root, event->id, KIND_SAMPLES);
}

void lane_count(struct stint_lane *lane, const stint_event *counter, double amount) {
    if (lane_is_paused(lane) || !(lane->root || thread_attach(lane))) return;
    struct node *n = child(lane, lane_innermost(lane), counter->id, KIND_SAMPLES);
    if (!n) return;
    store_double(&n->sum, n->sum + amount);
    STORE(n->count, n->count + 1);
}

/* Stops the innermost timer and returns its id. */
static uint32_t pop(struct stint_lane *lane, uint64_t now) {
    struct node *n = lane_innermost(lane);
    node_end(n, now);
    if (lane->top != &vacant) {
        lane->top = n->up;
        return n->id;
    }
    struct node *caller = lane->deep[--lane->deep_count - 1];
    node_resume(caller, now);
    if (lane->deep_count == 1) {
        lane->deep_count = 0;
        lane->top = caller;
    }
    return n->id;
}

bool lane_has_open(const struct stint_lane *lane, uint32_t id) {
    if (!lane->root) return false;
    for (uint32_t i = lane->deep_count; i > 0; i--)
        if (lane->deep[i - 1]->id == id) return true;
    for (const struct node *n = lane_innermost(lane); n != lane->root; n = n->up)
        if (n->id == id) return true;
    return false;
}

/* Returns whether the program should have stopped the timer itself. */
static bool excuse(uint32_t id) {
    if (!lock()) return true;
    STORE(registry_timer(id)->excused, true);
    bool at_fault = !registry_timer(id)->ends_with_caller;
    unlock();
    return at_fault;
}

void stint_rt_stop(struct stint_lane *lane, stint_timer *timer) {
    static bool warned_of_stray, warned_of_overlap;
    if (!lane_has_open(lane, timer->id)) {
        if (!LOAD(timer->excused)) warn_about_timer(&warned_of_stray, timer->id, "was stopped without being started on that thread; such stops are ignored");
        return;
    }
    uint64_t now = ticks();
    meter_charge(lane);
    for (uint32_t inner; (inner = pop(lane, now)) != timer->id;) {
        if (excuse(inner)) warn_about_timer(&warned_of_overlap, inner, "was still open when the timer around it stopped; overlapping timers stop together");
    }
}

uint32_t lane_stop_all(struct stint_lane *lane, uint64_t now) {
    uint32_t id = lane_innermost(lane)->id;
    while (lane->top != lane->root) pop(lane, now);
    lane->activation_count = 0;
    return id;
}

static void purge(struct node *n, uint64_t now) {
    bool is_open = n->kind != KIND_SAMPLES && n->span & 1;
    STORE(n->calls, is_open);
    STORE(n->span, is_open ? 1 - 2 * now : 0);
    STORE(n->started, is_open ? now : 0);
    STORE(n->sent, 0);
    STORE(n->received, 0);
}

void lane_purge(struct stint_lane *lane) {
    if (!lane->root || lane_is_paused(lane)) return;
    meter_charge(lane);
    uint64_t now = ticks();
    purge(lane->root, now);
    for (uint32_t i = 0; i <= lane->mask; i++)
        if (lane->table[i] != &vacant) purge(lane->table[i], now);
    for (uint32_t i = 0; i < lane->deep_count; i++) STORE(lane->deep[i]->calls, 1);
    sample_purge();
}
