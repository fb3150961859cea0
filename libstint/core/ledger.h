/* The ledger's memory. All of these need the lock. */
#ifndef STINT_CORE_LEDGER_H
#define STINT_CORE_LEDGER_H

#include <stdbool.h>
#include <stddef.h>

#include "core/layout.h"

extern struct header *ledger; /* null until opened */

/* Opens a ledger in a new file in dir, or in plain memory if dir is null. Returns 0 or an errno value. */
int ledger_open(const char *dir);
bool ledger_is_file(void);
/* Its latest attempt to grow has failed. */
bool ledger_is_full(void);
/* Grows the ledger until its last segment has so many bytes. */
void ledger_reserve(size_t size);
/* Hands out adjacent cells and the number of the first, or null if the ledger cannot grow. */
struct node *ledger_allocate(uint32_t count, uint32_t *number);
/* Returns a cell that has been handed out. */
struct node *ledger_cell(uint32_t number);
bool ledger_write_text(uint32_t kind, uint32_t id, uint32_t flags, const char *first, const char *second);
/* Copies every lane's cells, and leaves the other cells zero. The caller frees the copy. */
struct node *ledger_copy(uint32_t *count);
/* Leaves the ledger to the parent process. */
void ledger_disown(void);

#endif
