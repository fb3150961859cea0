/* Queries: the flat profile so far, summed over the threads. */
#include <stdlib.h>
#include <string.h>

#include "core/lock.h"
#include "core/process.h"
#include "core/registry.h"
#include "core/snapshot.h"
#include "core/source.h"

static int compare_names(const void *a, const void *b) {
    return strcmp(((const stint_timer_data *)a)->name, ((const stint_timer_data *)b)->name);
}

/* The profile, its rows, their values and the counters' names are one block. Timers in
 * different groups may be listed under one name. They are one row, as in a report. */
static stint_profile *new_profile(void) {
    size_t ids = registry_size(), metrics = 1, count = 0, kept = 0;
    for (const stint_event *c = registry_counter_after(0); c; c = registry_counter_after(c->id)) metrics++;
    stint_profile *profile = calloc(1, sizeof *profile + ids * (sizeof(stint_timer_data) + 2 * metrics * sizeof(double)) + metrics * sizeof(char *));
    if (!profile) return NULL;
    stint_timer_data *timers = (stint_timer_data *)(profile + 1);
    double *values = (double *)(timers + ids);
    for (uint32_t id = 1; id < ids; id++)
        if (registry_timer(id)) timers[count++].name = registry_timer(id)->full_name;
    qsort(timers, count, sizeof *timers, compare_names);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && compare_names(&timers[kept - 1], &timers[i]) == 0) continue;
        timers[kept] = (stint_timer_data){.name = timers[i].name, .exclusive = values + 2 * metrics * kept, .inclusive = values + 2 * metrics * kept + metrics};
        kept++;
    }
    *profile = (stint_profile){kept, metrics, timers, (const char **)(values + 2 * metrics * ids)};
    return profile;
}

static void add_metric(stint_profile *profile, size_t metric, const struct snapshot *snapshot, struct totals *totals) {
    ((const char **)profile->counter_names)[metric] = snapshot->counter ? snapshot->counter->name : "TIME";
    memset(totals, 0, registry_size() * sizeof *totals);
    for (uint32_t cell = 0; cell < snapshot->count; cell++)
        if (snapshot_is_root(snapshot, cell)) snapshot_flatten(snapshot, cell, totals);
    for (uint32_t id = 1; id < registry_size(); id++) {
        if (!registry_timer(id)) continue;
        stint_timer_data *row = (stint_timer_data *)stint_profile_find(profile, registry_timer(id)->full_name);
        ((double *)row->exclusive)[metric] += (double)totals[id].exclusive * snapshot->scale;
        ((double *)row->inclusive)[metric] += (double)totals[id].inclusive * snapshot->scale;
        if (metric == 0) row->calls += totals[id].calls, row->child_calls += totals[id].child_calls;
    }
}

stint_profile *stint_query(void) {
    sources_charge(&stint_rt_lane);
    if (!lock()) return NULL;
    stint_profile *profile = NULL;
    struct snapshot snapshot;
    struct totals *totals = process_open() ? malloc(registry_size() * sizeof *totals) : NULL;
    if (totals && snapshot_take(&snapshot)) {
        profile = new_profile();
        for (size_t metric = 0; profile && metric < profile->counter_count; metric++, snapshot_next_metric(&snapshot))
            add_metric(profile, metric, &snapshot, totals);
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
