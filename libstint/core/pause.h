/* Pauses the recording of the whole process, as MPI_Pcontrol asks. */
#ifndef STINT_CORE_PAUSE_H
#define STINT_CORE_PAUSE_H

#include <stdbool.h>

#include "core/compiler.h"

/* Timers need not look at this. A source whose records are not nodes, such as samples, must. */
extern bool recording_is_paused;

RUNTIME_API void stint_rt_set_recording(bool on);

#endif
