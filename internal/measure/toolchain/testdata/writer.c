/* Calls write where that is hardest to stand in front of. Build it with -O2 and -rdynamic. */
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void say(const char *word) { assert(write(STDOUT_FILENO, word, strlen(word)) == (ssize_t)strlen(word)); }

static pthread_t worker;
static void *work(void *word) { return say(word), NULL; }
static void restart_worker(void) { assert(pthread_create(&worker, NULL, work, " worker") == 0); }

static void before_all_constructors(void) {
    say("early ");
    pthread_atfork(NULL, restart_worker, NULL); /* which runs before stint's handler */
}
__attribute__((used, section(".preinit_array"))) static void (*preinit)(void) = before_all_constructors;

/* The search for write calls write, as the search for malloc calls malloc in older C libraries. */
void *dlsym(void *handle, const char *name) {
    static int searches;
    if (strcmp(name, "write") == 0 && searches++ == 0) say("searching ");
    __typeof__(dlsym) *next = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    return next(handle, name); /* a tail call, since dlsym goes by its caller */
}

int main(void) {
    say("main");
    assert(write(-1, "?", 1) == -1 && errno == EBADF);
    if (fork() == 0) _exit(0);
    assert(wait(NULL) > 0 && pthread_join(worker, NULL) == 0);
}
