/* The files of a profile or a dump: where they go, what they are called, and that each appears whole. */
#include "runtime.h"

#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

const char *dump_dir(void) {
    const char *dir = setting("PROFILEDIR");
    return dir ? dir : ".";
}

/* Returns path, which is empty if the name is too long. With counters, each metric has a folder; null stands for none. */
char *dump_name_file(char path[PATH_MAX], const char *metric, const char *prefix, uint32_t context, uint32_t thread) {
    const char *dir = prefix[0] == '/' ? "" : dump_dir(), *slash = strrchr(prefix, '/'), *base = slash ? slash + 1 : prefix;
    char folder[MAX_METRIC_NAME + 16] = "";
    if (metric && registry_counter_after(0)) snprintf(folder, sizeof folder, "MULTI__%s/", metric);
    if (snprintf(path, PATH_MAX, "%s/%.*s%s%s.%d.%u.%u", dir, (int)(base - prefix), prefix, folder, base, (int)ledger->node, context, thread) >= PATH_MAX)
        path[0] = '\0';
    return path;
}

static char *name_file(char path[PATH_MAX], const char *prefix, uint32_t context, uint32_t thread) {
    return dump_name_file(path, "TIME", prefix, context, thread);
}

static void make_parents(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777); /* if this matters, creating the file will say why */
    }
}

int dump_replace_file(char *path, const char *content, size_t size) {
    char temp[PATH_MAX + 32];
    struct rlimit limit;
    if (!*path) return ENAMETOOLONG;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size) return EFBIG; /* would raise SIGXFSZ */
    make_parents(path);
    snprintf(temp, sizeof temp, "%.*s/.stint-%d-%d", (int)(strrchr(path, '/') - path), path, (int)ledger->node, (int)getpid());
    FILE *file = fopen(temp, "we");
    if (!file) return errno;
    int error = fwrite(content, 1, size, file) == size ? 0 : errno;
    if (fclose(file) != 0 && !error) error = errno;
    if (!error && rename(temp, path) != 0) error = errno;
    if (error) unlink(temp);
    return error;
}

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

static bool written_by_lineage(const char *path) {
    char head[256] = "";
    FILE *file = attributes && strcmp(attributes->key, LINEAGE_KEY) == 0 ? fopen(path, "re") : NULL;
    if (!file) return false;
    bool found = fread(head, 1, sizeof head - 1, file) > 0 && strstr(head, attributes->value);
    fclose(file);
    return found;
}

/* An earlier run's profile is replaced, as TAU's users expect, but not the one
 * that this process wrote before it called exec. */
uint32_t dump_context(void) {
    static uint32_t context, claimed_by, asked;
    char path[PATH_MAX];
    if (claimed_by != ledger->pid || asked != process_context()) {
        claimed_by = ledger->pid;
        for (context = asked = process_context(); written_by_lineage(name_file(path, "profile", context, 0));) context++;
    }
    return context;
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

void dump_final_profile(void) {
    static bool warned_of_failure, warned_of_full;
    if (ledger->flags & FLAG_FULL) stint_rt_warn(&warned_of_full, "the ledger could not grow; new call paths were left out, and their time is their callers'");
    int error = write_in_chosen_format();
    if (error) stint_rt_warn(&warned_of_failure, "cannot write the profile into %s: %s; set PROFILEDIR, or use `stint run`", dump_dir(), strerror(error));
}

/* TAU's stamp has whole seconds, so further dumps within one are numbered. */
static void stamp_prefix(char *stamped, size_t size, const char *prefix) {
    char stamp[32] = "", number[16] = "", path[PATH_MAX];
    time_t now = time(NULL);
    if (ctime_r(&now, stamp)) stamp[strcspn(stamp, "\n")] = '\0';
    if (stamp[8] == ' ') stamp[8] = '0';
    for (char *space; (space = strchr(stamp, ' '));) *space = '-';
    for (int next = 2;; next++) {
        snprintf(stamped, size, "%s__%s%s__", prefix, stamp, number);
        if (access(name_file(path, stamped, dump_context(), 0), F_OK) != 0) return;
        snprintf(number, sizeof number, "-%d", next);
    }
}

int stint_dump(const stint_dump_options *options) {
    stint_dump_options chosen = options ? *options : (stint_dump_options){0};
    if (!chosen.prefix || !*chosen.prefix) chosen.prefix = chosen.timers ? "sel_dump" : "dump";
    meter_charge(&stint_rt_lane);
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
