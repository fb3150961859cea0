/* Opens files without the program's noticing, where its sandbox allows that. */
#ifndef STINT_CORE_DESCRIPTORS_H
#define STINT_CORE_DESCRIPTORS_H

#include <errno.h>
#include <stdbool.h>

/* The program has started a thread, which may be opening files. */
extern bool descriptors_are_shared;

/* Does work that opens files and closes them again. The work may make only system calls, and must not ask which
 * thread it is. Its name must end in _privately, by which a test knows that a signal handler may reach it. */
void with_private_descriptors(void (*work)(void *), void *argument);

/* Such an error may pass. */
static inline bool is_lack_of_descriptors(int error) { return error == EMFILE || error == ENFILE; }

/* The program has installed a seccomp filter, so the runtime makes no more system calls by itself. */
extern bool is_sandboxed;
/* Reports whether a filter, which may be inherited, could kill for a helper thread or a perf event. */
bool filter_may_kill(void);
/* The first runs at the start, and the second before the program installs any filter. */
void filters_examine(void);
void filter_added(void);

#endif
