/* A program for AddressSanitizer that has options of its own, and a thread. */
#include <pthread.h>

#include "busy.h"

const char *__asan_default_options(void) { return "detect_leaks=1"; }

SEPARATE void *work(void *unused) {
    BUSY(0.1)
    return unused;
}

int main(void) {
    pthread_t thread;
    return pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL);
}
