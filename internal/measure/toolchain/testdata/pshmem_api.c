/* pshmem.h in a program without OpenSHMEM. It is C and C++. */
#include <pthread.h>
#include <time.h>

#include "expect.h"

#ifdef __GASP_PSHMEM__
#include <pshmem.h>
#endif

static void region(unsigned tag) {
    pshmem_event_start(tag);
    pshmem_event_end(tag);
}

static void *other_thread(void *tag) {
    region(*(unsigned *)tag);
    return NULL;
}

static void control(void) {
    unsigned outer = pshmem_create_event("outer", NULL);
    pthread_t thread;
    pshmem_event_start(outer);
    CHECK(pshmem_control(0) == 1 && pshmem_control(0) == 0);
    unsigned late = pshmem_create_event("made while off", NULL), elsewhere = pshmem_create_event("other thread", NULL);
    region(late);
    pshmem_event_atomic(late);
    { STINT_SCOPE("timer while off"); }
    for (clock_t began = clock(); clock() - began < CLOCKS_PER_SEC / 10;) continue; /* long enough for samples */
    pthread_create(&thread, NULL, other_thread, &elsewhere);
    pthread_join(thread, NULL);
    pshmem_event_end(outer);
    pshmem_event_start(late);
    CHECK(pshmem_control(7) == 0 && pshmem_control(1) == 1);
    pshmem_event_end(late);
    region(late);
    pshmem_control(0);
    region(late); /* its path is known by now */
    pshmem_control(1);
}

#define ATOMIC(name, format, ...) pshmem_event_atomic(pshmem_create_event(name, format), __VA_ARGS__)

static void values(void) {
    int untouched = 5;
    ATOMIC("double", "dval=%f ival=%i", 2.5, 9);
    ATOMIC("after a string", "phase %s, iter %i", "x", -3);
    ATOMIC("wide", "100%% of %*.*s%c %zu", 4, 2, "abc", 'c', (size_t)1 << 40);
    ATOMIC("long double", "%8.2Lf", 0.25L);
    ATOMIC("after %n", "abc%n %u", &untouched, 4000000000u);
    ATOMIC("no number", "%s %", "text");
    CHECK(untouched == 5);
}

int main(void) {
    char name[] = "twice";
    unsigned first = pshmem_create_event(name, NULL), second = pshmem_create_event(name, "%d"), nameless = pshmem_create_event(NULL, NULL);
    name[0] = '?';
    CHECK(first && second && first != second);
    for (int i = 0; i < 100; i++) pshmem_create_event("unused", NULL);
    region(first);
    region(second);
    region(nameless);
    pshmem_event_atomic(nameless);
    control();
    values();
    pshmem_event_end(first);
    region(0);
    pshmem_event_atomic(9999);
    return 0;
}
