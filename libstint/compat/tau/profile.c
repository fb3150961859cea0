/* TAU's profile format, for a program that runs without `stint run` and for dumps. */
#include "compat/tau/profile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "compat/tau/rows.h"
#include "compat/tau/settings.h"
#include "core/ledger.h"
#include "core/metadata.h"
#include "core/registry.h"

struct writer {
    FILE *out;
    const struct snapshot *snapshot;
    uint32_t path[MAX_DEPTH + 1];
};

/* The format escapes nothing, so what would end a line or split a path must go. */
static void put_name(FILE *out, const char *name) {
    for (; *name; name++) {
        putc(*name == '\n' || *name == '\r' ? ' ' : *name, out);
        if (name[0] == '=' && name[1] == '>') putc(' ', out);
    }
}

static void put_timer_name(FILE *out, uint32_t id) { put_name(out, id ? registry_timer(id)->full_name : ".TAU application"); }

void tau_put_xml(FILE *out, const char *text) {
    for (; *text; text++) {
        if (strchr("&<>\"'\n\r\t", *text))
            fprintf(out, "&#x%x;", *text);
        else
            putc((unsigned char)*text < ' ' ? ' ' : *text, out);
    }
}

static void put_attribute(FILE *out, const char *key, const char *value) {
    fputs("<attribute><name>", out);
    tau_put_xml(out, key);
    fputs("</name><value>", out);
    tau_put_xml(out, value);
    fputs("</value></attribute>", out);
}

const char *tau_metric_name(const struct snapshot *s, char name[MAX_METRIC_NAME]) {
    snprintf(name, MAX_METRIC_NAME, "%.*s", MAX_METRIC_NAME - (int)sizeof "_TIME", s->counter ? s->counter->name : "TIME");
    for (char *c = name; *c; c++)
        if ((unsigned char)*c <= ' ' || *c == '/') *c = '_';
    if (s->is_time && !strcasestr(name, "TIME")) strcat(name, "_TIME");
    for (char *word; !s->is_time && (word = strcasestr(name, "TIME"));) word[1] = '_';
    return name;
}

void tau_put_metadata(FILE *out) {
    for (const struct attribute *a = attributes; a; a = a->next) put_attribute(out, a->key, a->value);
    char number[32];
    snprintf(number, sizeof number, "%" PRIu32, ledger->pid);
    put_attribute(out, "pid", number);
    snprintf(number, sizeof number, "%" PRId64, ledger->started_unix / 1000);
    put_attribute(out, "Starting Timestamp", number);
    /* In whole numbers, since %f follows the program's locale. */
    snprintf(number, sizeof number, "%" PRId64 ".%06" PRId64, ledger->cpu / 1000000000, ledger->cpu / 1000 % 1000000);
    if (ledger->cpu) put_attribute(out, "CPU Time (s)", number);
    snprintf(number, sizeof number, "%" PRId64, ledger->peak_memory);
    if (ledger->peak_memory) put_attribute(out, "Peak Memory (bytes)", number);
}

static void put_header(FILE *out, size_t rows, const char *metric) {
    fprintf(out, "%zu templated_functions_MULTI_%s\n# Name Calls Subrs Excl Incl ProfileCalls # <metadata>", rows, metric);
    tau_put_metadata(out);
    put_attribute(out, "Metric Name", metric);
    fputs("</metadata>\n", out);
}

/* Writes the row whose name is path[first] to path[last]. */
static void put_row(const struct writer *w, uint32_t first, uint32_t last, const struct totals *values) {
    putc('"', w->out);
    for (uint32_t i = first; i <= last; i++) {
        put_timer_name(w->out, w->path[i]);
        if (i < last) fputs(" => ", w->out);
    }
    double scale = tau_scale(w->snapshot);
    fprintf(w->out, "\" %" PRIu64 " %" PRIu64 " %.16G %.16G 0 GROUP=\"%s", values->calls, values->child_calls,
            (double)values->exclusive * scale, (double)values->inclusive * scale, first < last ? "TAU_CALLPATH|" : "");
    const stint_timer *timer = registry_timer(w->path[last]);
    for (const char *c = timer ? timer->group : "TAU_DEFAULT"; *c; c++) putc(strchr("\"\n\r", *c) ? ' ' : *c, w->out);
    fputs(timer && timer->phase ? "|TAU_PHASE\" \n" : "\" \n", w->out);
}

