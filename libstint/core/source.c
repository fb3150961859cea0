#include "core/source.h"

bool sources_are_counting;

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
