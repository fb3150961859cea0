/* Marks: the phases of the whole process, which replace each other. */
#include "core/marks.h"

#include <stdlib.h>
#include <string.h>

#include "core/clock.h"
#include "core/ledger.h"
#include "core/lock.h"
#include "core/memory.h"
#include "core/process.h"
#include "core/source.h"
#include "stint.h"

static struct mark {
    char *label;
    uint32_t colour;
    struct node *cell;
} marks[MAX_MARKS + 1];
static uint32_t mark_count;
static struct node *current;

/* The child of a fork has a ledger of its own, without marks. */
static void forget_marks(void) {
    mark_count = 0;
    current = NULL;
}

static const struct source hooks = {.name = "core", .after_fork = forget_marks};
REGISTER_SOURCE(hooks);

static struct node *find(const char *label, size_t length, uint32_t colour) {
    for (struct mark *m = marks; m < marks + mark_count; m++)
        if (m->colour == colour && strncmp(m->label, label, length) == 0 && m->label[length] == '\0') return m->cell;
    return NULL;
}

static struct node *add(const char *label, size_t length, uint32_t colour) {
    uint32_t number;
    char *copy = memory_text(label, length);
    struct node *cell = copy ? ledger_allocate(1, &number) : NULL;
    if (!cell || !ledger_write_text(KIND_MARK_NAME, number, colour, copy, NULL)) {
        memory_free(copy);
        return NULL;
    }
    cell->self = number;
    PUBLISH(cell->kind, KIND_MARK);
    marks[mark_count++] = (struct mark){copy, colour, cell};
    return cell;
}

static struct node *find_or_add(const char *label, size_t length, uint32_t colour) {
    struct node *cell = find(label, length, colour);
    if (!cell && mark_count >= MAX_MARKS) {
        label = "(others)";
        cell = find(label, length = strlen(label), colour = 0);
    }
    return cell ? cell : add(label, length, colour);
}

void mark_begin(const char *label, size_t length, int rgb) {
    sources_charge(&stint_rt_lane);
    if (!process_lock()) return;
    struct node *next = find_or_add(label, length, rgb < 0 ? 0 : COLOUR_GIVEN | (rgb & 0xffffff));
    if (next) {
        uint64_t now = ticks();
        if (current) node_end(current, now);
        node_begin(current = next, now);
    }
    unlock();
}

void stint_mark_rgb(const char *label, int rgb) { mark_begin(label ? label : "", label ? strlen(label) : 0, rgb); }
void stint_mark(const char *label) { stint_mark_rgb(label, -1); }
