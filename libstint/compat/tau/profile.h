/* Writes TAU's profile format. All of these need the lock. */
#ifndef STINT_COMPAT_TAU_PROFILE_H
#define STINT_COMPAT_TAU_PROFILE_H

#include <stdio.h>

#include "core/snapshot.h"

/* Writes one lane as a TAU profile: all of it, or the flat rows of the timers that options name. */
bool tau_write_lane(FILE *out, const struct snapshot *snapshot, uint32_t root, const stint_dump_options *options);
void tau_write_names(FILE *out);
void tau_put_xml(FILE *out, const char *text);
void tau_put_metadata(FILE *out);
/* From a span to TAU's value: times are in microseconds. */
static inline double tau_scale(const struct snapshot *snapshot) { return snapshot->scale * (snapshot->is_time ? 1e6 : 1); }
enum { MAX_METRIC_NAME = 200 };
/* Names the snapshot's metric as TAU needs: in one word, which has TIME in it only if it is a time. */
const char *tau_metric_name(const struct snapshot *snapshot, char name[MAX_METRIC_NAME]);

#endif
