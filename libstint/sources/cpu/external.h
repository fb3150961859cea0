/* Go and static programs are sampled from outside, by a process of stint's on the same node. */
#ifndef STINT_CPU_EXTERNAL_H
#define STINT_CPU_EXTERNAL_H

#include <stdbool.h>

/* Notes where to send requests, since the program may clear its environment before it starts another. */
void external_prepare(void);
/* A request makes more kinds of system call than a filter is judged by. */
void external_stop(void);
/* Call before starting a program. With search, a bare name is looked for in PATH. It is safe after vfork. */
void external_request(const char *file, bool search);
/* A Go program has no unwind tables. */
bool process_is_go(void);

#endif
