/* The profile so far, worked out from a copy of the ledger. */
#include "core/snapshot.h"

#include <stdlib.h>
#include <string.h>

#include "core/clock.h"
#include "core/ledger.h"
#include "core/process.h"
#include "core/registry.h"

bool snapshot_is_root(const struct snapshot *snapshot, uint32_t cell) {
    return snapshot->cells[cell].kind == KIND_THREAD || snapshot->cells[cell].kind == KIND_LANE;
}

bool snapshot_take(struct snapshot *s) {
    s->cells = ledger_copy(&s->count);
    s->children = calloc(s->count, sizeof *s->children);
    if (!s->cells || !s->children) {
        snapshot_free(s);
        return false;
    }
    uint64_t now = ticks();
    s->counter = NULL;
    s->is_time = true;
    s->scale = process_seconds_per_tick();

    /* From the leaves up. A caller lasts at least as long as its callees, which were copied later. */
    for (uint32_t i = s->count - 1; i >= HEADER_CELLS; i--) {
        struct node *n = &s->cells[i];
        struct children *own = &s->children[i];
        if (n->kind == 0 || n->calls == 0) continue;
        if (n->kind != KIND_SAMPLES) {
            int64_t span = (int64_t)(n->span & 1 ? n->span + 2 * now - 1 : n->span) / 2;
            n->span = span > (int64_t)own->child_span ? (uint64_t)span : own->child_span;
        }
        if (snapshot_is_root(s, i) || (n->kind == KIND_SAMPLES && registry_event(n->id)->counter_kind)) continue;
        struct children *parent = &s->children[n->parent];
        own->next_sibling = parent->first_child;
        parent->first_child = i;
        if (n->kind == KIND_NODE) {
            parent->child_span += n->span;
            parent->child_calls += n->calls;
        }
    }
    return true;
}

bool snapshot_next_metric(struct snapshot *s) {
    if (!(s->counter = registry_counter_after(s->counter ? s->counter->id : 0))) return false;
    s->is_time = s->counter->counter_kind == MACHINE_TIME;
    s->scale = s->is_time ? 1e-9 : 1;
    for (uint32_t i = HEADER_CELLS; i < s->count; i++) {
        const struct node *n = &s->cells[i];
        if (n->kind != KIND_SAMPLES)
            s->cells[i].span = s->children[i].child_span = 0;
        else if (n->id == s->counter->id)
            s->cells[n->parent].span = (uint64_t)n->sum;
    }
    for (uint32_t i = s->count - 1; i >= HEADER_CELLS; i--) {
        struct node *n = &s->cells[i];
        if (n->kind != KIND_SAMPLES) n->span += s->children[i].child_span;
        if (n->kind == KIND_NODE) s->children[n->parent].child_span += n->span;
    }
    return true;
}

void snapshot_free(struct snapshot *snapshot) {
    free(snapshot->cells);
    free(snapshot->children);
}

static void *duplicate(const void *original, size_t size) {
    void *copy = malloc(size);
    return copy ? memcpy(copy, original, size) : NULL;
}

struct snapshot *snapshot_take_all(size_t *count) {
    size_t metrics = 1;
    for (const stint_event *c = registry_counter_after(0); c; c = registry_counter_after(c->id)) metrics++;
    struct snapshot *all = malloc(metrics * sizeof *all);
    for (*count = all && snapshot_take(all); *count > 0 && *count < metrics; ++*count) {
        struct snapshot *s = memcpy(&all[*count], &all[*count - 1], sizeof *all);
        s->cells = duplicate(s->cells, s->count * sizeof *s->cells);
        s->children = duplicate(s->children, s->count * sizeof *s->children);
        if (!s->cells || !s->children) {
            snapshot_free(s);
            break;
        }
        snapshot_next_metric(s);
    }
    if (*count == metrics) return all;
    snapshot_free_all(all, *count);
    *count = 0;
    return NULL;
}

void snapshot_free_all(struct snapshot *all, size_t count) {
    while (count > 0) snapshot_free(&all[--count]);
    free(all);
}

void snapshot_flatten(const struct snapshot *s, uint32_t cell, struct totals *totals) {
    const struct node *n = &s->cells[cell];
    const struct children *below = &s->children[cell];
    struct totals *own = &totals[n->id];
    own->calls += n->calls;
    own->child_calls += below->child_calls;
    own->exclusive += n->span - below->child_span;
    if (own->open++ == 0) own->inclusive += n->span; /* recursion counts at its outermost call */
    for (uint32_t child = below->first_child; child; child = s->children[child].next_sibling)
        if (s->cells[child].kind == KIND_NODE) snapshot_flatten(s, child, totals);
    own->open--;
}
