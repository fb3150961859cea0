/* Timers go on during a pause. So the hot path tests for nothing, no other thread has to cooperate,
 * and a hang or a crash in a pause still has its open calls.
 *
 * Instead each node gets an offset cell, to which a pause adds the node's values, and from which the end
 * of the pause takes them. What was recorded is then the offset in a pause, and otherwise that plus the node. */
#include "core/pause.h"

#include <math.h>

#include "core/clock.h"
#include "core/ledger.h"
#include "core/lock.h"
#include "core/memory.h"
#include "core/process.h"
#include "core/source.h"

bool recording_is_paused;

/* The cells that are nodes, or may yet become some. Sampled stacks can be far more, and are looked at once. */
static struct followed {
    struct node *node, *offset;
} *followed;
static uint32_t followed_count, followed_capacity, next_cell = HEADER_CELLS;

static void forget(void) {
    recording_is_paused = false;
    followed_count = 0;
    next_cell = HEADER_CELLS;
}

static const struct source hooks = {.name = "core", .after_fork = forget};
REGISTER_SOURCE(hooks);

static bool has_totals(uint32_t kind) {
    return (kind >= KIND_THREAD && kind <= KIND_SAMPLES) || kind == KIND_SIZE_CLASS || kind == KIND_LEAF || kind == KIND_LOCK_BLAME || kind == KIND_FILE_USE;
}

static bool follow(struct node *n) {
    if (followed_count == followed_capacity) {
        uint32_t capacity = followed_capacity ? 2 * followed_capacity : 256;
        struct followed *grown = memory_grow(followed, capacity * sizeof *grown);
        if (!grown) return false;
        followed = grown;
        followed_capacity = capacity;
    }
    followed[followed_count++] = (struct followed){n, NULL};
    return true;
}

static void follow_new_cells(void) {
    for (; next_cell < ledger->cells; next_cell++) {
        struct node *n = ledger_cell(next_cell);
        uint32_t kind = OBSERVE(n->kind);
        if ((kind == 0 || has_totals(kind)) && !follow(n)) return;
    }
}

/* The node is newer than the last switch, so it has been in one state all its life. */
static struct node *new_offset(const struct node *n, uint32_t kind, bool was_paused) {
    uint32_t number;
    struct node *offset = ledger_allocate(1, &number);
    if (!offset) return NULL;
    *offset = (struct node){.id = was_paused, .parent = n->self, .self = number};
    if (kind == KIND_SAMPLES) offset->min = INFINITY, offset->max = -INFINITY;
    PUBLISH(offset->kind, KIND_OFFSET);
    return offset;
}

static void switch_node(struct node *n, struct node *offset, uint64_t sign, uint64_t now) {
    uint64_t span = LOAD(n->span);
    STORE(offset->calls, offset->calls + sign * LOAD(n->calls));
    STORE(offset->span, offset->span + sign * (span & 1 ? span + 2 * now - 1 : span));
    STORE(offset->sent, offset->sent + sign * LOAD(n->sent));
    STORE(offset->received, offset->received + sign * LOAD(n->received));
}

/* Extremes cannot be subtracted, so they are set aside and put back. */
static void switch_event(struct node *n, struct node *offset, bool pausing) {
    double sign = pausing ? 1 : -1;
    uint64_t count = LOAD(n->count);
    STORE(offset->count, pausing ? offset->count + count : offset->count - count);
    store_double(&offset->sum, offset->sum + sign * load_double(&n->sum));
    store_double(&offset->sum_sqr, offset->sum_sqr + sign * load_double(&n->sum_sqr));
    if (pausing && offset->count == 0) return;
    struct node *from = pausing ? n : offset, *to = pausing ? offset : n;
    store_double(&to->min, load_double(&from->min));
    store_double(&to->max, load_double(&from->max));
}

static void switch_all(bool pausing, uint64_t now) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < followed_count; i++) {
        struct followed f = followed[i];
        uint32_t kind = OBSERVE(f.node->kind);
        if (has_totals(kind) && (f.offset || (f.offset = new_offset(f.node, kind, !pausing)))) {
            if (kind == KIND_SAMPLES)
                switch_event(f.node, f.offset, pausing);
            else
                switch_node(f.node, f.offset, pausing ? 1 : UINT64_MAX, now);
            PUBLISH(f.offset->id, pausing);
        }
        if (kind == 0 || has_totals(kind)) followed[kept++] = f;
    }
    followed_count = kept;
}

void stint_rt_set_recording(bool on) {
    if (LOAD(recording_is_paused) != on) return;
    sources_charge(&stint_rt_lane);
    if (!process_lock()) return;
    if (recording_is_paused == on) {
        follow_new_cells();
        uint64_t now = ticks();
        if (!ledger->first_pause) STORE(ledger->first_pause, now);
        STORE(ledger->pauses, on ? ledger->pauses + 2 * now - 1 : ledger->pauses + 1 - 2 * now);
        STORE(recording_is_paused, !on);
        switch_all(!on, now);
    }
    unlock();
}
