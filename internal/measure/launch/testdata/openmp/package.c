/* A library with a runtime of its own, as Python's packages have. If a call reached another runtime, its threads would have wrong numbers. */
#include <omp.h>

#include "../sample/busy.h"

SEPARATE void work(void) { BUSY(0.03) }

static int sum;

int compute(void) {
    sum = 0;
#pragma omp parallel num_threads(3)
    {
        work();
#pragma omp critical
        sum += 1 << omp_get_thread_num();
    }
    return sum;
}

/* The loader's lock is held meanwhile. */
__attribute__((constructor)) static void load(void) { compute(); }
