/* Two threads in mutual recursion. */
#include <pthread.h>

volatile double sum;

void spin(void) {
    for (int i = 0; i < 10000; i++) sum += i;
}

void ping(int depth);

void pong(int depth) {
    spin();
    ping(depth - 1);
}

void ping(int depth) {
    spin();
    if (depth > 0) pong(depth);
}

void *worker(void *unused) {
    ping(1);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, worker, 0);
    ping(3);
    pthread_join(thread, 0);
}
