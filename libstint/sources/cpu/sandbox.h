#ifndef STINT_CPU_SANDBOX_H
#define STINT_CPU_SANDBOX_H

/* Ends sampling for good, unless the filter that the program is about to install allows all our calls. */
void sandbox_enter(const void *filter);

#endif
