/* How the sampler shares its signal with the program: the action, the mask and the signal stack. */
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

/* action.c */

bool signal_claim(void);
/* Reports whether the program has a handler for it. */
bool signal_is_handled(void);
/* Does with a signal that is not ours what the program has asked for. */
void signal_deliver(int number, siginfo_t *info, ucontext_t *context);
/* These leave the signal to the next program as this one takes it to be, and take it back if exec fails. */
void signal_before_exec(void);
void signal_after_exec(void);
/* From now on, no sample interrupts a handler that runs on a signal stack. */
void signal_avoid_small_stacks(void);

/* mask.c */

signal_bits mask_for_kernel(signal_bits mask);
signal_bits mask_for_program(signal_bits mask);
void signal_begin_thread(void);
void signal_restore_mask(void);
/* Makes a signal pending again if the program has it blocked, and reports whether it did. */
bool signal_hold(const siginfo_t *info, ucontext_t *context);

/* altstack.c: all concern the calling thread. */

struct signal_stack {
    void *memory;
    size_t size;
};

size_t signal_stack_size_of_main(void);
/* The memory may be that of a thread which has ended. */
void signal_stack_begin(struct signal_stack *stack, size_t size);
/* It fails if the thread is ending in a handler, and so still needs the memory. */
bool signal_stack_end(void);
/* From now on, signal stacks are as large as their threads' own. */
void signal_stacks_enlarge(void);
bool signal_stack_has_room(const ucontext_t *context);

#endif
