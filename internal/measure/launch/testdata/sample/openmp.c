#include "busy.h"

SEPARATE void work(void) { BUSY(0.15) }

int main(void) {
#pragma omp parallel num_threads(3)
    {
        work();
        STAY();
    }
    return 0;
}
