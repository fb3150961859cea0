/* A thread, a forked child, an exec and recursion, each with some time and some page faults. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef STEPS
#define STEPS 2000000
#endif

volatile double sum;

void spin(void) {
    for (int i = 0; i < STEPS; i++) sum += i; /* the hot line */
}

void touch(void) {
    volatile char *pages = malloc(STEPS);
    for (int i = 0; i < STEPS; i += 4096) pages[i] = 1;
}

void descend(int depth) {
    spin();
    if (depth > 0) descend(depth - 1);
}

void *worker(void *unused) {
    touch();
    descend(1);
    return unused;
}

void child(char *program) {
    descend(1);
    execl(program, program, "again", NULL);
}

int main(int argc, char **argv) {
    if (argc > 1) {
        spin();
        return 0;
    }
    if (fork() == 0) child(argv[0]);
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    descend(2);
    pthread_join(thread, NULL);
    wait(NULL);
}
