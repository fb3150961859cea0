/* Dumps, and the profile that a program writes at its end if no `stint run` collects it. Both are in TAU's formats. */
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "compat/tau/files.h"
#include "compat/tau/profile.h"
#include "compat/tau/series.h"
#include "compat/tau/settings.h"
#include "core/launcher.h"
#include "core/ledger.h"
#include "core/lock.h"
#include "core/process.h"
#include "core/snapshot.h"
#include "core/source.h"

/* Writes a lane of the snapshot or, without one, the timers' names. */
static int write_file(char *path, const struct snapshot *snapshot, uint32_t root, const stint_dump_options *options) {
    char *content = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&content, &size);
    if (!out) return errno;
    /* The program's locale may write decimal commas. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), previous = uselocale(plain);
    if (!snapshot) tau_write_names(out);
    bool whole = (!snapshot || tau_write_lane(out, snapshot, root, options)) && !ferror(out);
    uselocale(previous);
    if (plain) freelocale(plain);
    int error = fclose(out) == 0 && whole ? dump_replace_file(path, content, size) : ENOMEM;
    free(content);
    return error;
}

static int write_metric(const struct snapshot *snapshot, const char *prefix, const stint_dump_options *options) {
    char path[PATH_MAX], metric[MAX_METRIC_NAME];
    tau_metric_name(snapshot, metric);
    uint32_t context = dump_context(), threads = 0;
    int error = 0;
    for (uint32_t cell = 0; cell < snapshot->count && !error; cell++)
        if (snapshot_is_root(snapshot, cell)) error = write_file(dump_name_file(path, metric, prefix, context, threads++), snapshot, cell, options);
    /* An earlier run's further threads would be read as part of this one. */
    while (!error && unlink(dump_name_file(path, metric, prefix, context, threads++)) == 0) continue;
    return error;
}

static int write_lanes(const char *prefix, const stint_dump_options *options) {
    struct snapshot snapshot;
    if (!snapshot_take(&snapshot)) return ENOMEM;
    int error;
    do error = write_metric(&snapshot, prefix, options);
    while (!error && snapshot_next_metric(&snapshot));
    snapshot_free(&snapshot);
    return error;
}

/* Merging ranks would take a gather at exit. */
static int write_in_chosen_format(void) {
    static bool warned;
    bool alone = !is_one_of_many_ranks() && ledger->node == 0 && dump_context() == 0, merged = settings.format == FORMAT_MERGED;
    if (merged && !alone && ledger->node == 0) stint_rt_warn(&warned, "each process writes its own snapshot files; `cat snapshot.* > tauprofile.xml` merges them");
    int error = settings.format == FORMAT_SNAPSHOT || (merged && !alone) || series_is_begun() ? series_write("final", 0, false) : 0;
    if (merged && alone) return series_write("final", 0, true);
    return settings.format == FORMAT_PROFILE ? write_lanes("profile", &(stint_dump_options){0}) : error;
}

static void write_final_profile(void) {
    static bool warned_of_failure, warned_of_full;
    if (ledger_is_file()) return;
    if (ledger->flags & FLAG_FULL) stint_rt_warn(&warned_of_full, "the ledger could not grow; new call paths were left out, and their time is their callers'");
    int error = write_in_chosen_format();
    if (error) stint_rt_warn(&warned_of_failure, "cannot write the profile into %s: %s; set PROFILEDIR, or use `stint run`", dump_dir(), strerror(error));
}

static const struct source hooks = {.name = "compat", .open = settings_apply, .setting = settings_equivalent, .end = write_final_profile};
REGISTER_SOURCE(hooks);

/* TAU's stamp has whole seconds, so further dumps within one are numbered. */
static void stamp_prefix(char *stamped, size_t size, const char *prefix) {
    char stamp[32] = "", number[16] = "", path[PATH_MAX];
    time_t now = time(NULL);
    if (ctime_r(&now, stamp)) stamp[strcspn(stamp, "\n")] = '\0';
    if (stamp[8] == ' ') stamp[8] = '0';
    for (char *space; (space = strchr(stamp, ' '));) *space = '-';
    for (int next = 2;; next++) {
        snprintf(stamped, size, "%s__%s%s__", prefix, stamp, number);
        if (access(dump_name_file(path, "TIME", stamped, dump_context(), 0), F_OK) != 0) return;
        snprintf(number, sizeof number, "-%d", next);
    }
}

int stint_dump(const stint_dump_options *options) {
    stint_dump_options chosen = options ? *options : (stint_dump_options){0};
    if (!chosen.prefix || !*chosen.prefix) chosen.prefix = chosen.timers ? "sel_dump" : "dump";
    sources_charge(&stint_rt_lane);
    if (!lock()) return EDEADLK;
    int error = process_open() ? 0 : ENOMEM;
    char stamped[PATH_MAX];
    if (!error && chosen.timestamp) stamp_prefix(stamped, sizeof stamped, chosen.prefix);
    if (!error) error = write_lanes(chosen.timestamp ? stamped : chosen.prefix, &chosen);
    unlock();
    return error;
}

int stint_dump_timer_names(void) {
    if (!lock()) return EDEADLK;
    char path[PATH_MAX];
    int error = process_open() ? write_file(dump_name_file(path, NULL, "dump_functionnames_n,c,t", dump_context(), 0), NULL, 0, NULL) : ENOMEM;
    unlock();
    return error;
}
