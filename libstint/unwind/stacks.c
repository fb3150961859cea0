/* Keeps a thread's stacks in the ledger, as a tree in which they share their callers. */
#include "unwind/stacks.h"

#include "core/ledger.h"
#include "core/lock.h"
#include "core/source.h"

/* Recursion can make every stack a new one, and the timers must not run out of room.
 * Past the first limit a new stack keeps only its innermost frame. */
enum { CELLS_FOR_STACKS = (16 << 20) / CELL_SIZE, CELLS_IN_ALL = 2 * CELLS_FOR_STACKS, SHORTEST_RUN = 16, LONGEST_RUN = 256 };

static uint32_t cells_taken;

static void reset_budget(void) { cells_taken = 0; }

static const struct source hooks = {.name = "unwind", .after_fork = reset_budget};
REGISTER_SOURCE(hooks);

static struct frame *new_cell(struct stack_tree *tree, uint32_t limit) {
    if (LOAD(cells_taken) >= limit) return NULL;
    if (tree->free_count == 0) {
        uint32_t run = tree->size < SHORTEST_RUN ? SHORTEST_RUN : tree->size < LONGEST_RUN ? tree->size : LONGEST_RUN;
        if (!lock_briefly()) return NULL;
        tree->free_cells = (struct frame *)ledger_allocate(run, &tree->free_number);
        STORE(cells_taken, cells_taken + run);
        unlock_briefly();
        if (!tree->free_cells) return NULL;
        tree->free_count = run;
    }
    tree->size++;
    tree->free_count--;
    tree->free_cells->self = tree->free_number++;
    return tree->free_cells++;
}

bool tree_open(struct stack_tree *tree, uint32_t thread) {
    if (tree->root) return true;
    if (!(tree->root = new_cell(tree, CELLS_IN_ALL))) return false;
    tree->root->parent = thread;
    PUBLISH(tree->root->kind, KIND_SAMPLED_THREAD);
    return true;
}

static struct frame *new_child(struct stack_tree *tree, const struct frame *parent, uint32_t kind, struct site site, uint32_t limit) {
    struct frame *f = new_cell(tree, limit);
    if (!f) return NULL;
    f->module = site.module;
    f->parent = parent->self;
    f->address = site.address;
    f->into = site.into;
    PUBLISH(f->kind, kind);
    return f;
}

/* A child that is found moves to the front, where hot code then is. No parent has no child. */
static struct frame *child(struct stack_tree *tree, struct frame *parent, uint32_t kind, struct site site, uint32_t limit) {
    if (!parent) return NULL;
    struct frame **place = &parent->first_child, *f;
    while ((f = *place) && (f->address != site.address || f->module != site.module || f->kind != kind)) place = &f->next_sibling;
    if (f)
        *place = f->next_sibling;
    else if (!(f = new_child(tree, parent, kind, site, limit)))
        return NULL;
    f->next_sibling = parent->first_child;
    return parent->first_child = f;
}

static struct frame *add_stack(struct stack_tree *tree, struct frame *f, const struct site *sites, uint32_t depth, bool whole, uint32_t limit) {
    if (!whole) f = child(tree, f, KIND_GAP, (struct site){0}, limit);
    while (depth > 0) f = child(tree, f, KIND_FRAME, sites[--depth], limit);
    return f;
}

bool tree_add_sample(struct stack_tree *tree, uint32_t timer, const struct unwinder *stack, struct weight weight) {
    struct frame *anchor = child(tree, tree->root, KIND_ANCHOR, (struct site){.address = timer}, CELLS_IN_ALL);
    struct frame *f = add_stack(tree, anchor, stack->sites, stack->depth, stack->whole, CELLS_FOR_STACKS);
    if (!f && !(f = add_stack(tree, anchor, stack->sites, 1, false, CELLS_IN_ALL))) return false;
    STORE(f->cpu, f->cpu + weight.cpu);
    STORE(f->ready, f->ready + weight.ready);
    STORE(f->samples, f->samples + 1);
    return true;
}

void tree_add_origin(struct stack_tree *tree, uint32_t timer, const struct unwinder *stack) {
    struct frame *f = add_stack(tree, tree->root, stack->sites, stack->depth, stack->whole, CELLS_FOR_STACKS);
    if (f) new_child(tree, f, KIND_ORIGIN, (struct site){.address = timer}, CELLS_FOR_STACKS);
}

void tree_purge(struct frame *f) {
    for (; f; f = f->next_sibling) {
        STORE(f->samples, 0);
        STORE(f->cpu, 0);
        STORE(f->ready, 0);
        tree_purge(f->first_child);
    }
}
