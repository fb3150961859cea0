/* What a seccomp filter would do to the runtime's system calls. */
#ifndef STINT_CPU_FILTER_H
#define STINT_CPU_FILTER_H

enum verdict { ALLOWS, REFUSES, KILLS };

/* Takes the address of a struct sock_fprog, and returns the worst that it may do to any of them. */
enum verdict filter_verdict(const void *filter);

#endif
