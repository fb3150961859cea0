/* The action for the sampler's signal. */
#ifndef STINT_CPU_ACTION_H
#define STINT_CPU_ACTION_H

#include <stdbool.h>

bool signal_claim(void);
/* Runs the sources' action_set hooks for every signal. */
void signal_announce_actions(void);
/* These leave the signal to the next program as this one takes it to be, and take it back if exec fails. */
void signal_before_exec(void);
void signal_after_exec(void);

#endif
