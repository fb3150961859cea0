// Enters and leaves the calls that stint stands in front of in every awkward way, and prints what a program can notice.
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <initializer_list>

#define FUNCTION extern "C" __attribute__((noinline))
#define SHOW(call) (errno = EDOM, show(#call, (long)(call)))

static void show(const char *call, long result) { std::printf("%s = %ld, %s\n", call, result, std::strerror(errno)); }

static double now(clockid_t clock) {
    timespec t;
    clock_gettime(clock, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

static void burn(double seconds) {
    for (double end = now(CLOCK_THREAD_CPUTIME_ID) + seconds; now(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (volatile int i = 0; i < 20000; i = i + 1) {}
}

static void on_alarm(void (*handler)(int), long microseconds, int flags = 0) {
    struct sigaction action = {};
    action.sa_handler = handler, action.sa_flags = flags;
    if (microseconds) sigaction(SIGALRM, &action, nullptr);
    itimerval every = {{0, microseconds}, {0, microseconds}};
    setitimer(ITIMER_REAL, &every, nullptr);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static sem_t never;
static const timespec past = {1, 0};

FUNCTION void results() {
    int word = 1, ends[2];
    timespec bad = {0, -1};
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    SHOW(usleep(1));
    SHOW(nanosleep(&bad, nullptr));
    SHOW(clock_nanosleep(CLOCK_MONOTONIC, 0, &bad, nullptr));
    SHOW(select(1, nullptr, nullptr, nullptr, (timeval *)&bad));
    SHOW(poll(nullptr, 0, 1));
    SHOW(send(ends[0], "abcd", 4, 0));
    SHOW(recv(ends[1], &word, sizeof word, 0));
    SHOW(recv(-1, &word, sizeof word, 0));
    SHOW(waitpid(-1, nullptr, 0));
    SHOW(sem_timedwait(&never, &past));
    SHOW(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, nullptr));
    SHOW(syscall(SYS_close, -1));
    SHOW(pthread_join(pthread_self(), nullptr));

    pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP, recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP, robust;
    for (int i = 0; i < 2; i++) SHOW(pthread_mutex_lock(&checked)), SHOW(pthread_mutex_lock(&recursive));
    SHOW(pthread_cond_timedwait(&condition, &checked, &past));
    for (int i = 0; i < 3; i++) SHOW(pthread_mutex_unlock(&checked)), SHOW(pthread_mutex_unlock(&recursive));
    pthread_mutexattr_t options;
    pthread_mutexattr_init(&options);
    pthread_mutexattr_setrobust(&options, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&robust, &options);
    pthread_t thread;
    pthread_create(&thread, nullptr, [](void *m) { return pthread_mutex_lock((pthread_mutex_t *)m), m; }, &robust);
    pthread_join(thread, nullptr);
    for (int i = 0; i < 2; i++) SHOW(pthread_mutex_lock(&robust)), SHOW(pthread_mutex_unlock(&robust));
}

FUNCTION void interrupted() {
    on_alarm([](int) {}, 2000);
    SHOW(usleep(900000000));
    SHOW(poll(nullptr, 0, -1));
    SHOW(sem_wait(&never));
    on_alarm(nullptr, 0);
    int cut = 0;
    for (int i = 0; i < 100; i++) {
        burn(0.001);
        double began = now(CLOCK_MONOTONIC);
        cut += usleep(300) != 0 || now(CLOCK_MONOTONIC) - began < 300e-6;
    }
    SHOW(cut);
}

// The signals come so often that some fall within stint's own bookkeeping.
static sigjmp_buf target;
FUNCTION void jumped() {
    static volatile int jumps;
    if (!sigsetjmp(target, 1)) on_alarm([](int) { if (jumps < 2000) jumps = jumps + 1, siglongjmp(target, 1); }, 100);
    while (jumps < 2000) jumps % 2 ? sched_yield() : usleep(1000);
    on_alarm(nullptr, 0);
}
FUNCTION void after_jump() { usleep(1), burn(0.1); }

// Nothing tells of this one.
FUNCTION void switched() {
    static ucontext_t before;
    static volatile bool left;
    getcontext(&before);
    if (!left) on_alarm([](int) { if (!left) left = true, setcontext(&before); }, 20000);
    while (!left) poll(nullptr, 0, -1);
    on_alarm(nullptr, 0);
}
FUNCTION void after_switch() { burn(0.1), usleep(1); }

struct Noisy {
    ~Noisy() { std::puts("unwound"); }
};

FUNCTION void cancelled() {
    static void (*const waits[])() = {
        [] { sleep(900); }, [] { sem_wait(&never); }, [] { poll(nullptr, 0, -1); },
        [] {
            pthread_mutex_lock(&mutex);
            pthread_cleanup_push([](void *) { SHOW(pthread_mutex_unlock(&mutex)); }, nullptr);
            for (;;) pthread_cond_wait(&condition, &mutex);
            pthread_cleanup_pop(0);
        },
    };
    for (auto wait : waits)
        for (int pause : {0, 5000}) {
            pthread_t thread;
            void *result;
            pthread_create(&thread, nullptr, [](void *call) -> void * { Noisy noisy; return ((void (*)())call)(), nullptr; }, (void *)wait);
            usleep(pause);
            pthread_cancel(thread);
            pthread_join(thread, &result);
            SHOW(result == PTHREAD_CANCELED);
        }
}

// The stack is as small as the system allows, above a page that faults.
FUNCTION void on_signal_stack() {
    static volatile bool slept;
    size_t size = sysconf(_SC_MINSIGSTKSZ) + 2048;
    stack_t stack = {(char *)std::aligned_alloc(4096, 1 << 20) + 4096, 0, size};
    syscall(SYS_mprotect, (char *)stack.ss_sp - 4096, 4096, 0);
    sigaltstack(&stack, nullptr);
    on_alarm([](int) { slept = slept || poll(nullptr, 0, 1) == 0; }, 5000, SA_ONSTACK);
    while (!slept) {}
    on_alarm(nullptr, 0);
    stack.ss_flags = SS_DISABLE;
    sigaltstack(&stack, nullptr);
}

static void confine() {
    sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_nanosleep, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 1, 0), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter);
}

FUNCTION void forked() {
    static int way, status;
    for (; way < 4; way++) {
        pid_t child;
        if (way == 0) {
            if (!(child = vfork())) _exit(usleep(1) + 7);
        } else if (!(child = way == 1 ? (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : fork())) {
            if (way > 1) burn(0.02), usleep(1);
            if (way == 3) confine();
            _exit(usleep(1) + 7);
        }
        waitpid(child, &status, 0);
        SHOW(status);
    }
}

#if defined(__x86_64__)
// The conditions from before 2003 are one pointer, which the newer functions would misread.
extern "C" int old_wait(void **, pthread_mutex_t *, const timespec *), old_destroy(void **);
__asm__(".symver old_wait, pthread_cond_timedwait@GLIBC_2.2.5\n.symver old_destroy, pthread_cond_destroy@GLIBC_2.2.5");

FUNCTION void versions() {
    void *old[8] = {};
    pthread_mutex_lock(&mutex);
    SHOW(old_wait(old, &mutex, &past));
    SHOW(old[0] && !old[1] && !old[2] && !old[3] && !old[4]);
    SHOW(old_destroy(old));
    pthread_mutex_unlock(&mutex);
}
#else
FUNCTION void versions() {}
#endif

int main() {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    sem_init(&never, 0, 0);
    results(), interrupted(), jumped(), after_jump(), switched(), after_switch(), cancelled(), on_signal_stack(), forked(), versions();
    std::puts("done");
}
