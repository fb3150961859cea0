#include "sources/waits/source.h"

bool waits_are_on;

void waits_load(void) { STORE(waits_are_on, source_is_wanted(waits_source.name)); }

REGISTER_SOURCE(waits_source);
