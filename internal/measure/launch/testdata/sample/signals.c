/* Ways to use signals that the sampler must not change. Each case holds without stint too, and then prints ok. */
#define _GNU_SOURCE
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "busy.h"

SEPARATE void work(double seconds) { BUSY(seconds) }

static volatile sig_atomic_t caught;
static void count(int number) { caught += number != 0; }

static sigset_t only(int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static int is_blocked(int number) {
    sigset_t mask;
    assert(sigprocmask(SIG_BLOCK, NULL, &mask) == 0);
    return sigismember(&mask, number);
}

static void handle(int number, void (*handler)(int), int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, told;
    sigfillset(&action.sa_mask);
    assert(sigaction(number, &action, NULL) == 0 && sigaction(number, NULL, &told) == 0);
    assert(told.sa_handler == handler && sigismember(&told.sa_mask, SIGURG) && (told.sa_flags & flags) == flags);
}

static void in_thread(void *(*function)(void *)) {
    pthread_t thread;
    assert(pthread_create(&thread, NULL, function, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void own_sigurg(void) {
    sighandler_t (*const setters[])(int, sighandler_t) = {signal, sigset, ssignal, sysv_signal};
    for (int i = 0; i < 4; i++) {
        assert(setters[i](SIGURG, count) == SIG_DFL);
        work(0.05);
        assert(caught == i && raise(SIGURG) == 0 && caught == i + 1);
        assert(signal(SIGURG, SIG_DFL) == (setters[i] == sysv_signal ? SIG_DFL : count));
    }
    assert(sigignore(SIGURG) == 0 && raise(SIGURG) == 0 && caught == 4);
}

static pthread_t main_thread;
static volatile sig_atomic_t done;

static void *pester(void *unused) {
    while (!done) pthread_kill(main_thread, SIGURG), usleep(1000);
    return unused;
}

/* Without SA_RESTART, the program's own signal ends a read. */
static void interrupting(void) {
    int ends[2];
    pthread_t thread;
    main_thread = pthread_self();
    handle(SIGURG, count, 0);
    work(0.2);
    assert(pipe(ends) == 0 && pthread_create(&thread, NULL, pester, NULL) == 0);
    assert(read(ends[0], ends, 1) < 0 && errno == EINTR && caught > 0);
    done = 1;
    pthread_join(thread, NULL);
}

static void *inherits(void *unused) {
    assert(is_blocked(SIGURG) && !is_blocked(SIGSTKFLT));
    return unused;
}

static void blocked_sigurg(void) {
    sigset_t urgent = only(SIGURG), others, pending;
    signal(SIGURG, count);
    sigprocmask(SIG_BLOCK, &urgent, NULL);
    in_thread(inherits);
    work(0.1);
    assert(sigpending(&pending) == 0 && !sigismember(&pending, SIGURG));
    raise(SIGURG);
    assert(caught == 0 && sigpending(&pending) == 0 && sigismember(&pending, SIGURG));
    sigfillset(&others);
    sigdelset(&others, SIGURG);
    assert(sigsuspend(&others) < 0 && caught == 1 && is_blocked(SIGURG));
    kill(getpid(), SIGURG);
    sigprocmask(SIG_UNBLOCK, &urgent, NULL);
    assert(caught == 2 && !is_blocked(SIGURG));
    work(0.1);
}

static void awaited_sigurg(void) {
    sigset_t urgent = only(SIGURG);
    struct signalfd_siginfo info;
    sigprocmask(SIG_BLOCK, &urgent, NULL);
    int fd = signalfd(-1, &urgent, SFD_NONBLOCK);
    work(0.2);
    assert(read(fd, &info, sizeof info) < 0);
    kill(getpid(), SIGURG);
    work(0.02);
    assert(read(fd, &info, sizeof info) > 0 && info.ssi_pid == (unsigned)getpid() && read(fd, &info, sizeof info) < 0);
    sigprocmask(SIG_UNBLOCK, &urgent, NULL);
}

static sigjmp_buf way_out;
SEPARATE void long_handler(int number) { work(0.1), caught += number != 0; }
static void jumping_handler(int number) { siglongjmp(way_out, number); }

static void masked_handler(void) {
    handle(SIGUSR1, long_handler, 0);
    handle(SIGUSR2, long_handler, SA_ONSTACK);
    handle(SIGHUP, jumping_handler, 0);
    raise(SIGUSR1), raise(SIGUSR2);
    if (!sigsetjmp(way_out, 1)) raise(SIGHUP);
    assert(caught == 2 && !is_blocked(SIGURG));
}

static void deep_handler(int number) {
    volatile char frame[2 << 20];
    for (int i = sizeof frame - 1; i >= 0; i -= 1024) frame[i] = (char)number;
}

static void *raise_deep(void *unused) {
    stack_t stack;
    assert(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_DISABLE);
    raise(SIGUSR1);
    work(0.1);
    return unused;
}

static void deep(void) {
    handle(SIGUSR1, deep_handler, SA_ONSTACK);
    raise_deep(NULL);
    in_thread(raise_deep);
}

static stack_t guarded_stack(size_t size) {
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(mprotect(pages, page, PROT_NONE) == 0);
    return (stack_t){.ss_sp = pages + page, .ss_size = size};
}

static void tiny_stack(void) {
    stack_t stack, told;
    for (size_t size = 2048; stack = guarded_stack(size), sigaltstack(&stack, NULL) != 0;) size += 1024;
    work(0.1);
    assert(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &told) == 0 && told.ss_sp == stack.ss_sp && told.ss_size == stack.ss_size);
    work(0.1);
}

static stack_t own_stack;

/* It leaves no room for a second signal. */
static void filling_handler(int number) {
    char *here = __builtin_frame_address(0);
    assert(here > (char *)own_stack.ss_sp && here < (char *)own_stack.ss_sp + own_stack.ss_size);
    volatile char rest[here - (char *)own_stack.ss_sp - 1024];
    rest[0] = (char)number;
    work(0.05);
    caught = rest[0];
}

static void full_stack(void) {
    handle(SIGUSR1, filling_handler, SA_ONSTACK);
    own_stack = guarded_stack(32 << 10);
    assert(sigaltstack(&own_stack, NULL) == 0);
    work(0.2);
    assert(raise(SIGUSR1) == 0 && caught == SIGUSR1);
}

/* As Python's subprocess does. */
static void reset_after_vfork(void) {
    signal(SIGURG, count);
    if (vfork() == 0) signal(SIGURG, SIG_DFL), _exit(0);
    wait(NULL);
    work(0.2);
    assert(raise(SIGURG) == 0 && caught == 1);
}

static void succeeds(pid_t child) {
    int status;
    assert(waitpid(child, &status, 0) == child && status == 0);
}

/* A program without stint's variables finds SIGURG, and no other signal, blocked. It also finds it ignored. */
static void inherited(void) {
    char *check[] = {"awk", "/^SigBlk:.0*400000$/ || /^SigIgn:.*[4-7c-f].....$/ { found++ } END { exit found != 2 }", "/proc/self/status", NULL}, *nothing[] = {NULL};
    sigset_t set = only(SIGURG);
    assert(sigprocmask(SIG_SETMASK, &set, NULL) == 0 && sigignore(SIGURG) == 0);
    pid_t child;
    assert(posix_spawn(&child, "/usr/bin/awk", NULL, NULL, check, nothing) == 0);
    succeeds(child);
#if __GLIBC_PREREQ(2, 34)
    if ((child = fork()) == 0) execveat(open("/usr/bin", O_PATH), "awk", check, nothing, 0), _exit(1);
    succeeds(child);
#endif
    work(0.2);
    assert(is_blocked(SIGURG) && !is_blocked(SIGSTKFLT));
}

int main(int argc, char **argv) {
#define CASE(name) {#name, name}
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        CASE(own_sigurg), CASE(interrupting), CASE(blocked_sigurg), CASE(awaited_sigurg), CASE(masked_handler),
        CASE(deep), CASE(tiny_stack), CASE(full_stack), CASE(reset_after_vfork), CASE(inherited),
    };
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0) return cases[i].run(), puts("ok"), 0;
    return 2;
}
