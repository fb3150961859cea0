/* The calling thread's signal stack. */
#ifndef STINT_CPU_ALTSTACK_H
#define STINT_CPU_ALTSTACK_H

#include "sources/cpu/sampler.h"
#include "sources/cpu/signals.h"

size_t signal_stack_size_of_main(void);
void signal_stack_begin(struct signal_stack *stack, size_t size);
/* It fails if the thread is ending in a handler, and so still needs the memory. */
bool signal_stack_end(void);
/* From now on, signal stacks are as large as their threads' own. */
void signal_stacks_enlarge(void);
/* The kernel's mask for a handler of the program's. It is sampled like other code, unless its stack may have no room for that. */
signal_bits mask_during(struct sigaction *action);

#endif
