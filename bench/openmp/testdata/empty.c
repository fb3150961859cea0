/* Prints the nanoseconds that a thousand empty regions of two threads take: the median of many rounds. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 31, REGIONS = 1000 };

static int compare(const void *a, const void *b) { return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b); }

int main(void) {
    double times[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double began = omp_get_wtime();
        for (int i = 0; i < REGIONS; i++) {
#pragma omp parallel num_threads(2)
            __asm__ volatile("");
        }
        times[round] = omp_get_wtime() - began;
    }
    qsort(times, ROUNDS, sizeof *times, compare);
    printf("%.0f\n", 1e9 * times[ROUNDS / 2]);
    return 0;
}
