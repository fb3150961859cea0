/* Programs whose time a sampler can miscount. The first argument picks one. */
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "busy.h"
#include "filter.h"

#define BUSY_IN_STEPS(seconds, step)                                       \
    for (double until = cpu_seconds() + (seconds); cpu_seconds() < until;) \
        for (volatile int i = 0; i < (step); i = i + 1) {}

SEPARATE void work(double seconds) { BUSY_IN_STEPS(seconds, 20000) }
/* They read the clock seldom, since only the tick samples a system call. */
SEPARATE void sense(void) { BUSY_IN_STEPS(0.00130, 80000) }
SEPARATE void plan(void) { BUSY_IN_STEPS(0.00131, 80000) }
SEPARATE void act(void) { BUSY_IN_STEPS(0.00132, 80000) }

/* Its period is a whole number of ticks at 100, 250, 300 and 1,000 Hz. It prints the seconds that it waited for a core. */
static void periodic(void) {
    struct timespec next;
    clock_gettime(CLOCK_MONOTONIC, &next);
    for (int i = 0; i < 300; i++) {
        if ((next.tv_nsec += 20000000) >= 1000000000) next.tv_nsec -= 1000000000, next.tv_sec++;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
        sense(), plan(), act();
    }
    double without_core = 0;
    FILE *statistics = fopen("/proc/self/schedstat", "r");
    assert(!statistics || fscanf(statistics, "%*f %lf", &without_core) == 1);
    printf("%f\n", 1e-9 * without_core);
}

static char buffer[1 << 20];

SEPARATE void read_for(int fd, double seconds) {
    for (double until = cpu_seconds() + seconds; cpu_seconds() < until;) assert(read(fd, buffer, sizeof buffer) > 0);
}

SEPARATE void fault_for(double seconds) {
    for (double until = cpu_seconds() + seconds; cpu_seconds() < until;) {
        volatile char *pages = mmap(NULL, 1 << 18, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (int i = 0; i < 1 << 18; i += 4096) pages[i] = 1;
        munmap((void *)pages, 1 << 18);
    }
}

/* Two of three equal parts are the kernel's. */
static void kernel(void) {
    int fd = open("/dev/zero", O_RDONLY);
    for (int i = 0; i < 400; i++) work(0.0011), read_for(fd, 0.0011), fault_for(0.0011);
}

static double thread_seconds;
static void *worker(void *unused) { return work(thread_seconds), unused; }
static sem_t idle;
static void *idler(void *unused) { return sem_post(&idle), pause(), unused; }

static void threads(int count, int at_once, double seconds) {
    pthread_t started[at_once];
    thread_seconds = seconds;
    for (; count > 0; count -= at_once) {
        for (int i = 0; i < at_once; i++) assert(pthread_create(&started[i], NULL, worker, NULL) == 0);
        for (int i = 0; i < at_once; i++) pthread_join(started[i], NULL);
    }
}

/* It needs all but 100 MiB of its address space, and prints the descriptors that it gets. */
static void frugal(void) {
    pthread_attr_t small;
    pthread_t thread;
    struct rlimit space, files;
    assert(getrlimit(RLIMIT_AS, &space) == 0 && getrlimit(RLIMIT_NOFILE, &files) == 0);
    sem_init(&idle, 0, 0);
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 128 << 10);
    for (int i = 0; i < 300; i++) assert(pthread_create(&thread, &small, idler, NULL) == 0 && sem_wait(&idle) == 0);
    work(0.1);
    assert(mmap(NULL, space.rlim_cur - (100 << 20), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    for (int fd; (fd = dup(0)) >= 0;) printf("%d\n", fd);
    for (rlim_t fd = 3; fd < files.rlim_cur; fd++) close((int)fd);
    work(0.1);
}

SEPARATE void parse(void) { BUSY_IN_STEPS(0.006, 20000) }
SEPARATE void answer(void) { BUSY_IN_STEPS(0.004, 20000) }

/* It is idle for three quarters of its time. Without a name, its socket is like those of a pool of processes. */
static void serve(bool named) {
    struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = "socket"};
    unlink(address.sun_path);
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    assert(bind(fd, (struct sockaddr *)&address, named ? sizeof address : sizeof address.sun_family) == 0 && listen(fd, 1) == 0);
    for (int i = 0; i < (named ? 60 : 5); i++) usleep(30000), parse(), answer();
    puts("ready"), fflush(stdout);
    pause();
}

static void *reader(void *unused) {
    int fd = open("/dev/zero", O_RDONLY);
    work(0.003), read_for(fd, 0.003);
    close(fd);
    return unused;
}

static void short_readers(void) {
    pthread_t thread;
    for (int i = 0; i < 200; i++) assert(pthread_create(&thread, NULL, reader, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

/* It counts on the lowest free descriptor, while threads that open nothing come and go. */
static void redirect(void) {
    pthread_t thread;
    thread_seconds = 0.002;
    for (int i = 0; i < 200; i++) {
        assert(pthread_create(&thread, NULL, worker, NULL) == 0);
        for (int k = 0; k < 300; k++) assert(close(0) == 0 && open("/dev/null", O_RDONLY) == 0);
        pthread_join(thread, NULL);
    }
}

static void become_nobody(void) {
    assert(getuid() != 0 || setuid(65534) == 0);
    work(0.2);
}

static void sandbox(void) {
    static volatile long count;
    work(0.1);
    assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
    while (count < 100000000) count = count + 1;
    syscall(SYS_exit, 0);
}

static void filtered(unsigned deadly_call) {
    filter_call(deadly_call, SECCOMP_RET_KILL_PROCESS);
    work(0.2);
}

/* With a limit of 0, not even a thread with a table of its own can open a file. */
static void exhausted(rlim_t most) {
    struct rlimit usual;
    assert(getrlimit(RLIMIT_NOFILE, &usual) == 0 && setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, usual.rlim_max}) == 0);
    while (dup(0) >= 0) continue;
    work(0.2);
    if (most > 0) return;
    assert(setrlimit(RLIMIT_NOFILE, &usual) == 0);
    work(0.2);
}

int main(int argc, char **argv) {
#define IS(name, arguments) (argc == 2 + (arguments) && strcmp(argv[1], name) == 0)
    if (IS("work", 1)) work(atof(argv[2]));
    else if (IS("periodic", 0)) periodic();
    else if (IS("kernel", 0)) kernel();
    else if (IS("threads", 3)) threads(atoi(argv[2]), atoi(argv[3]), atof(argv[4]));
    else if (IS("frugal", 0)) frugal();
    else if (IS("serve", 0)) serve(true);
    else if (IS("hang", 0)) serve(false);
    else if (IS("readers", 0)) short_readers();
    else if (IS("redirect", 0)) redirect();
    else if (IS("nobody", 0)) become_nobody();
    else if (IS("sandbox", 0)) sandbox();
    else if (IS("harmless_filter", 0)) filtered(SYS_reboot);
    else if (IS("deadly_filter", 0)) filtered(SYS_timer_settime);
    else if (IS("exhausted", 1)) exhausted((rlim_t)atoi(argv[2]));
    else return 2;
    return 0;
}
