/* Stands in front of the calls that make threads, so that each new one is sampled from its start. */
#include "sample.h"

#include <dlfcn.h>
#include <pthread.h>

static THREAD_LOCAL bool belongs_to_mpi;

struct birth {
    void *(*function)(void *);
    int (*c11_function)(void *);
    void *argument;
    size_t stack_size;
    uint32_t thread;
    bool belongs_to_mpi;
};

static struct birth be_born(void *announced) {
    struct birth birth = *(struct birth *)announced;
    memory_free(announced);
    if (!(belongs_to_mpi = birth.belongs_to_mpi) && sampling_is_on()) sampling_begin_thread(birth.thread, birth.stack_size);
    errno = 0;
    return birth;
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
static struct birth *announce(const pthread_attr_t *options, struct birth birth) {
    sampling_begin();
    struct birth *copy = sampling_is_on() ? memory_new(sizeof *copy) : NULL;
    if (!copy) return NULL;
    birth.stack_size = stack_size(options);
    birth.thread = sampling_number_thread();
    birth.belongs_to_mpi = belongs_to_mpi || stint_rt_lane.in_mpi;
    *copy = birth;
    return copy;
}

static void *run_thread(void *announced) {
    struct birth birth = be_born(announced);
    return birth.function(birth.argument);
}

RUNTIME_API int pthread_create(pthread_t *thread, const pthread_attr_t *options, void *(*function)(void *), void *argument) {
    static __typeof__(pthread_create) *next;
    struct birth *birth = announce(options, (struct birth){.function = function, .argument = argument});
    int error = NEXT(next, "pthread_create")(thread, options, birth ? run_thread : function, birth ? birth : argument);
    if (error) memory_free(birth);
    return error;
}

static int run_c11_thread(void *announced) {
    struct birth birth = be_born(announced);
    return birth.c11_function(birth.argument);
}

/* It does not go through pthread_create, and older systems lack its header. */
RUNTIME_API int thrd_create(pthread_t *thread, int (*function)(void *), void *argument) {
    static __typeof__(thrd_create) *next;
    struct birth *birth = announce(NULL, (struct birth){.c11_function = function, .argument = argument});
    int error = NEXT(next, "thrd_create")(thread, birth ? run_c11_thread : function, birth ? birth : argument);
    if (error) memory_free(birth);
    return error;
}
