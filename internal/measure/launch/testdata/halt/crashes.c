/* Programs that crash, recover or block. The argument chooses, and the tests find lines by their marks. */
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <unistd.h>

#define FUNCTION static __attribute__((noinline)) void

static int *volatile nowhere;
static volatile int zero, one = 1;
static sigjmp_buf recovery;

FUNCTION null(void) {
    *nowhere = 1; /* @null */
}

FUNCTION divide(void) {
    zero = one / zero; /* @divide */
    raise(SIGFPE);     /* where dividing does not trap */
}

FUNCTION bus(void) {
    volatile char *past_end = mmap(NULL, 4096, PROT_READ, MAP_SHARED, fileno(tmpfile()), 0);
    zero = *past_end; /* @bus */
}

FUNCTION illegal(void) {
    __builtin_trap(); /* @illegal */
}

FUNCTION asserts(void) {
    assert(zero); /* @asserts */
}

FUNCTION pointer(void) {
    void (*volatile function)(void) = NULL;
    function(); /* @pointer */
}

FUNCTION overflow(void) {
    volatile char room[500];
    room[0] = 1;
    if (one) overflow();
    zero = room[0];
}

static void *run(void *function) { return ((void (*)(void))function)(), NULL; }

static pthread_t start(void (*function)(void)) {
    pthread_t thread;
    pthread_create(&thread, NULL, run, (void *)function);
    return thread;
}

FUNCTION threads(void) {
    pthread_t first = start(null);
    start(null);
    pthread_join(first, NULL);
}

static void say(const char *text) { zero = write(1, text, strlen(text)) < 0; }
static void go_back(int number) { siglongjmp(recovery, number); }
static void raise_again(int number) { say("handler\n"), signal(number, SIG_DFL), raise(number); }
static void leave(int number) { say("handler\n"), exit(number); }
static void leave_at_once(int number) { say("handler\n"), _exit(number); }
static void just_return(int number) { (void)number, say("handler\n"); }

FUNCTION reraises(void) { signal(SIGSEGV, raise_again), null(); }
FUNCTION exits(void) { signal(SIGSEGV, leave), null(); }
FUNCTION exits_at_once(void) { signal(SIGSEGV, leave_at_once), null(); }
FUNCTION one_shot(void) { sigaction(SIGSEGV, &(struct sigaction){.sa_handler = just_return, .sa_flags = SA_RESETHAND}, NULL), null(); }
FUNCTION handled_overflow(void) { signal(SIGSEGV, leave), overflow(); }

FUNCTION recovers(void) {
    for (volatile int i = 0; i < 100; i++) {
        signal(SIGSEGV, go_back);
        if (!sigsetjmp(recovery, 1)) null();
    }
    say("recovered\n");
}

FUNCTION recovers_and_fails(void) { recovers(), exit(5); }
FUNCTION recovers_and_crashes(void) { recovers(), bus(); }

static void show(int number) {
    struct sigaction action;
    sigaction(number, NULL, &action);
    printf("%d: %s, flags %x, masks SIGHUP %d\n", number, action.sa_handler == SIG_DFL ? "default" : action.sa_handler == just_return ? "ours" : "other",
           action.sa_flags, sigismember(&action.sa_mask, SIGHUP));
}

FUNCTION looks(void) {
    for (int number = 1; number <= SIGSEGV; number++) show(number);
    printf("%d\n", signal(SIGBUS, just_return) == SIG_DFL);
    show(SIGBUS);
    printf("%d\n", signal(SIGBUS, SIG_IGN) == just_return);
    raise(SIGBUS);
    struct sigaction action = {.sa_handler = just_return, .sa_flags = SA_NODEFER};
    sigaddset(&action.sa_mask, SIGHUP);
    sigaction(SIGFPE, &action, NULL);
    show(SIGFPE);
    sigset_t only, none;
    sigemptyset(&none), sigemptyset(&only), sigaddset(&only, SIGFPE);
    sigprocmask(SIG_BLOCK, &only, NULL);
    kill(getpid(), SIGFPE);
    sigsuspend(&none);
    say("woken\n");
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

FUNCTION locks(void) {
    pthread_mutex_lock(&mutex); /* @locks */
}

/* Any interruption ends this wait, whatever the flags of its handler. */
FUNCTION blocks(void) {
    locks();
    start(locks);
    epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, -1); /* @blocks */
}

int main(int argc, char **argv) {
#define CASE(name) if (argc > 1 && !strcmp(argv[1], #name)) name()
    CASE(null); CASE(divide); CASE(bus); CASE(illegal); CASE(asserts); CASE(pointer); CASE(overflow); CASE(threads);
    CASE(reraises); CASE(exits); CASE(exits_at_once); CASE(one_shot); CASE(handled_overflow);
    CASE(recovers); CASE(recovers_and_fails); CASE(recovers_and_crashes); CASE(looks); CASE(blocks);
}
