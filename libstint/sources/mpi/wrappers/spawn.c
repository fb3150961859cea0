/* Puts `stint run` in front of the programs that a rank spawns. The launcher starts those, on
 * any node and with none of this rank's environment. internal/measure/launch/spawn_linux.go is the other side. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/job.h"
#include "core/launcher.h"
#include "sources/mpi/wrappers/call.h"

struct program {
    char path[PATH_MAX]; /* used only if the info's "path" led to it */
    char **args;
    bool owns_info;
};

struct spawn {
    char *prefix; /* the words of STINT_SPAWN, which end in line feeds there and in NULs here */
    size_t prefix_words;
    char origin[512];
    int count;
    char **commands, ***args;
    MPI_Info *infos;
    struct program programs[];
};

static bool info_value(MPI_Info info, const char *key, char value[PATH_MAX]) {
    int found = 0;
    *value = '\0';
    if (info != MPI_INFO_NULL) PMPI_Info_get(info, key, MPI_MAX_INFO_VAL - 1, value, &found);
    return found;
}

static bool is_program(const char *working_dir, const char *file) {
    char path[2 * PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s/%s", *file == '/' ? "" : *working_dir ? working_dir : ".", file);
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static bool search(const char *dirs, const char *working_dir, const char *command, char found[PATH_MAX]) {
    for (size_t length; dirs && *dirs; dirs += length + (dirs[length] == ':')) {
        length = strcspn(dirs, ":");
        if (length && snprintf(found, PATH_MAX, "%.*s/%s", (int)length, dirs, command) < PATH_MAX && is_program(working_dir, found)) return true;
    }
    return false;
}

/* Returns the command for `stint run`, or null if there is no such program. It is then for MPI to say so, as it would without stint. */
static char *locate(char *command, MPI_Info info, char found[PATH_MAX]) {
    char working_dir[PATH_MAX];
    info_value(info, "wdir", working_dir);
#ifndef OPEN_MPI /* which ignores this key */
    char dirs[PATH_MAX];
    if (info_value(info, "path", dirs)) return search(dirs, working_dir, command, found) ? found : NULL;
#endif
    return is_program(working_dir, command) || (!strchr(command, '/') && search(getenv("PATH"), working_dir, command, found)) ? command : NULL;
}

static bool prefix_one(struct spawn *spawn, int i, char *command, char **args, MPI_Info info) {
    struct program *program = &spawn->programs[i];
    size_t count = 0;
    while (args && args[count]) count++;
    char **word = program->args = calloc(spawn->prefix_words + count + 3, sizeof *word);
    if (!word) return false;
    spawn->args[i] = word;
    char *located = locate(command, info, program->path);
    spawn->commands[i] = located ? spawn->prefix : command;
    spawn->infos[i] = info;
    if (located == program->path) { /* or MPICH would look for stint in that path too */
        if (!(program->owns_info = PMPI_Info_dup(info, &spawn->infos[i]) == MPI_SUCCESS)) return false;
        PMPI_Info_delete(spawn->infos[i], "path");
    }
    if (located) {
        char *next = spawn->prefix;
        for (size_t n = 1; n < spawn->prefix_words; n++) {
            next += strlen(next) + 1;
            *word++ = next;
        }
        *word++ = spawn->origin;
        *word++ = "--";
        *word++ = located;
    }
    for (size_t n = 0; n < count; n++) *word++ = args[n];
    return true;
}

static struct spawn *new_spawn(const char *prefix, int count, const int *processes) {
    struct spawn *spawn = calloc(1, sizeof *spawn + (size_t)count * sizeof *spawn->programs);
    if (!spawn) return NULL;
    spawn->count = count;
    spawn->commands = calloc((size_t)count, sizeof *spawn->commands);
    spawn->args = calloc((size_t)count, sizeof *spawn->args);
    spawn->infos = calloc((size_t)count, sizeof *spawn->infos);
    spawn->prefix = strdup(prefix);
    if (!spawn->commands || !spawn->args || !spawn->infos || !spawn->prefix) {
        free_spawn(spawn);
        return NULL;
    }
    for (char *end = spawn->prefix; (end = strchr(end, '\n')); spawn->prefix_words++) *end++ = '\0';
    int total = 0;
    for (int i = 0; i < count; i++) total += processes[i];
    struct timespec now; /* names the new world, since MPICH uses its own names again */
    clock_gettime(CLOCK_REALTIME, &now);
    char job[256];
    stint_rt_job_name(job, sizeof job);
    snprintf(spawn->origin, sizeof spawn->origin, "--spawned=%d,%d,%d.%lld.%ld,%s", stint_rt_first_rank + world_size(), total,
             (int)getpid(), (long long)now.tv_sec, now.tv_nsec, job);
    return spawn;
}

void free_spawn(struct spawn *spawn) {
    if (!spawn) return;
    for (int i = 0; i < spawn->count; i++) {
        free(spawn->programs[i].args);
        if (spawn->programs[i].owns_info) PMPI_Info_free(&spawn->infos[i]);
    }
    free(spawn->infos);
    free(spawn->commands);
    free(spawn->args);
    free(spawn->prefix);
    free(spawn);
}

/* The commands mean nothing on the other ranks. */
static bool is_root_in_c(const struct call *call, int root, MPI_Comm comm) {
    int rank;
    return call->binding == C_BINDING && comm != MPI_COMM_NULL && PMPI_Comm_rank(comm, &rank) == MPI_SUCCESS && rank == root;
}

static struct spawn *prefix_all(int count, char **commands, char ***args, const int *processes, const MPI_Info *infos) {
    const char *prefix = getenv("STINT_SPAWN");
    struct spawn *spawn = prefix && count > 0 && commands && processes && infos ? new_spawn(prefix, count, processes) : NULL;
    for (int i = 0; spawn && i < count; i++) {
        /* The command is stint's already if another profiler has passed the call on. */
        if (commands[i] && strcmp(commands[i], spawn->prefix) != 0 && prefix_one(spawn, i, commands[i], args ? args[i] : NULL, infos[i])) continue;
        free_spawn(spawn);
        return NULL;
    }
    return spawn;
}

struct spawn *prefix_command(const struct call *call, void *command, void *args, int processes, void *info, int root, MPI_Comm comm) {
    struct spawn *spawn = is_root_in_c(call, root, comm) ? prefix_all(1, command, args, &processes, info) : NULL;
    if (spawn) {
        *(const char **)command = spawn->commands[0];
        *(char ***)args = spawn->args[0];
        *(MPI_Info *)info = spawn->infos[0];
    }
    return spawn;
}

struct spawn *prefix_commands(const struct call *call, int count, void *commands, void *args, const int *processes, void *infos, int root, MPI_Comm comm) {
    struct spawn *spawn = is_root_in_c(call, root, comm) ? prefix_all(count, *(char ***)commands, *(char ****)args, processes, *(MPI_Info **)infos) : NULL;
    if (spawn) {
        *(char ***)commands = spawn->commands;
        *(char ****)args = spawn->args;
        *(MPI_Info **)infos = spawn->infos;
    }
    return spawn;
}
