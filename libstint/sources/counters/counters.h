/* The source counters: select.c chooses perf events, groups.c reads them, and source.c charges them to timers. */
#ifndef STINT_COUNTERS_H
#define STINT_COUNTERS_H

#include "core/timer.h"
#include "stint.h"

#define COUNTERS_VARIABLE "STINT_COUNTERS"
#define COUNTING_COLLECTOR_VARIABLE "STINT_COUNTING_COLLECTOR"

enum { MAX_TERMS = 64 };

/* A PMU counts events. The kernel is the first, and each kind of core has another. */
enum { SOFTWARE_PMU, MAX_PMUS = 8 };

/* A counter is a weighted sum of perf events. A hardware event has a copy for each kind of core, and these follow one another. */
struct term {
    uint32_t counter, type, weight, pmu, copies;
    uint64_t config;
};

extern struct term terms[MAX_TERMS];
extern uint32_t term_count, machine_counter_count;
extern stint_event *machine_counters[MAX_TERMS];

/* Chooses the counters that the environment asks for, once. Needs the lock and a ledger. */
void counters_select(void);

/* Returns a descriptor that counts for the calling thread, or -1. */
int term_open(const struct term *term, int leader);

/* A thread has one of these beside each term. They start as zeros. */
struct perf_event {
    int fd;
    bool open, leads, failed;
    struct perf_event *next;                      /* in its group */
    volatile struct perf_event_mmap_page *page;   /* null unless rdpmc may read it */
    uint64_t count, enabled, running;             /* at the last reading */
    uint64_t new_count, new_enabled, new_running; /* between the last two */
};

/* If it fails, errno says why, and the events must still be closed. */
bool groups_open(struct perf_event *events);
void groups_close(struct perf_event *events);
/* Adds what each counter has counted since the last reading, or NaN before its first turn. Counts may be null. */
void groups_read(struct perf_event *events, double *counts);
/* Tells whether the counter has waited for its first turn so long that none will come. */
bool groups_starved(const struct perf_event *events, uint32_t counter);

#endif
