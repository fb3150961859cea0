/* Says which of the names in its arguments dlsym finds, and which of some others weak
 * references do. With -DPLUGIN it is a library, which says so from its constructor too. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

#define WEAK_NAMES(each) each(MPI_Init) each(MPI_Initialized) each(MPI_Send_c) each(mpi_init_) each(shmem_init) each(tau_start_)
#define DECLARE(name) extern void name(void) __attribute__((weak));
#define TELL(name) if (name) puts("weak " #name);
WEAK_NAMES(DECLARE)

static void (*volatile in_data)(void) = MPI_Init;

#ifdef PLUGIN
__attribute__((constructor))
#endif
static void tell_weak(void) {
    WEAK_NAMES(TELL)
    if (in_data) puts("MPI_Init in a table");
}

int main(int argc, char **argv) {
    tell_weak();
    void *handles[] = {RTLD_DEFAULT, RTLD_NEXT, dlopen(NULL, RTLD_NOW)};
    for (int i = 1; i < argc; i++)
        for (int h = 0; h < 3; h++)
            if (dlsym(handles[h], argv[i]) || !dlerror()) printf("dlsym %d %s\n", h, argv[i]);
    puts("done");
}
