/* Tells the sources that a library may be gone. */
#include <dlfcn.h>

#include "core/source.h"
#include "interpose/next.h"

RUNTIME_API int dlclose(void *handle) {
    int result = NEXT(dlclose)(handle);
    CALL_SOURCES(after_dlclose);
    return result;
}
