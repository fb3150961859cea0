/* Loads the wrappers for a library from the cache, and has stint build them
 * if it could not foresee that library. internal/measure/toolchain is the other side. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/process.h"
#include "interpose/shim/shim.h"
#include "interpose/wrappers/wrap.h"

/* Static, since a thread's stack may be small. The caller lets in one thread at a time. */
static char runtime_dir[PATH_MAX], library[PATH_MAX], wrappers[2 * PATH_MAX], problem[900];

static bool failed(const char *subject, int error) {
    snprintf(problem, sizeof problem, "%.700s: %s", subject, strerror(error));
    return false;
}

static bool locate(const char *family, const char *loaded) {
    Dl_info shim;
    struct stat file;
    if (!realpath(loaded, library) || stat(library, &file) != 0) return failed(loaded, errno);
    if (!dladdr(runtime_dir, &shim) || !realpath(shim.dli_fname, runtime_dir)) return failed("stint's cache", ENOENT);
    dirname(dirname(runtime_dir));
    snprintf(wrappers, sizeof wrappers, "%s/%s-%.255s-%lld-%lld/libstint-%s.so", runtime_dir, family, strrchr(library, '/') + 1,
             (long long)file.st_size, (long long)file.st_mtime, family);
    return true;
}

/* The builder is no part of the program, and must not be measured with it. */
static char **environment_without_preload(void) {
    size_t count = 0, kept = 0;
    while (environ[count]) count++;
    char **copy = calloc(count + 1, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        if (strncmp(environ[i], "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0) copy[kept++] = environ[i];
    return copy;
}

static int spawn_builder(pid_t *pid, const char *builder, const char *family, int output) {
    char **environment = environment_without_preload();
    if (!environment) return ENOMEM;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    int error = posix_spawn(pid, builder, &actions, NULL, (char *[]){"stint-build-wrappers", runtime_dir, (char *)family, library, NULL}, environment);
    posix_spawn_file_actions_destroy(&actions);
    free(environment);
    return error;
}

static void read_problem(int input) {
    size_t length = 0;
    for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(input, problem + length, sizeof problem - 1 - length))) > 0;) length += (size_t)got;
    problem[length] = '\0';
}

/* The builder says nothing unless it fails. Its status is of no use, as the program may reap it. */
static bool build(const char *family) {
    const char *builder = getenv("STINT_BUILDER");
    int ends[2];
    pid_t pid;
    if (!builder) return failed("STINT_BUILDER was taken from the environment, and there is no file for the library's wrappers", ENOENT);
    if (pipe2(ends, O_CLOEXEC) != 0) return failed("pipe", errno);
    int error = spawn_builder(&pid, builder, family, ends[1]);
    close(ends[1]);
    if (!error) read_problem(ends[0]);
    close(ends[0]);
    if (error) return failed(builder, error);
    TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    return !*problem;
}

wrap_function *load_wrappers(struct family *family, const char *loaded) {
    if (locate(family->name, loaded) && (access(wrappers, F_OK) == 0 || build(family->name))) {
        void *handle = dlopen(wrappers, RTLD_NOW | RTLD_LOCAL);
        wrap_function *wrap = handle ? (wrap_function *)dlsym(handle, "stint_rt_wrap") : NULL;
        if (wrap) return wrap;
        snprintf(problem, sizeof problem, "%s", dlerror());
    }
    stint_rt_warn(&family->warned_of_failure, "%s calls are not measured: %s", family->title, problem);
    return NULL;
}
