/* Chooses the allocations whose callers are recorded. */
#ifndef STINT_HEAP_SAMPLE_H
#define STINT_HEAP_SAMPLE_H

#include <stdbool.h>
#include <stddef.h>

#include "core/compiler.h"

/* Each class of sizes has a pace of its own. Otherwise a loop that churns through large blocks would hide a leak of small ones. */
enum { SIZE_CLASSES = 16, LARGEST_SMALL = 1023 };

/* The bytes until each class's next sample. They stay 0 until heap_decide has run. */
extern THREAD_LOCAL size_t heap_countdowns[SIZE_CLASSES] __attribute__((visibility("hidden")));

/* The classes above the first grow by a factor of 4. */
static ALWAYS_INLINE unsigned size_class(size_t size) {
    if (size <= LARGEST_SMALL) return 0;
    unsigned class = (unsigned)(63 - __builtin_clzll(size)) / 2 - 4;
    return class < SIZE_CLASSES ? class : SIZE_CLASSES - 1;
}

/* Counts an allocation, unless it is the one to sample. Pass that one to heap_sample. */
static ALWAYS_INLINE bool heap_passes(size_t size) {
    size_t *left = LIKELY(size <= LARGEST_SMALL) ? heap_countdowns : &heap_countdowns[size_class(size)];
    if (!LIKELY(*left > size)) return false;
    *left -= size;
    return true;
}

/* Takes the wrapper's __builtin_frame_address(0), and returns the block, which may be null. It keeps errno. */
void *heap_sample(void *block, size_t size, const void *frame);

void heap_decide(bool wanted);
void heap_end_thread(void);
void heap_after_fork(void);

#endif
