/* Queries: the flat profile so far, summed over the threads. */
#include "runtime.h"

#include <stdlib.h>
#include <string.h>

static const char *const counter_names[] = {"TIME"};

static int compare_names(const void *a, const void *b) {
    return strcmp(((const stint_timer_data *)a)->name, ((const stint_timer_data *)b)->name);
}

/* Timers in different groups may be listed under one name. They are one row, as in a report. */
static size_t merge_namesakes(stint_timer_data *timers, size_t count) {
    qsort(timers, count, sizeof *timers, compare_names);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || compare_names(&timers[kept - 1], &timers[i]) != 0) {
            timers[kept++] = timers[i];
            continue;
        }
        stint_timer_data *row = &timers[kept - 1];
        row->calls += timers[i].calls;
        row->child_calls += timers[i].child_calls;
        *(double *)row->exclusive += *timers[i].exclusive;
        *(double *)row->inclusive += *timers[i].inclusive;
    }
    return kept;
}

/* The profile, its rows and their values are one block. */
static stint_profile *tabulate(const struct totals *totals, double seconds_per_tick) {
    uint32_t ids = registry_size();
    stint_profile *profile = malloc(sizeof *profile + ids * (sizeof(stint_timer_data) + 2 * sizeof(double)));
    if (!profile) return NULL;
    stint_timer_data *timers = (stint_timer_data *)(profile + 1);
    double *values = (double *)(timers + ids);
    size_t count = 0;
    for (uint32_t id = 1; id < ids; id++) {
        if (!registry_timer(id)) continue;
        values[0] = (double)totals[id].exclusive * seconds_per_tick;
        values[1] = (double)totals[id].inclusive * seconds_per_tick;
        timers[count++] = (stint_timer_data){registry_timer(id)->listed, totals[id].calls, totals[id].child_calls, &values[0], &values[1]};
        values += 2;
    }
    *profile = (stint_profile){merge_namesakes(timers, count), 1, timers, counter_names};
    return profile;
}

stint_profile *stint_query(void) {
    if (!lock()) return NULL;
    stint_profile *profile = NULL;
    struct snapshot snapshot;
    struct totals *totals = calloc(registry_size(), sizeof *totals);
    if (totals && process_open() && snapshot_take(&snapshot)) {
        for (uint32_t cell = 0; cell < snapshot.count; cell++)
            if (snapshot_is_root(&snapshot, cell)) snapshot_flatten(&snapshot, cell, totals);
        profile = tabulate(totals, snapshot.seconds_per_tick);
        snapshot_free(&snapshot);
    }
    free(totals);
    unlock();
    return profile;
}

const stint_timer_data *stint_profile_find(const stint_profile *profile, const char *name) {
    if (!profile || !name) return NULL;
    return bsearch(&(stint_timer_data){.name = name}, profile->timers, profile->timer_count, sizeof *profile->timers, compare_names);
}

void stint_profile_free(stint_profile *profile) { free(profile); }
