/* Leaves its warm-up out of the profile, as TAU's users do. */
#include <TAU.h>

#include "busy.h"

SEPARATE void warm_up(void) { BUSY(0.1) }
SEPARATE void kernel(void) { BUSY(0.1) }

int main(void) {
    TAU_START("solve");
    warm_up();
    TAU_DB_PURGE();
    kernel();
    TAU_STOP("solve");
    return 0;
}
