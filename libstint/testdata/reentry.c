/* Timers in places where the runtime must not call malloc: inside it, and in a signal handler. */
#include "scenario.h"

#include <TAU.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

extern void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
extern void __libc_free(void *);

static pthread_mutex_t heap_lock = PTHREAD_MUTEX_INITIALIZER;
static volatile sig_atomic_t timing_heap, calls, signals;

static void measure_anew(const char *kind, int number) {
    char name[32];
    snprintf(name, sizeof name, "%s %d", kind, number);
    stint_timer *outer = start(kind);
    tick(name);
    TAU_START(name);
    TAU_TRIGGER_CONTEXT_EVENT(kind, 1);
    TAU_STOP(name);
    stint_stop(outer);
}

#define LOCKED(call)                                   \
    pthread_mutex_lock(&heap_lock);                    \
    if (timing_heap) measure_anew("heap", calls++);    \
    call;                                              \
    pthread_mutex_unlock(&heap_lock)

void *malloc(size_t size) { LOCKED(void *block = __libc_malloc(size)); return block; }
void *calloc(size_t count, size_t size) { LOCKED(void *block = __libc_calloc(count, size)); return block; }
void *realloc(void *old, size_t size) { LOCKED(void *block = __libc_realloc(old, size)); return block; }
void free(void *block) { LOCKED(__libc_free(block)); }

static void *allocate(void *unused) {
    for (int i = 0; i < 200; i++) free(malloc(100));
    return unused;
}

static void in_malloc(void) {
    pthread_t thread;
    timing_heap = 1;
    assert(pthread_create(&thread, NULL, allocate, NULL) == 0);
    allocate(NULL);
    pthread_join(thread, NULL);
    timing_heap = 0;
}

static void on_alarm(int number) {
    if (number && signals < 500) measure_anew("handler", signals++);
}

static void in_handler(void) {
    stint_timer *timer = stint_timer_new("loop");
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    while (signals < 500) stint_start(timer), free(malloc(100)), stint_stop(timer);
    signal(SIGALRM, SIG_IGN);
}

int main(int argc, char **argv) {
    SCENARIO("malloc", in_malloc);
    SCENARIO("handler", in_handler);
    return 2;
}
