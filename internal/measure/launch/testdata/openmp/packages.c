/* Has no OpenMP itself, and must see none. It opens the libraries that it is given, each in a scope of its own. */
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <stddef.h>

extern void omp_set_lock(void *) __attribute__((weak));

int main(int argc, char **argv) {
    assert(!omp_set_lock && !dlsym(RTLD_DEFAULT, "GOMP_parallel"));
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], i % 2 ? RTLD_NOW : RTLD_LAZY);
        assert(library && ((int (*)(void))dlsym(library, "compute"))() == 7);
    }
    return 0;
}
