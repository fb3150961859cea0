/* Works in one function, sleeps, and works in another. */
#include <unistd.h>

#include "busy.h"

SEPARATE static void first(void) { BUSY(0.3) }
SEPARATE static void second(void) { BUSY(0.31) }

int main(void) {
    first();
    usleep(1000 * 1000);
    second();
    return 0;
}
