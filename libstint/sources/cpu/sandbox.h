#ifndef STINT_CPU_SANDBOX_H
#define STINT_CPU_SANDBOX_H

/* Ends sampling for good, as the program is about to install a seccomp filter. */
void sandbox_enter(void);

#endif
