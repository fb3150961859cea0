/* Starts a program twice, with posix_spawn and an empty environment. */
#include <spawn.h>
#include <sys/wait.h>

int main(int argc, char **argv) {
    char *nothing[] = {0};
    pid_t child;
    int status = argc < 2;
    for (int i = 0; i < 2 && !status; i++)
        if (posix_spawnp(&child, argv[1], 0, 0, argv + 1, nothing) || waitpid(child, &status, 0) < 0) return 1;
    return status != 0;
}
