/* Runs the main function of a shared library, which it opens as Python opens its modules. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    void *plugin = argc >= 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    if (plugin) return ((int (*)(int, char **))dlsym(plugin, "main"))(argc - 1, argv + 1);
    fprintf(stderr, "%s\n", dlerror());
    return 1;
}
