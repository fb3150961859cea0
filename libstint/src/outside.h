/* Go and static programs are sampled from outside, by a process of stint's on the same node. */
#ifndef STINT_OUTSIDE_H
#define STINT_OUTSIDE_H

#include <stdbool.h>

/* Call before starting a program. With search, a bare name is looked for in PATH. It is safe after vfork. */
void outside_request(const char *file, bool search);
void outside_request_fd(int fd);
/* Whether this process is a Go program, which has no unwind tables. */
bool outside_samples_us(void);

#endif
