/* Built with -finstrument-functions. Its signals come inside malloc, whose lock a second thread has put to use. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

static volatile sig_atomic_t alarms;
static sigjmp_buf back;

static __attribute__((noinline)) void count(void) { alarms++; }
static void on_alarm(int number) { (void)number, count(); }
static void jump_back(int number) { siglongjmp(back, number); }
static void *idle(void *nothing) { return nothing; }
static __attribute__((noinline)) void afterwards(void) { count(); }

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    pthread_join(thread, NULL);

    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    static void *volatile blocks[512];
    for (unsigned i = 0; alarms < 5; i++) free(blocks[i % 512]), blocks[i % 512] = malloc(2000 + i * 37 % 9000);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    afterwards();

    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (volatile int own_stack = 0; own_stack < 2; own_stack++) {
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = jump_back, .sa_flags = own_stack ? SA_ONSTACK : 0}, NULL);
        if (!sigsetjmp(back, 1)) raise(SIGUSR1);
        afterwards();
    }
}
