/* What counters.c, which chooses perf events, tells meter.c, which reads them. */
#ifndef STINT_COUNTERS_H
#define STINT_COUNTERS_H

#include "runtime.h"

#define COUNTERS_VARIABLE "STINT_COUNTERS"
#define COUNTING_COLLECTOR_VARIABLE "STINT_COUNTING_COLLECTOR"

enum { MAX_TERMS = 64 };

/* A counter is a weighted sum of perf events. */
struct term {
    uint32_t counter, type, weight;
    uint64_t config;
};

extern struct term terms[MAX_TERMS];
extern uint32_t term_count;
extern stint_event *machine_counters[MAX_TERMS];

/* Returns a descriptor that counts for the calling thread, or -1. */
int term_open(const struct term *term, int leader);

#endif
