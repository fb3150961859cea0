/* The rows that TAU's files have for call paths: whole, or cut to their last few timers. */
#include "compat/tau/rows.h"

#include <stdlib.h>

static size_t collect(const struct snapshot *s, uint32_t cell, uint32_t length, uint32_t longest, struct tau_row *rows, size_t count) {
    const struct node *n = &s->cells[cell];
    const struct children *below = &s->children[cell];
    if (rows) rows[count] = (struct tau_row){cell, length < longest ? length : longest, {n->calls, below->child_calls, n->span - below->child_span, n->span, 0}};
    count++;
    for (uint32_t child = below->first_child; child; child = s->children[child].next_sibling)
        if (s->cells[child].kind == KIND_NODE) count = collect(s, child, length + 1, longest, rows, count);
    return count;
}

/* No timer has a root's id, so paths of unlike lengths differ before either ends. */
static int compare_paths(const struct snapshot *s, uint32_t a, uint32_t b, uint32_t length) {
    for (; length > 0; length--, a = s->cells[a].parent, b = s->cells[b].parent)
        if (s->cells[a].id != s->cells[b].id) return s->cells[a].id < s->cells[b].id ? -1 : 1;
    return 0;
}

static int compare_rows(const void *first, const void *second, void *snapshot) {
    const struct tau_row *a = first, *b = second;
    int order = compare_paths(snapshot, a->cell, b->cell, a->length);
    return order ? order : (a->cell > b->cell) - (a->cell < b->cell);
}

static bool is_recursive(const struct snapshot *s, const struct tau_row *row) {
    for (uint32_t above = row->cell; !snapshot_is_root(s, above);)
        if (compare_paths(s, row->cell, above = s->cells[above].parent, row->length) == 0) return true;
    return false;
}

struct tau_row *rows_of(const struct snapshot *s, uint32_t root, uint32_t longest, size_t *count) {
    size_t paths = collect(s, root, 1, longest, NULL, 0);
    struct tau_row *rows = malloc(paths * sizeof *rows);
    *count = 0;
    if (!rows) return NULL;
    *count = collect(s, root, 1, longest, rows, 0);

    /* Even whole paths repeat, since an intercepted call has a node for each stack of callers. */
    qsort_r(rows, paths, sizeof *rows, compare_rows, (void *)s);
    struct tau_row *last = rows;
    for (const struct tau_row *row = rows + 1; row < rows + paths; row++) {
        if (compare_paths(s, last->cell, row->cell, row->length) != 0) {
            *++last = *row; /* the earliest cell of a row is never below another */
            continue;
        }
        last->values.calls += row->values.calls;
        last->values.child_calls += row->values.child_calls;
        last->values.exclusive += row->values.exclusive;
        if (!is_recursive(s, row)) last->values.inclusive += row->values.inclusive;
    }
    *count = (size_t)(last - rows) + 1;
    return rows;
}
