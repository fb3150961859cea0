/* The signal that brings samples. action.c, mask.c and altstack.c share it with the program. */
#ifndef STINT_CPU_SIGNALS_H
#define STINT_CPU_SIGNALS_H

#include <signal.h>

#include "core/lane.h"

/* Hardly any program uses this signal, debuggers pass it on, and one that goes astray is ignored. */
#define SAMPLE_SIGNAL SIGURG
/* Linux never sends this one. mask.c has its use. */
#define PROXY_SIGNAL SIGSTKFLT
/* The value that marks a signal as ours. */
#define SAMPLE_COOKIE ((void *)&empty_node)

/* A set of signals as the kernel has it, which is the start of a sigset_t. */
typedef uint64_t signal_bits __attribute__((may_alias));
#define SIGNAL_BIT(number) ((signal_bits)1 << ((number) - 1))
static inline signal_bits *bits_of(sigset_t *set) { return (signal_bits *)set; }

static inline bool is_function(sighandler_t handler) { return handler != SIG_DFL && handler != SIG_IGN; }

#endif
