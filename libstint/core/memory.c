/* The memory of timers and their names. A timer may be called inside the program's malloc,
 * or in a signal handler that has interrupted it, so this uses no malloc and never waits. */
#include "core/memory.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "core/compiler.h"
#include "core/layout.h"
#include "core/sys.h"

/* Blocks of a power of two in size are cut from chunks and reused. Larger ones are mappings of their own. */
enum { SMALLEST = CELL_SIZE, CLASSES = 9, LARGEST = SMALLEST << (CLASSES - 1), CHUNK = 16 * LARGEST };

struct block {
    size_t size; /* with this header */
    struct block *next_free;
    char bytes[];
};

static struct free_list {
    struct block *first;
    bool popping; /* one thread at a time, or a block could leave and return between its two steps */
} free_lists[CLASSES];

static struct chunk {
    size_t used;
} *newest;

static struct free_list *list_for(size_t size) { return &free_lists[__builtin_ctzl(size / SMALLEST)]; }

static struct block *reuse(size_t size) {
    struct free_list *list = list_for(size);
    if (__atomic_exchange_n(&list->popping, true, __ATOMIC_ACQUIRE)) return NULL;
    struct block *block = OBSERVE(list->first);
    while (block && !__atomic_compare_exchange_n(&list->first, &block, block->next_free, true, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE)) continue;
    PUBLISH(list->popping, false);
    return block ? memset(block, 0, size) : NULL;
}

static struct block *cut(size_t size) {
    struct chunk *chunk = OBSERVE(newest);
    size_t at = chunk ? __atomic_fetch_add(&chunk->used, size, __ATOMIC_RELAXED) : CHUNK;
    if (at + size > CHUNK) {
        if (!(chunk = sys_map_zeros(CHUNK))) return NULL;
        chunk->used = (at = SMALLEST) + size;
        PUBLISH(newest, chunk);
    }
    return (struct block *)((char *)chunk + at);
}

void *memory_new(size_t size) {
    size_t whole = SMALLEST;
    while (whole < sizeof(struct block) + size && whole <= LARGEST) whole *= 2;
    struct block *block;
    if (whole > LARGEST)
        block = sys_map_zeros(whole = sizeof(struct block) + size);
    else if (!(block = reuse(whole)))
        block = cut(whole);
    if (!block) return NULL;
    block->size = whole;
    return block->bytes;
}

static struct block *block_of(void *memory) { return (struct block *)memory - 1; }

void memory_free(void *memory) {
    if (!memory) return;
    struct block *block = block_of(memory);
    if (block->size > LARGEST) return (void)sys(munmap, block, block->size);
    struct free_list *list = list_for(block->size);
    block->next_free = LOAD(list->first);
    while (!__atomic_compare_exchange_n(&list->first, &block->next_free, block, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) continue;
}

void *memory_grow(void *old, size_t size) {
    size_t old_size = old ? block_of(old)->size - sizeof(struct block) : 0;
    if (old && size <= old_size) return old;
    void *grown = memory_new(size);
    if (grown && old) memcpy(grown, old, old_size), memory_free(old);
    return grown;
}

char *memory_text(const char *text, size_t length) {
    char *copy = memory_new(length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *memory_string(const char *string) { return memory_text(string, strlen(string)); }

char *memory_format(const char *format, ...) {
    va_list args, again;
    va_start(args, format);
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, args);
    char *text = length < 0 ? NULL : memory_new((size_t)length + 1);
    if (text) vsnprintf(text, (size_t)length + 1, format, again);
    va_end(again);
    va_end(args);
    return text;
}
