/* Stands in front of the calls that make threads, so that the sources see each new one from its start. */
#include <errno.h>
#include <pthread.h>

#include "core/lock.h"
#include "core/memory.h"
#include "core/process.h"
#include "core/source.h"
#include "core/thread.h"
#include "interpose/next.h"

/* A thread that a library starts for itself stays inside that library. Its communication
 * still counts, since a callback of the program's may be what has started it. */
#define INHERITED (EVERYTHING & ~(uint32_t)COMMUNICATING)

struct start {
    void *(*function)(void *);
    int (*c11_function)(void *);
    void *argument;
    size_t stack_size;
    uint32_t number, hidden;
};

static struct start begin(void *prepared) {
    struct start start = *(struct start *)prepared;
    memory_free(prepared);
    hide(start.hidden);
    if (start.number) thread_begin(start.number, start.stack_size);
    errno = 0;
    return start;
}

static size_t stack_size(const pthread_attr_t *options) {
    pthread_attr_t usual;
    size_t size = 0;
    pthread_attr_init(&usual);
    pthread_attr_getstacksize(options ? options : &usual, &size);
    pthread_attr_destroy(&usual);
    return size;
}

/* Returns null if the thread is to start as it is. */
static struct start *prepare(const pthread_attr_t *options, struct start start) {
    process_load();
    start.number = thread_take_number();
    start.hidden = holds_lock() ? 0 : stint_rt_lane.hidden & INHERITED; /* the program's fork handlers run under our lock */
    struct start *copy = start.number || start.hidden ? memory_new(sizeof *copy) : NULL;
    if (!copy) return NULL;
    start.stack_size = stack_size(options);
    *copy = start;
    return copy;
}

static void *run_thread(void *prepared) {
    struct start start = begin(prepared);
    return start.function(start.argument);
}

RUNTIME_API int pthread_create(pthread_t *thread, const pthread_attr_t *options, void *(*function)(void *), void *argument) {
    struct start *start = prepare(options, (struct start){.function = function, .argument = argument});
    int error = NEXT(pthread_create)(thread, options, start ? run_thread : function, start ? start : argument);
    if (error) memory_free(start);
    return error;
}

static int run_c11_thread(void *prepared) {
    struct start start = begin(prepared);
    return start.c11_function(start.argument);
}

/* It does not go through pthread_create, and older systems lack its header. */
RUNTIME_API int thrd_create(pthread_t *thread, int (*function)(void *), void *argument) {
    struct start *start = prepare(NULL, (struct start){.c11_function = function, .argument = argument});
    int error = NEXT(thrd_create)(thread, start ? run_c11_thread : function, start ? start : argument);
    if (error) memory_free(start);
    return error;
}
