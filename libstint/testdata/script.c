/* Starts and stops timers as the numbers in a file say. */
#include "scenario.h"

#include <stdlib.h>

int main(int argc, char **argv) {
    FILE *script = argc == 2 ? fopen(argv[1], "r") : NULL;
    assert(script);
    for (int step; fscanf(script, "%d", &step) == 1;) {
        char name[16];
        snprintf(name, sizeof name, "%d", abs(step));
        (step > 0 ? stint_start : stint_stop)(stint_timer_new(name));
    }
    return fclose(script);
}
