#include "busy.h"

static inline __attribute__((always_inline)) void inlined(void) {
    BUSY(0.1) /* the hot line */
}

SEPARATE void work(void) { inlined(); }
SEPARATE void thrice(void) { work(), work(), work(); STAY(); }
SEPARATE void once(void) { work(); STAY(); }

int main(void) {
    thrice();
    once();
    return 0;
}
