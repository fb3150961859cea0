#include "core/source.h"

#include <stdlib.h>
#include <string.h>

bool sources_are_counting, stint_rt_tracing;

bool source_is_wanted(const char *name) {
    const char *stacks = getenv("STINT_SAMPLE");
    for (const char *list = getenv("STINT_WITHOUT"); list && *list; list += *list == ',') {
        size_t length = strcspn(list, ",");
        if (length == strlen(name) && memcmp(list, name, length) == 0) return false;
        list += length;
    }
    return stacks && *stacks == '1';
}

const char *sources_setting(const char *variable) {
    const char *value = NULL;
    FOR_EACH_SOURCE(s)
        if (!value && (*s)->setting) value = (*s)->setting(variable);
    return value;
}

void sources_begin_overhead(void) {
    if (LOAD(sources_are_counting)) CALL_SOURCES(begin_overhead);
}

void sources_end_overhead(void) {
    if (LOAD(sources_are_counting)) CALL_SOURCES(end_overhead);
}
