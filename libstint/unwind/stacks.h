/* A thread's stacks in the ledger. */
#ifndef STINT_UNWIND_STACKS_H
#define STINT_UNWIND_STACKS_H

#include "unwind/unwind.h"

/* The nanoseconds that a sample stands for: on a CPU, and with the wait for one. */
struct weight {
    uint64_t cpu, ready;
};

/* A tree is the stacks of one thread. Its owner alone writes to it. */
struct stack_tree {
    struct frame *root; /* null until its first stack */
    struct frame *free_cells;
    uint32_t free_count, free_number, size;
};

bool tree_open(struct stack_tree *tree, uint32_t thread);
/* The timer is the cell of a node or a root, or 0 if the thread has no lane. */
bool tree_add_sample(struct stack_tree *tree, uint32_t timer, const struct unwinder *stack, struct weight weight);
void tree_add_origin(struct stack_tree *tree, uint32_t timer, const struct unwinder *stack);
/* Zeroes the samples of a frame, its later siblings, and all below them. */
void tree_purge(struct frame *f);

#endif