static size_t count_below(const struct snapshot *s, uint32_t cell, uint32_t kind) {
    size_t count = 0;
    for (uint32_t child = s->children[cell].first_child; child; child = s->children[child].next_sibling)
        if (s->cells[child].kind == kind) count += 1 + count_below(s, child, kind);
    return count;
}

static void put_path_row(struct writer *w, const struct tau_row *row) {
    for (uint32_t i = row->length, cell = row->cell; i > 0; cell = w->snapshot->cells[cell].parent) w->path[--i] = w->snapshot->cells[cell].id;
    put_row(w, 0, row->length - 1, &row->values);
}

static void put_events(FILE *out, const struct snapshot *s, uint32_t root) {
    size_t count = count_below(s, root, KIND_SAMPLES);
    if (count) fprintf(out, "%zu userevents\n# eventname numevents max min mean sumsqr\n", count);
    for (uint32_t child = s->children[root].first_child; child; child = s->children[child].next_sibling) {
        const struct node *n = &s->cells[child];
        if (n->kind != KIND_SAMPLES) continue;
        putc('"', out);
        /* A context event's name has a path in it. */
        for (const char *c = or_unnamed(registry_event(n->id)->name); *c; c++) putc(*c == '\n' || *c == '\r' ? ' ' : *c, out);
        fprintf(out, "\" %" PRIu64 " %.16G %.16G %.16G %.16G\n", n->count, n->max, n->min, n->sum / (double)n->count, n->sum_sqr);
    }
}

static bool is_chosen(uint32_t id, const stint_dump_options *options) {
    if (!options->timers) return true;
    for (size_t i = 0; id && i < options->timer_count; i++)
        if (options->timers[i] && strcmp(options->timers[i], registry_timer(id)->full_name) == 0) return true;
    return false;
}

bool tau_write_lane(FILE *out, const struct snapshot *snapshot, uint32_t root, const stint_dump_options *options) {
    struct totals *totals = calloc(registry_size(), sizeof *totals);
    size_t path_count = 1; /* the first is the root, which has a flat row */
    struct tau_row *paths = totals && !options->timers && settings.path_length > 1 ? rows_of(snapshot, root, settings.path_length, &path_count) : NULL;
    if (!totals || path_count == 0) return free(totals), false;
    snapshot_flatten(snapshot, root, totals);
    size_t rows = path_count - 1;
    for (uint32_t id = 0; id < registry_size(); id++) {
        if (totals[id].calls && !is_chosen(id, options)) totals[id].calls = 0;
        rows += totals[id].calls != 0;
    }

    struct writer w = {.out = out, .snapshot = snapshot};
    put_header(out, rows, tau_metric_name(snapshot, (char[MAX_METRIC_NAME]){0}));
    for (uint32_t id = 0; id < registry_size(); id++) {
        w.path[1] = id;
        if (totals[id].calls) put_row(&w, 1, 1, &totals[id]);
    }
    free(totals);
    for (size_t i = 1; i < path_count; i++) put_path_row(&w, &paths[i]);
    free(paths);
    fputs("0 aggregates\n", out);
    put_events(out, snapshot, root);
    return true;
}

void tau_write_names(FILE *out) {
    size_t count = 0;
    for (uint32_t id = 1; id < registry_size(); id++) count += registry_timer(id) != NULL;
    fprintf(out, "number of functions %zu\n", count);
    for (uint32_t id = 1; id < registry_size(); id++) {
        if (!registry_timer(id)) continue;
        put_timer_name(out, id);
        putc('\n', out);
    }
}
