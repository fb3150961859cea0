/* Written as for TAU: each case is named by the first argument. */
#include <TAU.h>

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static void pass(const char *name) {
    TAU_START(name);
    TAU_STOP(name);
}

static int fib(int n) {
    TAU_PROFILE_TIMER(timer, "fib", "int (int)", TAU_USER1 | TAU_IO)
    TAU_PROFILE_START(timer)
    int result = n < 2 ? n : fib(n - 1) + fib(n - 2);
    TAU_PROFILE_STOP(timer)
    return result;
}

static void *work(void *unused) {
    TAU_REGISTER_THREAD();
    for (int i = 0; i < 200; i++) {
        char name[16];
        snprintf(name, sizeof name, "name %d", i % 100);
        pass(name);
    }
    TAU_DYNAMIC_TIMER_START("own");
    fib(2);
    TAU_DYNAMIC_TIMER_STOP("own");
    return unused;
}

static void threads(void) {
    pthread_t all[3];
    for (int i = 0; i < 3; i++) pthread_create(&all[i], NULL, work, NULL);
    for (int i = 0; i < 3; i++) pthread_join(all[i], NULL);
}

static void timers(void) {
    TAU_PROFILE_SET_NODE(0);
    TAU_METADATA("mesh", "64");
    TAU_PHASE_CREATE_STATIC(phase, "solve", "", TAU_DEFAULT);
    TAU_REGISTER_EVENT(size, "size");
    TAU_REGISTER_CONTEXT_EVENT(residual, "residual");
    TAU_PHASE_START(phase);
    fib(5);
    for (int i = 0; i < 2; i++) {
        TAU_DYNAMIC_TIMER_START("step");
        TAU_EVENT(size, 2 + i);
        TAU_CONTEXT_EVENT(residual, 4);
        TAU_DYNAMIC_TIMER_STOP("step");
        TAU_START("send");
        TAU_PROFILE_PARAM1L(8, "bytes");
        TAU_STOP("send");
    }
    TAU_PHASE_STOP(phase);
    TAU_TRIGGER_EVENT("size", 1);
    TAU_TRACK_MEMORY_FOOTPRINT_HERE();
}

static void each_group(void) {
    TAU_PROFILE_TIMER(io, "io", "", TAU_IO);
    TAU_PROFILE_TIMER(any, "any", "", TAU_DEFAULT);
    TAU_PROFILE_TIMER(own, "own", "", TAU_GET_PROFILE_GROUP("mine"));
    TAU_PROFILE_TIMER(never, "never", "", TAU_DISABLE);
    void *all[] = {io, any, own, never};
    for (int i = 0; i < 4; i++) {
        TAU_PROFILER_START(all[i]);
        TAU_PROFILER_STOP(all[i]);
    }
    pass("user");
}

static void groups(void) {
    TAU_DISABLE_GROUP(TAU_IO);
    each_group(); /* any, own, user */
    TAU_DISABLE_ALL_GROUPS();
    TAU_ENABLE_GROUP(TAU_IO);
    each_group(); /* io, any */
    TAU_DISABLE_INSTRUMENTATION();
    each_group();
    TAU_ENABLE_INSTRUMENTATION();
    each_group(); /* io, any */
    TAU_ENABLE_ALL_GROUPS();
    TAU_DISABLE_GROUP_NAME("mine");
    each_group(); /* io, any, user */
}

static void series(void) {
    void *handle;
    long calls, child_calls;
    double inclusive[8];
    TAU_PROFILER_CREATE(handle, "outer", "", TAU_USER);
    pass("forgotten");
    TAU_PROFILER_START(handle);
    pass("inner");
    TAU_DB_PURGE();
    for (int i = 0; i < 2; i++) {
        pass("inner");
        usleep(1000);
        TAU_PROFILE_SNAPSHOT_1L("step", i);
    }
    TAU_DB_DUMP_PREFIX("early");
    TAU_PROFILER_GET_CALLS(handle, &calls);
    TAU_PROFILER_GET_CHILD_CALLS(handle, &child_calls);
    TAU_PROFILER_GET_INCLUSIVE_VALUES(handle, inclusive);
    printf("%ld %ld %d\n", calls, child_calls, inclusive[0] >= 2000);
    pass("inner");
    fflush(stdout);
    TAU_PROFILE_EXIT("gave up");
    _exit(0);
}

static void forks(void) {
    TAU_PROFILE_SET_CONTEXT(2);
    if (fork() == 0) {
        TAU_REGISTER_FORK(7, TAU_EXCLUDE_PARENT_DATA);
        pass("child");
        exit(0);
    }
    wait(NULL);
    pass("parent");
}

static void names(void) {
    for (char name[256]; fgets(name, sizeof name, stdin);) pass(strtok(name, "\n"));
}

int main(int argc, char **argv) {
    TAU_PROFILE_INIT(argc, argv);
    if (strcmp(argv[1], "timers") == 0) timers();
    if (strcmp(argv[1], "threads") == 0) threads();
    if (strcmp(argv[1], "groups") == 0) groups();
    if (strcmp(argv[1], "series") == 0) series();
    if (strcmp(argv[1], "forks") == 0) forks();
    if (strcmp(argv[1], "names") == 0) names();
}
