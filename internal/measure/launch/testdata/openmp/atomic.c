/* Two threads add to one sum atomically, for half a second of CPU time each. */
#include <time.h>

double sum;
long count;

__attribute__((noinline)) static void tally(int is_double) {
    for (int i = 0; i < 10000; i++) {
        if (is_double) {
#pragma omp atomic
            sum += i;
        } else {
            __atomic_fetch_add(&count, i, __ATOMIC_RELAXED);
        }
    }
}

int main(int argc, char **argv) {
#pragma omp parallel num_threads(2)
    for (struct timespec used = {0}; used.tv_nsec < 500000000; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used)) tally(argc > 1);
}
