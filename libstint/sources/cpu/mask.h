/* The signal masks that the program sees, and those that the kernel has. */
#ifndef STINT_CPU_MASK_H
#define STINT_CPU_MASK_H

#include "sources/cpu/signals.h"

signal_bits mask_for_kernel(signal_bits mask);
signal_bits mask_for_program(signal_bits mask);
/* Is sigprocmask as the kernel has it. Returns the old mask. */
signal_bits mask_change(int how, signal_bits mask);
/* Reports whether the program takes the sampler's signal to be blocked, although it is not. */
bool mask_has_only_proxy(signal_bits mask);

void signal_begin_thread(void);
void signal_restore_mask(void);
/* Makes a signal pending again if the program has it blocked, and reports whether it did. */
bool signal_hold(const siginfo_t *info, ucontext_t *context);

#endif
