/* Stands in front of longjmp, by which a signal handler can leave a wrapper. setjmp.h is left out, since it may rename these. */
#include "core/source.h"
#include "interpose/next.h"

#define JUMP(function)                                                     \
    RUNTIME_API __attribute__((noreturn)) void function(void *, int);      \
    void function(void *target, int value) {                               \
        CALL_SOURCES(before_jump);                                         \
        NEXT(function)(target, value);                                     \
        __builtin_unreachable();                                           \
    }

JUMP(longjmp)
JUMP(_longjmp)
JUMP(siglongjmp)
JUMP(__longjmp_chk)
