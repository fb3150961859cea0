/* GCC inlines the test at the head of such a function, and makes the rest a function of its own. */
#include <stdio.h>

#include "busy.h"

static void seldom(int step)
{
    if (step % 100) return;
    BUSY(0.05)
    if (step < 0) printf("%d %f %f\n", step, cpu_seconds(), cpu_seconds());
    BUSY(0.01)
}

int main(int count, char **arguments) {
    (void)arguments;
    for (int i = 0; i < 100 * count; i++) seldom(i);
    for (int i = 0; i < 30 * count; i++) seldom(3 * i);
}
