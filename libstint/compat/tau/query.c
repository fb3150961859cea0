/* TAU's queries. They concern the calling thread, times are in microseconds, and the caller frees the arrays. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "TAU.h"
#include "compat/tau/profile.h"
#include "core/lock.h"
#include "core/process.h"
#include "core/registry.h"
#include "core/snapshot.h"
#include "core/source.h"

/* This thread's flat profile. */
struct view {
    struct snapshot *snapshots; /* one for each metric */
    size_t metrics, ids;
    struct totals *totals; /* by metric, then id */
};

/* On success the lock is held until close_view. */
static bool open_view(struct view *v) {
    stint_tau_init();
    sources_charge(&stint_rt_lane);
    if (!stint_rt_lane.root || !lock()) return false;
    v->ids = registry_size();
    v->snapshots = snapshot_take_all(&v->metrics);
    v->totals = v->snapshots ? calloc(v->metrics * v->ids, sizeof *v->totals) : NULL;
    for (size_t i = 0; v->totals && i < v->metrics; i++) snapshot_flatten(&v->snapshots[i], stint_rt_lane.root->self, v->totals + i * v->ids);
    if (!v->totals) snapshot_free_all(v->snapshots, v->metrics), unlock();
    return v->totals != NULL;
}

static void close_view(struct view *v) {
    snapshot_free_all(v->snapshots, v->metrics);
    free(v->totals);
    unlock();
}

static double value(const struct view *v, uint32_t id, size_t metric, int which) {
    const struct totals *totals = &v->totals[metric * v->ids + id];
    return (double)(which == STINT_TAU_INCLUSIVE ? totals->inclusive : totals->exclusive) * tau_scale(&v->snapshots[metric]);
}

void stint_tau_calls(void *handle, long *calls, long *child_calls) {
    const stint_timer *timer = handle;
    struct totals totals = {0};
    struct view v;
    if (timer && open_view(&v)) totals = v.totals[timer->id], close_view(&v);
    if (calls) *calls = (long)totals.calls;
    if (child_calls) *child_calls = (long)totals.child_calls;
}

void stint_tau_values(void *handle, int which, double *values) {
    const stint_timer *timer = handle;
    struct view v;
    values[0] = 0;
    if (!timer || !open_view(&v)) return;
    for (size_t metric = 0; metric < v.metrics && metric < TAU_MAX_COUNTERS; metric++) values[metric] = value(&v, timer->id, metric, which);
    close_view(&v);
}

static const char *timer_name(uint32_t id) { return registry_timer(id) ? registry_timer(id)->full_name : NULL; }
static const char *event_name(uint32_t id) { return registry_event(id) && !registry_event(id)->counter_kind ? registry_event(id)->name : NULL; }
static const char *counter_name(uint32_t id) { return id == 0 ? "TIME" : registry_event(id) && !event_name(id) ? registry_event(id)->name : NULL; }

static __attribute__((noinline)) void list(const char *(*name_of)(uint32_t), const char ***names, int *count) {
    *names = NULL;
    *count = 0;
    if (!lock()) return;
    if (process_open()) *names = calloc(registry_size(), sizeof **names);
    for (uint32_t id = 0; *names && id < registry_size(); id++)
        if (name_of(id)) (*names)[(*count)++] = name_of(id);
    unlock();
}

void stint_tau_timer_names(const char ***names, int *count) { list(timer_name, names, count); }
void stint_tau_event_names(const char ***names, int *count) { list(event_name, names, count); }
void stint_tau_counter_names(const char ***names, int *count) { list(counter_name, names, count); }

static void *array(int count, size_t size) { return calloc(count > 0 ? (size_t)count : 1, size); }
static int saturated(uint64_t count) { return count < INT_MAX ? (int)count : INT_MAX; }

void stint_tau_timer_values(const char **names, int count, double ***exclusive, double ***inclusive, int **calls, int **child_calls) {
    *exclusive = array(count, sizeof **exclusive), *inclusive = array(count, sizeof **inclusive);
    *calls = array(count, sizeof **calls), *child_calls = array(count, sizeof **child_calls);
    struct view v;
    if (!*exclusive || !*inclusive || !*calls || !*child_calls || !open_view(&v)) return;
    for (int i = 0; i < count; i++) {
        double *own = (*exclusive)[i] = calloc(v.metrics, sizeof *own), *all = (*inclusive)[i] = calloc(v.metrics, sizeof *all);
        for (uint32_t id = 1; own && all && id < v.ids; id++) {
            if (!timer_name(id) || strcmp(timer_name(id), names[i]) != 0) continue;
            (*calls)[i] = saturated((uint64_t)(*calls)[i] + v.totals[id].calls);
            (*child_calls)[i] = saturated((uint64_t)(*child_calls)[i] + v.totals[id].child_calls);
            for (size_t metric = 0; metric < v.metrics; metric++) {
                own[metric] += value(&v, id, metric, STINT_TAU_EXCLUSIVE);
                all[metric] += value(&v, id, metric, STINT_TAU_INCLUSIVE);
            }
        }
    }
    close_view(&v);
}

void stint_tau_event_values(const char **names, int count, int **counts, double **max, double **min, double **mean, double **sum_sqr) {
    *counts = array(count, sizeof **counts);
    *max = array(count, sizeof **max), *min = array(count, sizeof **min), *mean = array(count, sizeof **mean), *sum_sqr = array(count, sizeof **sum_sqr);
    struct view v;
    if (!*counts || !*max || !*min || !*mean || !*sum_sqr || !open_view(&v)) return;
    const struct snapshot *s = v.snapshots;
    for (uint32_t child = s->children[stint_rt_lane.root->self].first_child; child; child = s->children[child].next_sibling) {
        const struct node *n = &s->cells[child];
        for (int i = 0; n->kind == KIND_SAMPLES && i < count; i++) {
            if (strcmp(event_name(n->id), names[i]) != 0) continue;
            (*counts)[i] = saturated(n->count);
            (*max)[i] = n->max, (*min)[i] = n->min, (*mean)[i] = n->sum / (double)n->count, (*sum_sqr)[i] = n->sum_sqr;
        }
    }
    close_view(&v);
}
