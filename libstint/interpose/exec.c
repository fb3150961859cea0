/* Stands in front of the calls that start programs. exec runs no destructors, so the profile must end here.
 * The C library's variants do not call each other through their public names, so each is wrapped. */
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/process.h"
#include "core/source.h"
#include "interpose/next.h"

static void announce_program(const char *file, bool search) {
    uint32_t outer = hide(EVERYTHING);
    CALL_SOURCES(before_program, file, search);
    unhide(outer);
}

static void prepare_exec(const char *file, bool search) {
    announce_program(file, search);
    process_end(ENDING_EXEC);
    CALL_SOURCES(before_exec);
}

static int failed(int result) {
    CALL_SOURCES(after_exec);
    process_resume();
    return result;
}

RUNTIME_API int execve(const char *path, char *const argv[], char *const envp[]) {
    prepare_exec(path, false);
    return failed(NEXT(execve)(path, argv, envp));
}

RUNTIME_API int execvpe(const char *file, char *const argv[], char *const envp[]) {
    prepare_exec(file, true);
    return failed(NEXT(execvpe)(file, argv, envp));
}

/* Takes a file in a folder, or with an empty name the open file itself. */
static void prepare_exec_at(int fd, const char *name) {
    char path[32 + strnlen(name, PATH_MAX)];
    snprintf(path, sizeof path, "/proc/self/fd/%d%s%s", fd, *name ? "/" : "", name);
    prepare_exec(*name == '/' || fd == AT_FDCWD ? name : path, false);
}

RUNTIME_API int fexecve(int fd, char *const argv[], char *const envp[]) {
    prepare_exec_at(fd, "");
    return failed(NEXT(fexecve)(fd, argv, envp));
}

#if __GLIBC_PREREQ(2, 34)
RUNTIME_API int execveat(int fd, const char *name, char *const argv[], char *const envp[], int flags) {
    prepare_exec_at(fd, name);
    return failed(NEXT(execveat)(fd, name, argv, envp, flags));
}
#endif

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

/* These call exec past any wrapper, so the sources hear of the program in the parent. */
#define SPAWN(function, search)                                                                         \
    RUNTIME_API int function(pid_t *child, const char *file, const posix_spawn_file_actions_t *actions, \
                             const posix_spawnattr_t *how, char *const argv[], char *const envp[]) {    \
        announce_program(file, search);                                                                 \
        CALL_SOURCES(before_exec);                                                                      \
        int error = NEXT(function)(child, file, actions, how, argv, envp);                              \
        CALL_SOURCES(after_exec);                                                                       \
        return error;                                                                                   \
    }

SPAWN(posix_spawn, false)
SPAWN(posix_spawnp, true)
