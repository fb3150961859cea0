/* exec runs no destructors, so the profile must end here. The C library's
 * variants do not call each other through their public names, so each is wrapped. */
#include "sample.h"

#include "outside.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <unistd.h>

static __typeof__(execve) *next_execve;
static __typeof__(execvpe) *next_execvpe;
static __typeof__(fexecve) *next_fexecve;

/* Ahead of time, since dlsym is not safe after vfork. */
__attribute__((constructor)) static void find_next(void) {
    if (next_execve) return;
    *(void **)&next_execvpe = dlsym(RTLD_NEXT, "execvpe");
    *(void **)&next_fexecve = dlsym(RTLD_NEXT, "fexecve");
    *(void **)&next_execve = dlsym(RTLD_NEXT, "execve");
}

static void before(void) {
    find_next();
    process_end(ENDING_EXEC);
    signal_before_exec();
}

static int failed(int result) {
    signal_after_exec();
    process_resume();
    return result;
}

RUNTIME_API int execve(const char *path, char *const argv[], char *const envp[]) {
    outside_request(path, false);
    before();
    return failed(next_execve(path, argv, envp));
}

RUNTIME_API int execvpe(const char *file, char *const argv[], char *const envp[]) {
    outside_request(file, true);
    before();
    return failed(next_execvpe(file, argv, envp));
}

RUNTIME_API int fexecve(int fd, char *const argv[], char *const envp[]) {
    outside_request_fd(fd);
    before();
    return failed(next_fexecve(fd, argv, envp));
}

RUNTIME_API int execv(const char *path, char *const argv[]) { return execve(path, argv, environ); }
RUNTIME_API int execvp(const char *file, char *const argv[]) { return execvpe(file, argv, environ); }

static int exec_list(__typeof__(execve) *exec, const char *name, const char *first, va_list rest, bool has_environment) {
    va_list counting;
    va_copy(counting, rest);
    size_t count = 1;
    while (va_arg(counting, char *)) count++;
    va_end(counting);

    char *argv[count + 1];
    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++) argv[i] = va_arg(rest, char *);
    return exec(name, argv, has_environment ? va_arg(rest, char **) : environ);
}

#define WITH_LIST(function, exec, has_environment)                         \
    RUNTIME_API int function(const char *name, const char *first, ...) {   \
        va_list rest;                                                      \
        va_start(rest, first);                                             \
        int result = exec_list(exec, name, first, rest, has_environment);  \
        va_end(rest);                                                      \
        return result;                                                     \
    }

WITH_LIST(execl, execve, false)
WITH_LIST(execle, execve, true)
WITH_LIST(execlp, execvpe, false)
