#include "../sample/busy.h"

SEPARATE void work(void) { BUSY(0.002) }

int main(void) {
#pragma omp parallel num_threads(2)
    work();
    return 0;
}
