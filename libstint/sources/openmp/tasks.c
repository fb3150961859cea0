#include "sources/openmp/tasks.h"

#include "core/process.h"
#include "sources/openmp/team.h"

enum { STAND_INS = 256 };

static outlined *tasks[STAND_INS];

static __attribute__((noinline)) void run_task(void *data, unsigned number) {
    uintptr_t suspended = wait_suspend();
    own_part.tasks++;
    OBSERVE(tasks[number])(data);
    own_part.tasks -= own_part.tasks > 0; /* a forked child has counted none */
    if (suspended) wait_resume(suspended);
}

#define SIXTEEN(each, high) \
    each(high##0) each(high##1) each(high##2) each(high##3) each(high##4) each(high##5) each(high##6) each(high##7) \
    each(high##8) each(high##9) each(high##a) each(high##b) each(high##c) each(high##d) each(high##e) each(high##f)
#define ALL(each) \
    SIXTEEN(each, 0x0) SIXTEEN(each, 0x1) SIXTEEN(each, 0x2) SIXTEEN(each, 0x3) SIXTEEN(each, 0x4) SIXTEEN(each, 0x5) SIXTEEN(each, 0x6) SIXTEEN(each, 0x7) \
    SIXTEEN(each, 0x8) SIXTEEN(each, 0x9) SIXTEEN(each, 0xa) SIXTEEN(each, 0xb) SIXTEEN(each, 0xc) SIXTEEN(each, 0xd) SIXTEEN(each, 0xe) SIXTEEN(each, 0xf)
#define DEFINE(number) static void stand_in_##number(void *data) { run_task(data, number); }
#define LIST(number) stand_in_##number,

ALL(DEFINE)
static outlined *const stand_ins[STAND_INS] = {ALL(LIST)};

outlined *task_stand_in(outlined *task) {
    static bool warned;
    size_t first = (uintptr_t)task * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    for (size_t i = first; i < first + STAND_INS; i++) {
        outlined **slot = &tasks[i % STAND_INS], *known = OBSERVE(*slot);
        if (!known && __atomic_compare_exchange_n(slot, &known, task, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) known = task;
        if (known == task) return stand_ins[i % STAND_INS];
    }
    if (!LOAD(warned)) stint_rt_warn(&warned, "the program has over %d OpenMP task constructs, so some tasks count as the wait in which they ran", STAND_INS);
    return task;
}
