/* What the latest samples say of a thread, so that a reader can tell where it is. These run in its signal handler. */
#ifndef STINT_CPU_STATE_H
#define STINT_CPU_STATE_H

#include "core/lane.h"

/* Makes a cell describe the calling thread, and returns it, or null. The cell may be null, or that of a thread which has ended. */
struct thread_state *state_open(struct thread_state *state, const struct frame *root);
/* The sample fell outside any call, and its stack ends in this frame. */
void state_note_sample(struct thread_state *state, const struct frame *end);
/* The sample fell inside this call. */
void state_note_call(struct thread_state *state, const struct node *call, bool is_untimed);

#endif
