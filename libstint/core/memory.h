/* An allocator that needs no lock and no malloc. Its functions return null if memory runs out. */
#ifndef STINT_CORE_MEMORY_H
#define STINT_CORE_MEMORY_H

#include <stddef.h>

/* The memory is zero. */
void *memory_new(size_t size);
void *memory_grow(void *old, size_t size);
void memory_free(void *memory);
char *memory_text(const char *text, size_t length);
char *memory_string(const char *string);
char *memory_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
