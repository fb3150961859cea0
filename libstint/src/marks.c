/* Marks: the phases of the whole process, which replace each other. Also perfometer's names for them. */
#include "runtime.h"

#include <perfometer.h>
#include <stdlib.h>
#include <string.h>

static struct mark {
    char *label;
    uint32_t colour;
    struct node *cell;
} marks[MAX_MARKS + 1];
static uint32_t mark_count;
static struct node *current;

/* The child of a fork has a ledger of its own, without marks. */
void marks_after_fork(void) {
    mark_count = 0;
    current = NULL;
}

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

/* A negative rgb is no colour. */
static void mark(const char *label, size_t length, int rgb) {
    meter_charge(&stint_rt_lane);
    if (!lock()) return;
    struct node *next = process_open() ? find_or_add(label, length, rgb < 0 ? 0 : COLOUR_GIVEN | (rgb & 0xffffff)) : NULL;
    if (next) {
        uint64_t now = ticks();
        if (current) node_end(current, now);
        node_begin(current = next, now);
    }
    unlock();
}

void stint_mark_rgb(const char *label, int rgb) { mark(label ? label : "", label ? strlen(label) : 0, rgb); }
void stint_mark(const char *label) { stint_mark_rgb(label, -1); }

void perfometer(void) {
    static bool warned;
    stint_mark("default");
    if (!getenv(LEDGER_DIR_VARIABLE)) stint_rt_warn(&warned, "to watch this program, start it with `stint run --wait --` in front");
}

void fperfometer(const char *filename) {
    (void)filename; /* the curve is kept in the run folder */
    perfometer();
}

void mark_perfometer(int color, const char *label) { stint_mark_rgb(label, color); }

/* For Fortran without the module. The compiler adds the length of a string, whose end is padded with blanks. */

STINT_API void perfometer_(void);
STINT_API void mark_perfometer_(const int *color, const char *label, size_t length);

void perfometer_(void) { perfometer(); }

void mark_perfometer_(const int *color, const char *label, size_t length) {
    length = strnlen(label, length);
    while (length > 0 && label[length - 1] == ' ') length--;
    mark(label, length, *color);
}
