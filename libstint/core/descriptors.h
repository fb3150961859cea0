/* Opens files without the program's noticing, where its sandbox allows that. */
#ifndef STINT_CORE_DESCRIPTORS_H
#define STINT_CORE_DESCRIPTORS_H

#include <stdbool.h>

/* The program has started a thread, which may be opening files. */
extern bool descriptors_are_shared;

/* Does work that opens files and closes them again. The work may make only system calls, and must not ask which
 * thread it is. Its name must end in _privately, by which a test knows that a signal handler may reach it. */
void with_private_descriptors(void (*work)(void *), void *argument);

/* The program has installed a seccomp filter, so the runtime makes no more system calls by itself. */
extern bool is_sandboxed;
/* It is also true of a filter that the program has inherited. */
bool is_filtered(void);

#endif
