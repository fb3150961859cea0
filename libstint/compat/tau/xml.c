/* TAU's XML, for snapshots and merged profiles. Each block is whole in itself, so files can be joined. */
#include "compat/tau/xml.h"

#include <inttypes.h>
#include <stdlib.h>

#include "compat/tau/profile.h"
#include "compat/tau/rows.h"
#include "compat/tau/settings.h"
#include "core/clock.h"
#include "core/ledger.h"
#include "core/registry.h"

/* The flat rows and then the path rows of one metric, which every metric has in the same order. */
struct table {
    struct tau_row *rows[2];
    size_t counts[2];
    double scale;
    char metric[MAX_METRIC_NAME];
};

/* Ids stay the same from one snapshot to the next. */
static uint32_t row_id(const struct snapshot *s, const struct tau_row *row) { return row->length == 1 ? 2 * s->cells[row->cell].id : 2 * row->cell + 1; }

static void put_path(FILE *out, const struct snapshot *s, uint32_t cell, uint32_t length) {
    if (length > 1) put_path(out, s, s->cells[cell].parent, length - 1), fputs(" =&gt; ", out);
    const stint_timer *timer = registry_timer(s->cells[cell].id);
    for (const char *c = timer ? timer->full_name : ".TAU application"; *c; c++) tau_put_xml(out, (char[]){c[0], c[0] == '=' && c[1] == '>' ? ' ' : '\0', '\0'});
}

static void define_row(FILE *out, const struct snapshot *s, const struct tau_row *row) {
    const stint_timer *timer = registry_timer(s->cells[row->cell].id);
    fprintf(out, "<event id=\"%" PRIu32 "\"><name>", row_id(s, row));
    put_path(out, s, row->cell, row->length);
    fputs(row->length > 1 ? "</name><group>TAU_CALLPATH|" : "</name><group>", out);
    tau_put_xml(out, timer ? timer->group : "TAU_DEFAULT");
    fputs(timer && timer->phase ? "|TAU_PHASE</group></event>\n" : "</group></event>\n", out);
}

static void put_values(FILE *out, const struct snapshot *s, const struct table *tables, size_t metrics) {
    fputs("<interval_data metrics=\"", out);
    for (size_t metric = 0; metric < metrics; metric++) fprintf(out, "%zu ", metric);
    fputs("\">\n", out);
    /* The root is the first path row too. */
    for (size_t part = 0; part < 2; part++) {
        for (size_t i = part; i < tables->counts[part]; i++) {
            const struct tau_row *row = &tables->rows[part][i];
            fprintf(out, "%" PRIu32 " %" PRIu64 " %" PRIu64, row_id(s, row), row->values.calls, row->values.child_calls);
            for (const struct table *t = tables; t < tables + metrics; t++)
                fprintf(out, " %.16G %.16G", (double)t->rows[part][i].values.exclusive * t->scale, (double)t->rows[part][i].values.inclusive * t->scale);
            putc('\n', out);
        }
    }
    fputs("</interval_data>\n", out);
}

static void put_events(FILE *out, const struct snapshot *s, uint32_t root, bool define) {
    for (uint32_t child = s->children[root].first_child; child; child = s->children[child].next_sibling) {
        const struct node *n = &s->cells[child];
        if (n->kind != KIND_SAMPLES) continue;
        if (define) {
            fprintf(out, "<userevent id=\"%" PRIu32 "\"><name>", n->id);
            tau_put_xml(out, or_unnamed(registry_event(n->id)->name));
            fputs("</name></userevent>\n", out);
        } else {
            fprintf(out, "%" PRIu32 " %" PRIu64 " %.16G %.16G %.16G %.16G\n", n->id, n->count, n->max, n->min, n->sum / (double)n->count, n->sum_sqr);
        }
    }
}

static void put_block(FILE *out, const struct snapshot *s, uint32_t root, uint32_t context, const char *name, const struct table *tables, size_t metrics) {
    char id[64];
    uint32_t thread = s->cells[root].parent;
    snprintf(id, sizeof id, "%d.%u.%u.%u", (int)ledger->node, context, thread, ledger->pid);
    fprintf(out, "<profile_xml>\n<thread id=\"%s\" node=\"%d\" context=\"%u\" thread=\"%u\">\n<metadata>", id, (int)ledger->node, context, thread);
    tau_put_metadata(out);
    fprintf(out, "</metadata>\n</thread>\n<definitions thread=\"%s\">\n", id);
    for (size_t metric = 0; metric < metrics; metric++) {
        fprintf(out, "<metric id=\"%zu\"><name>", metric);
        tau_put_xml(out, tables[metric].metric);
        fputs("</name><units>unknown</units></metric>\n", out);
    }
    for (size_t part = 0; part < 2; part++)
        for (size_t i = part; i < tables->counts[part]; i++) define_row(out, s, &tables->rows[part][i]);
    put_events(out, s, root, true);
    fprintf(out, "</definitions>\n<profile thread=\"%s\">\n<name>", id);
    tau_put_xml(out, name);
    fprintf(out, "</name>\n<timestamp>%" PRIu64 "</timestamp>\n", nanoseconds(CLOCK_REALTIME) / 1000);
    put_values(out, s, tables, metrics);
    fputs("<atomic_data>\n", out);
    put_events(out, s, root, false);
    fputs("</atomic_data>\n</profile>\n</profile_xml>\n", out);
}

bool tau_write_block(FILE *out, const struct snapshot *metrics, size_t count, uint32_t root, uint32_t context, const char *name) {
    struct table *tables = calloc(count, sizeof *tables);
    if (!tables) return false;
    bool whole = true;
    for (size_t i = 0; i < count; i++) {
        struct table *t = &tables[i];
        t->scale = tau_scale(&metrics[i]);
        tau_metric_name(&metrics[i], t->metric);
        whole &= (t->rows[0] = rows_of(&metrics[i], root, 1, &t->counts[0])) != NULL;
        if (settings.path_length > 1) whole &= (t->rows[1] = rows_of(&metrics[i], root, settings.path_length, &t->counts[1])) != NULL;
    }
    if (whole) put_block(out, metrics, root, context, name, tables, count);
    for (size_t i = 0; i < count; i++) free(tables[i].rows[0]), free(tables[i].rows[1]);
    free(tables);
    return whole;
}
