/* Uses each construct that stint follows, and checks its result. It is also C++. */
#include <assert.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../sample/busy.h"

SEPARATE void work(void) { BUSY(0.03) }
SEPARATE void task_work(void) { BUSY(0.03) }
SEPARATE void alone(void) { BUSY(0.1) }
SEPARATE void holding(void) { BUSY(0.05) }

SEPARATE void loops(void) {
    long sum = 0, next = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum)
    for (int i = 0; i < 3; i++) work(), sum += i;
#pragma omp parallel for schedule(dynamic, 2)
    for (int i = 5; i < 50; i += 5) __atomic_add_fetch(&sum, i, __ATOMIC_RELAXED);
#pragma omp parallel for schedule(runtime)
    for (int i = 0; i < 10; i++) __atomic_add_fetch(&sum, 1, __ATOMIC_RELAXED);
#pragma omp parallel for schedule(static, 1) ordered
    for (int i = 0; i < 9; i++) {
#pragma omp ordered
        assert(next++ == i);
    }
#pragma omp parallel sections
    {
        __atomic_add_fetch(&sum, 1000, __ATOMIC_RELAXED);
#pragma omp section
        __atomic_add_fetch(&sum, 2000, __ATOMIC_RELAXED);
    }
    assert(sum == 3 + 225 + 10 + 3000);
}

SEPARATE void meet(void) {
#pragma omp barrier
    STAY();
}

SEPARATE void barriers(void) {
#pragma omp parallel
    {
        for (int i = 0; i < 7; i++) meet();
        int chosen = 0;
#pragma omp single copyprivate(chosen)
        chosen = 42;
        assert(chosen == 42);
    }
    STAY();
}

SEPARATE void locks(void) {
    int count = 0, arrived = 0;
    omp_lock_t lock;
    omp_nest_lock_t nested;
    omp_init_lock(&lock), omp_init_nest_lock(&nested);
#pragma omp parallel
    {
        for (int i = 0; i < 2; i++) {
#pragma omp critical
            holding();
#pragma omp critical(counting)
            count++;
        }
#pragma omp master
        omp_set_lock(&lock);
#pragma omp barrier
        if (omp_get_thread_num() == 0) {
            while (__atomic_load_n(&arrived, __ATOMIC_ACQUIRE) < 2) usleep(1000);
            alone();
        } else {
            assert(!omp_test_lock(&lock));
            work();
            __atomic_add_fetch(&arrived, 1, __ATOMIC_RELEASE);
            omp_set_lock(&lock);
        }
        omp_unset_lock(&lock);
        omp_set_nest_lock(&nested), omp_set_nest_lock(&nested);
        arrived++;
        omp_unset_nest_lock(&nested), omp_unset_nest_lock(&nested);
    }
    assert(count == 6 && arrived == 5);
}

SEPARATE int fibonacci(int n) {
    if (n < 2) return n;
    int a, b;
#pragma omp task shared(a)
    a = fibonacci(n - 1);
#pragma omp task shared(b) untied
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

SEPARATE void tasks(void) {
    int sum = 0;
#pragma omp parallel
#pragma omp single nowait
    for (int i = 0; i < 6; i++) {
#pragma omp task
        task_work();
    }
#pragma omp parallel reduction(task, + : sum)
#pragma omp single
    {
#pragma omp task in_reduction(+ : sum)
        sum += fibonacci(15);
#pragma omp taskloop in_reduction(+ : sum)
        for (int i = 0; i < 100; i++) sum += i;
    }
    assert(sum == 610 + 4950);
}

SEPARATE void inner(void) {
#pragma omp parallel num_threads(2)
    work();
    STAY();
}

SEPARATE void outer(void) {
#pragma omp parallel num_threads(2)
    inner();
    STAY();
}

/* With nothing to share and nothing after it, the call of the runtime becomes a jump. */
SEPARATE void jumps(void) {
#pragma omp parallel
    work();
}

#if defined(__clang__) || defined(__cplusplus)
static void old_style(void) {}
#else
void GOMP_parallel_start(void (*body)(void *), void *data, unsigned threads), GOMP_parallel_end(void);

SEPARATE static void old_body(void *data) {
    work();
    STAY();
}

/* This is what GCC made of a region before 4.9. */
SEPARATE void old_style(void) {
    GOMP_parallel_start(old_body, NULL, 0);
    old_body(NULL);
    GOMP_parallel_end();
    STAY();
}
#endif

SEPARATE void forks(void) {
#pragma omp parallel
#pragma omp master
    {
        int status = 0;
        if (fork() == 0) _exit(7);
        assert(wait(&status) > 0 && WEXITSTATUS(status) == 7);
    }
    STAY();
}

SEPARATE void crashes(void) {
#pragma omp parallel
    if (omp_get_thread_num() == 1) work(), *(volatile int *)0 = 1;
    STAY();
}

/* With one argument, regions nest, and with two it crashes. It ends with _exit, which is no crash though the workers are still in their team. */
int main(int argc, char **argv) {
    (void)argv;
    omp_set_num_threads(3);
    omp_set_max_active_levels(argc);
    if (argc == 1) loops(), alone(), barriers(), locks(), tasks(), jumps(), old_style(), forks();
    if (argc == 3) crashes();
    outer();
    puts("done"), fflush(stdout);
    _exit(0);
}
