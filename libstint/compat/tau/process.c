/* TAU's calls that concern the whole process: its numbers, metadata, dumps and end. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "TAU.h"
#include "compat/tau/api.h"
#include "compat/tau/files.h"
#include "compat/tau/series.h"
#include "core/calltree.h"
#include "core/clock.h"
#include "core/launcher.h"
#include "core/ledger.h"
#include "core/lock.h"
#include "core/lookup.h"
#include "core/probe.h"
#include "core/process.h"
#include "core/registry.h"
#include "core/source.h"

void stint_tau_init(void) {
    if (!stint_rt_lane.root) thread_attach(&stint_rt_lane);
}

/* Programs set node 0 for serial runs, and leave it to TAU's MPI_Init to put the rank in its place. */
void stint_tau_set_node(int node) {
    if (node > 0 || (node == 0 && !is_one_of_many_ranks())) stint_set_node(node);
}

int stint_tau_node(void) {
    if (!process_lock()) return 0;
    int node = ledger->node;
    unlock();
    return node;
}

void stint_tau_set_context(int context) {
    if (context < 0 || !process_lock()) return;
    process_set_context((uint32_t)context);
    unlock();
}

void stint_tau_register_fork(int node) {
    if (node < 0 || !lock()) return;
    process_become_node(node);
    unlock();
}

void stint_tau_exit(const char *message) {
    struct stint_lane *lane = &stint_rt_lane;
    if (message && *message) stint_set_metadata("Exit Message", message);
    sources_charge(lane);
    if (lane->root && lock()) {
        for (const struct node *n = lane_innermost(lane); n != lane->root; n = n->up) STORE(registry_timer(n->id)->allows_stray_stop, true);
        lane_stop_all(lane, ticks());
        unlock();
    }
    process_end(ENDING_EXIT);
    process_resume();
}

void stint_tau_metadata(const char *key, const char *value) { stint_set_metadata(key, value); }

void stint_tau_context_metadata(const char *key, const char *value, int kind) {
    if (!key || !lock()) return;
    const stint_timer *timer = tau_innermost(kind);
    char *placed = NULL;
    if (timer && asprintf(&placed, "%s : %s", key, timer->full_name) < 0) placed = NULL;
    unlock();
    stint_set_metadata(placed ? placed : key, value);
    free(placed);
}

void stint_tau_unsupported(const char *macro) {
    static struct lookup named;
    if (lookup_find(&named, macro, strlen(macro)) || !lock()) return;
    bool warned = lookup_find(&named, macro, strlen(macro)) || !lookup_add(&named, macro, strlen(macro), NULL);
    unlock();
    stint_rt_warn(&warned, "%s does nothing in stint", macro);
}

/* The macros have no way to return a failure. */
static void report(int error) {
    static bool warned;
    if (error) stint_rt_warn(&warned, "cannot write a dump into %s: %s; set PROFILEDIR to a folder that you can write to", dump_dir(), strerror(error));
}

void stint_tau_dump(const char *prefix, int timestamp) { report(stint_dump(&(stint_dump_options){.prefix = prefix, .timestamp = timestamp})); }
void stint_tau_dump_names(void) { report(stint_dump_timer_names()); }

void stint_tau_dump_timers(const char **names, int count, int timestamp) {
    if (names && count > 0) report(stint_dump(&(stint_dump_options){.timestamp = timestamp, .timers = names, .timer_count = (size_t)count}));
}

void stint_tau_snapshot(const char *name) {
    stint_tau_init();
    sources_charge(&stint_rt_lane);
    if (!stint_rt_lane.root || !lock()) return;
    report(series_write(name ? name : "", stint_rt_lane.root->self, false));
    unlock();
}

void stint_tau_snapshot_numbered(const char *name, long number) {
    char *numbered;
    if (asprintf(&numbered, "%s %ld", name ? name : "", number) < 0) return;
    stint_tau_snapshot(numbered);
    free(numbered);
}

void stint_tau_purge(void) { lane_purge(&stint_rt_lane); }
